// One roll, whole: its dice, its verdict, its marks, its odds, and what can be done with it.

import { claimsOf } from "../../client/rollseal.js";
import { action } from "../common/actions.js";
import { get } from "../common/api.js";
import { el, focusOn, title } from "../common/dom.js";
import { characterRequestOf, learnRules, rulesOf } from "../common/rules.js";
import { shorten, when } from "../common/words.js";
import { connectionIfAny, seatAt } from "../table/seats.js";
import { diceResult } from "./dice.js";
import { followUp } from "./follow-up.js";
import { footer } from "./footer.js";
import * as marks from "./marks.js";
import { LONGEST_TITLE, nameOf } from "./names.js";
import { Odds } from "./odds.js";
import { check, isRefuted, seal } from "./seal.js";
import { sheet } from "./sheet.js";

/**
 * `given` is a roll as the API gave it; of a pasted one there is only the `receipt`, and
 * `isPasted`. `onRoll` gets any follow-up. `ticket` is the signed ticket that it should belong to.
 * `checked` is its verdict, if that is known already.
 */
export async function rollView(given, options) {
  const checked = options.checked ?? (await check(given, options));
  if (isRefuted(checked)) return refusal(checked);

  const roll = merged(given, checked);
  const { ruleset } = characterRequestOf(roll);
  const seat = roll.table && seatAt(roll.table.id);
  const [successor] = await Promise.all([
    roll.superseded_by && kindOf(roll.superseded_by, seat),
    ruleset && learnRules(ruleset).catch(() => {}), // a mark says so
  ]);
  const forAll = [marks.standingMark(roll, roll, successor), marks.ownMarks(roll)];
  const doubt = marks.checkMark(checked);
  const isMadeHere = seat && connectionIfAny(seat)?.madeHere(roll);
  const markList = marks.markList(
    forAll,
    checked.verdict !== "unchecked" && doubt,
    marks.readerMarks(roll, seat, isMadeHere),
  );
  const odds = new Odds(characterRequestOf(roll), roll.result);
  // At a table, the log and the party already ask the service about a new character.
  if (ruleset && !(roll.table && options.isFresh)) odds.askForOwn();

  const checkAgain = async () => {
    const again = await rollView(given, { ...options, checked: undefined });
    view.replaceWith(again);
    focusOn(again);
  };
  const more =
    checked.verdict === "unchecked" && el("div.buttons", action("Check again", checkAgain));
  const view = el(
    roll.superseded_by ? "article.roll.card.superseded" : "article.roll.card",
    { "data-open": isOpen(roll) },
    el("div.top", heading(roll), seal(checked, { more })),
    ruleset
      ? [markList, sheet(roll.result, odds.own, rulesOf(ruleset)?.data)]
      : [diceResult(roll.result), markList],
    marks.contextBox(roll.context),
    isOpen(roll) && followUp(roll, seat, options.onRoll),
    odds.section(),
    footer(roll, seat, marks.warningsIn(doubt, forAll), checked.isReplayed),
  );
  return view;
}

export const isOpen = ({ kind, superseded_by: next, final }) =>
  kind === "character" && next === null && !final;

/** What was signed and replayed, with what only the store knows. Nothing else of `given` shows. */
function merged(given, checked) {
  const claims = checked.claims ?? claimsOf(given.receipt);
  const { receipt, packed, superseded_by, final } = { ...given, ...checked };
  const { hidden, reading, late } = given;
  return { ...claims, receipt, packed, superseded_by, final, hidden, reading, late };
}

function refusal(checked) {
  const words = checked.verdict === "unknown" ? "cannot be checked here" : "does not verify";
  return el("article.roll.card", title(`This receipt ${words}`), seal(checked));
}

const kindOf = (id, seat) =>
  get(`/v1/receipts/${id}`, seat?.token).then(
    ({ kind }) => kind,
    () => null,
  );

function heading(roll) {
  const kind = roll.kind === "roll" ? "Dice" : "Character";
  const about = [kind, roll.request.dialect, when(roll.iat)].filter(Boolean);
  const name = el(roll.kind === "roll" ? "code" : "span", shorten(nameOf(roll), LONGEST_TITLE));
  return el("div.title", el("p.eyebrow", about.join(" · ")), title(name));
}
