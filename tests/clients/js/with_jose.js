// Prints a receipt's claims, once the stock library `jose` has verified it.

import { createRemoteJWKSet, jwtVerify } from "jose";

const [service, receipt] = process.argv.slice(2);
const keys = createRemoteJWKSet(new URL(`${service}/.well-known/jwks.json`));
const expected = { algorithms: ["EdDSA"], issuer: "rollseal", typ: "rollseal+jwt" };
console.log(JSON.stringify((await jwtVerify(receipt, keys, expected)).payload));
