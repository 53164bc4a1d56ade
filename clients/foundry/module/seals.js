// Checks the dice of a chat card against its receipts. Whoever posted the card wrote all of it.

/**
 * @import { Claims } from "../../js/src/rollseal.js"
 * @import { Term } from "./dice.js"
 * @typedef {ChatMessage.Implementation} Message
 * @typedef {Pick<Roll, "dice" | "formula" | "terms" | "total">} Thrown
 * @typedef {Extract<Claims, { kind: "roll" }> & { table: object }} Signed
 * @typedef {{ state: "sealed" | "dice" | "unsealed" | "unchecked", note: string }} Seal
 */

import { Problem } from "../../js/src/rollseal.js";
import { diceIn, dieOf, resultOf, spansOf } from "./dice.js";
import { formulaOf } from "./formulas.js";
import { currentService, requireTable } from "./table.js";

// A player could delete a good card and post its receipt again, once no client remembers it.
const FRESH_SECONDS = 10 * 60;

class Unsealed extends Error {}

/**
 * @param {Message} message @param {Thrown[]} rolls
 * @param {(id: string) => boolean} isReused
 * @returns {Promise<Seal>}
 */
export async function sealOf(message, rolls, isReused) {
  try {
    const terms = rolls.flatMap((roll) => roll.dice);
    const receipts = await receiptsOf(message, terms);
    requireSameDice(terms, receipts);
    for (const { jti, iat } of receipts.values()) {
      if (isReused(jti)) throw new Unsealed("Its receipt was already used on another card.");
      if (postedAt(message) / 1000 - iat > FRESH_SECONDS) throw new Unsealed("Its receipt is old.");
    }
    const totals = rolls.map((roll) => hasSignedTotal(roll, receipts));
    const lines = [...receipts.values()].map(
      ({ table, result }) => `Roll ${table.sequence}, by ${table.player}: ${result.text}`,
    );
    return { state: totals.every(Boolean) ? "sealed" : "dice", note: lines.join("\n") };
  } catch (error) {
    if (error instanceof Problem) return { state: "unchecked", note: error.message };
    const note = error instanceof Unsealed ? error.message : "Its seal cannot be read.";
    return { state: "unsealed", note };
  }
}

/**
 * By the server's clock: `timestamp` is the author's word.
 * @param {Message} message
 */
export const postedAt = (message) => message._stats.createdTime ?? Date.now();

/**
 * The claims of the author's fair rolls at this table, by id.
 * @param {Message} message
 * @param {Term[]} terms
 */
export async function receiptsOf({ author }, terms) {
  const { id: table, seats } = requireTable();
  /** @type {Map<string, Signed>} */
  const receipts = new Map();
  for (const { id, packed } of terms.flatMap(spansOf)) {
    if (receipts.has(id)) continue;
    const { verdict, reason, cause, claims } = await currentService().check(String(packed));
    if (cause === "unknown-key") throw new Problem(reason);
    if (verdict !== "genuine") throw new Unsealed(`Its receipt does not hold. ${reason}`);
    if (
      claims?.kind !== "roll" ||
      claims.jti !== id ||
      claims.table?.id !== table ||
      !claims.fair
    ) {
      throw new Unsealed("Its receipt is not that of a fair roll at this table.");
    }
    if (!author?.isGM && claims.table.player !== seats[author?.id ?? ""]?.name) {
      throw new Unsealed(`Its receipt is for a roll by ${claims.table.player}.`);
    }
    receipts.set(id, { ...claims, table: claims.table });
  }
  return receipts;
}

/**
 * Every signed die must be shown, once and in order, or a player could roll ten and show the best.
 * @param {Term[]} terms @param {Map<string, Signed>} receipts
 */
function requireSameDice(terms, receipts) {
  const unshown = new Map([...receipts].map(([id, { result }]) => [id, diceIn(result)]));
  for (const term of terms) {
    const signed = spansOf(term).flatMap(
      ({ id, count }) => unshown.get(id)?.splice(0, count) ?? [],
    );
    if (signed.length < term.results.length)
      throw new Unsealed("These dice did not come from the table.");
    const isShown = signed.every(
      (each, i) => each.die === dieOf(term) && resultOf(term, each) === term.results[i]?.result,
    );
    if (!isShown) throw new Unsealed("The dice shown are not the signed ones.");
  }
  if ([...unshown.values()].some((dice) => dice.length)) {
    throw new Unsealed("Its receipt holds dice that are not shown.");
  }
}

/**
 * False where the service threw bare dice, and Foundry did the rest.
 * @param {Thrown} roll
 * @param {Map<string, Signed>} receipts
 */
function hasSignedTotal(roll, receipts) {
  const [id, ...others] = new Set(roll.dice.flatMap(spansOf).map((span) => span.id));
  const signed = receipts.get(id);
  if (!signed || others.length) return false;
  // Foundry puts modifiers in lower case as it applies them.
  if (signed.request.notation.toLowerCase() !== formulaOf(roll).toLowerCase()) return false;
  if (Math.abs(signed.result.total - Number(roll.total)) < 1e-6) return true;
  throw new Unsealed(`Its total is not the signed one: ${signed.result.text}`);
}
