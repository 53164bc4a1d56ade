// Foundry asks for one die at a time. The first die of a roll fetches them all.

/**
 * @import { DiceRoll } from "../../js/src/rollseal.js"
 * @typedef {foundry.dice.terms.DiceTerm} Term
 * @typedef {{ id: string, packed: string, count: number }} Span A run of a term's dice that came
 *   from one receipt.
 * @typedef {{ roll: DiceRoll, dice: ReturnType<typeof diceIn>, used: number }} Draw
 * @typedef {{ draw?: Draw, hasFailed?: boolean }} Progress
 */

import { Problem, UNFAIR } from "../../js/src/rollseal.js";
import { warn } from "./elements.js";
import { formulaOf } from "./formulas.js";
import { currentSeat, currentTable } from "./table.js";

/** @type {Record<string, string | undefined>} */
const SPECIAL_DICE = { fate: "df", coin: "dc" };

/** @type {WeakMap<Roll | Term, Progress>} */
const rolls = new WeakMap();

/**
 * Such as `d20`. A system's own die is drawn as a numbered one.
 * @param {Term} term
 */
export function dieOf(term) {
  const { Coin, FateDie } = foundry.dice.terms;
  if (term instanceof FateDie) return "df";
  return term instanceof Coin ? "dc" : `d${term.faces}`;
}

/**
 * A system's own die may show other numbers than 1 to its faces.
 * @param {Term} term
 * @param {{ die: string, face: number }} signed
 */
export function resultOf(term, { die, face }) {
  const { faces = 1 } = term;
  return die === `d${faces}` ? term.mapRandomFace(1 - (face - 0.5) / faces) : face;
}

/** @param {DiceRoll["result"]} result */
export const diceIn = ({ dice }) =>
  dice.flatMap(({ sides, kind = "numbered", rolls }) =>
    rolls.map(({ face }) => ({ die: SPECIAL_DICE[kind] ?? `d${sides}`, face })),
  );

/**
 * They are kept in the term's options, which go wherever a game system takes its dice.
 * @param {Term} term @returns {Span[]}
 */
export function spansOf(term) {
  const { rollseal } = /** @type {{ rollseal?: unknown }} */ (term.options);
  return Array.isArray(rollseal) ? rollseal.map(Object) : [];
}

/**
 * Given nothing, Foundry throws its own die. That has no span, so its card is marked as unsealed.
 * @param {Term} term
 */
export async function drawDie(term) {
  if (!currentTable()) return;
  const root = term.resolver?.roll ?? term["_root"]; // a blind roll has no resolver
  const isFirst = !rolls.has(root ?? term);
  const progress = rolls.get(root ?? term) ?? {};
  rolls.set(root ?? term, progress);
  if (progress.hasFailed) return;
  try {
    if (isFirst && root) progress.draw = await drawFormula(root);
    if (progress.draw?.dice[progress.draw.used]?.die !== dieOf(term)) {
      const count = Math.max(1, Math.ceil(Math.abs(term.number ?? 1)) - term.results.length);
      progress.draw = await draw(`${count}${dieOf(term)}`);
    }
    return handOut(progress.draw, term);
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    progress.hasFailed = true;
    const detail = `This roll is unsealed, as it has Foundry's own dice. ${problem.message}`;
    warn(new Problem(detail), { permanent: problem.type === UNFAIR });
  }
}

/**
 * Nothing, where the service would not draw the dice that Foundry is about to ask for.
 * @param {Roll} roll
 */
async function drawFormula(roll) {
  const isAlike = (/** @type {Term} */ term) =>
    term.faces && !term.results.length && /^(d\d+|f|c)$/.test(term.denomination);
  if (!roll.dice.every(isAlike)) return;
  return draw(formulaOf(roll)).catch((problem) => {
    if (problem.status !== 422) throw problem;
    return undefined;
  });
}

/**
 * Hidden, as many systems roll before they know who may see it.
 * @param {string} notation
 * @returns {Promise<Draw>}
 */
async function draw(notation) {
  const roll = await (await currentSeat()).roll({ notation, dialect: "foundry", hidden: true });
  return { roll, dice: diceIn(roll.result), used: 0 };
}

/** @param {Draw} draw @param {Term} term */
function handOut(draw, term) {
  const { id, packed } = draw.roll;
  const spans = term.results.length ? spansOf(term) : [];
  const last = spans.at(-1);
  if (last?.id === id) last.count++;
  else spans.push({ id, packed, count: 1 });
  term.options = Object.assign({}, term.options, { rollseal: spans });
  return resultOf(term, draw.dice[draw.used++]);
}
