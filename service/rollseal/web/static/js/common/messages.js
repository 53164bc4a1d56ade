// What went wrong, in the words of the page: a player cannot see the API's names for things.

import { Problem } from "../../client/rollseal.js";
import { duration } from "./words.js";

const PAGE_WORDS = [
  [/^(races\..*?: )?([a-z_.]+: )?/, ""], // the message stands beside its field
  [
    /([Ss])end `dialect` to choose/,
    (_, s) => `${s === "S" ? "C" : "c"}hoose a dialect to settle it`,
  ],
  [/ \(position \d+\)/, ""], // the page points at it
  [/send the `dialect`/, "choose the dialect"],
  [/in `variables`/, "in its field, or a space for none"],
  [/, or send [^.]* in `attributes`/, ""],
  [/\bso second must\b/, "so the second bonus must"],
  [/\. Leave \w+ out\.$/, "."],
  [/, the roll [0-9a-f-]+\./, ". Reload to see it."],
  [/\bmax_attempts\b/, "the number of attempts"],
  [/\bstat_block\b/, "the stat block"],
  [/`(\w+)`/g, "$1"],
];

export function messageOf(problem) {
  if (!(problem instanceof Problem)) {
    return `The page itself failed (${problem?.message ?? problem}). Reload it, and try again.`;
  }
  const wait = `Try again in ${duration(problem.retryAfter ?? 1)}.`;
  if (problem.field === "X-API-Key") return "This service needs an API key for that.";
  switch (problem.status) {
    case 0:
      return "The service cannot be reached. Check your connection, and try again.";
    case 429:
      return `Too many requests or rolls have come from your address. ${wait}`;
    case 503:
      return `The service cannot reach its records just now, or has no room for more. It shows no dice that it has not recorded. ${wait}`;
    default:
      return PAGE_WORDS.reduce((text, words) => text.replace(...words), problem.message);
  }
}
