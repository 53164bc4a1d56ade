// The verdict on a receipt, as a small seal that opens.

import { Problem } from "../../client/rollseal.js";
import { service } from "../common/api.js";
import { el } from "../common/dom.js";
import { messageOf } from "../common/messages.js";

const VERDICTS = {
  genuine: ["✓", "Genuine"],
  seeded: ["!", "Seeded: not a fair roll"],
  invalid: ["✕", "Invalid"],
  unknown: ["?", "Cannot check"],
  unchecked: ["?", "Not checked"],
};
// Neither says that the receipt is forged: it may be another service's, or a later version's.
const CANNOT_CHECK = ["unknown-key", "newer-engine"];

/**
 * The service replays a roll, and the browser checks its signature and dice. One that `isFresh`
 * has just answered this browser's own request, and needs no replay. Only a roll from the service
 * can be `unchecked`.
 */
export async function check({ receipt, isPasted }, { ticket, isFresh } = {}) {
  try {
    const checked = await (isFresh && !ticket
      ? service.check(receipt, { isOwnAnswer: true })
      : service.verify(receipt, { ticket }));
    if (CANNOT_CHECK.includes(checked.cause)) return { ...checked, verdict: "unknown" };
    return { ...checked, isReplayed: isFresh || checked.checked === "replay" };
  } catch (problem) {
    if (isPasted || !(problem instanceof Problem)) throw problem;
    return { verdict: "unchecked", reason: messageOf(problem) };
  }
}

export const isRefuted = ({ verdict }) => verdict === "invalid" || verdict === "unknown";

function browsersPart({ signatureCheckedBy }) {
  if (signatureCheckedBy === "client") return "Your browser checked the signature too.";
  const why = isSecureContext ? "it lacks Ed25519" : "that needs HTTPS";
  return `Your browser could not check the signature itself, as ${why}.`;
}

/** It starts open where there is no roll to trust, unless it `isBrief`. `more` goes inside. */
export function seal(checked, { isBrief, more } = {}) {
  const { verdict, reason } = checked;
  const [sign, name] = VERDICTS[verdict];
  const holds = verdict === "genuine" || verdict === "seeded";
  return el(
    `details.seal.${verdict}`,
    { open: !holds && !isBrief },
    el(
      "summary",
      el("span.sign", { "aria-hidden": "true" }, sign),
      el("span.verdict", isBrief ? name.split(":")[0] : name),
    ),
    el("div", el("p", reason, " ", holds && browsersPart(checked)), more),
  );
}
