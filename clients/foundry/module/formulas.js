// A roll's formula, as the service is to read it.
//
// dnd5e turns `1d20adv` into `2d20adv` before it throws a die, and later moves `adv` to the front of
// the modifiers. Sent as it stands, that would draw twice the dice that the card shows.

/** @import { Term } from "./dice.js" */

const ADVANTAGE = /^(?:adv|dis)(\d*)/i;

/**
 * The same before the roll is evaluated as after.
 * @param {Pick<Roll, "formula" | "terms">} roll
 */
export function formulaOf({ formula, terms }) {
  const rewritten = terms.map((term) =>
    term instanceof foundry.dice.terms.DiceTerm ? withAdvantageFolded(term) : null,
  );
  if (!rewritten.some(Boolean)) return formula; // a system may write its own
  return terms.map((term, i) => rewritten[i] ?? term.formula).join("");
}

/**
 * Null for a term that has none.
 * @param {Term} term
 */
function withAdvantageFolded({ number, faces, modifiers, flavor, options, results }) {
  const advantage = modifiers.find((modifier) => ADVANTAGE.test(modifier));
  if (!advantage || !number) return null;
  const { pending } = /** @type {{ pending?: { advantage?: object } }} */ (options);
  const isExpanded = pending?.advantage || results.length;
  const sets = isExpanded ? 1 + Number(advantage.match(ADVANTAGE)?.[1] || 1) : 1;
  const others = modifiers.toSpliced(modifiers.indexOf(advantage), 1).join("");
  return `${number / sets}d${faces}${advantage}${others}${flavor ? `[${flavor}]` : ""}`;
}
