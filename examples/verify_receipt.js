// Prints the claims of a genuine receipt, packed or not, or fails with the reason.
//
//   node verify_receipt.js SERVICE_URL ISSUER RECEIPT

import { Service } from "../clients/js/src/rollseal.js";

const [url, issuer, receipt] = process.argv.slice(2);

try {
  // Make it once: it keeps the keys, and fetches them again after a rotation.
  const service = new Service(url, { issuer });
  const { verdict, reason, claims } = await service.check(receipt);
  if (verdict !== "genuine") throw new Error(reason);
  console.log(JSON.stringify(claims, null, 2));
} catch (error) {
  console.error(`Not verified: ${error.message}`);
  process.exitCode = 1;
}
