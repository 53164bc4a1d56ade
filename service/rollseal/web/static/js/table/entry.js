// One line of a table's log, which opens into the whole roll.

import { claimsOf } from "../../client/rollseal.js";
import { action } from "../common/actions.js";
import { el, fill, tag, unseen } from "../common/dom.js";
import { changedOptions, characterRequestOf, isOwn, racialDice, rulesOf } from "../common/rules.js";
import { shorten, when } from "../common/words.js";
import { diceStrip, sum } from "../roll/dice.js";
import { nameOf, noteOf, scoresOf } from "../roll/names.js";
import { isOpen, rollView } from "../roll/view.js";

const number = ({ sequence }) => el("span.sequence", unseen("Roll "), sequence);

/** `onRoll` gets a roll that was made or revealed from this entry. */
export function entry(roll, connection, onRoll) {
  if (roll.kind === "hidden") {
    const { player = "The game master", owner = player } = claimsOf(roll.stub);
    const line = el(
      "div.line",
      number(roll),
      el("span.hint", el("bdi", owner), " rolled in secret."),
    );
    return { element: el("li.entry", line), open() {} };
  }
  const whole = el("div");
  const details = el(
    "details",
    { ontoggle: () => details.open && open() },
    summary(roll, tags(roll, connection)),
    whole,
  );
  let drawn;
  function open(isFresh) {
    details.open = true;
    drawn ??= rollView(roll, { onRoll, isFresh }).then((view) => fill(whole, view));
    return drawn;
  }
  const reveal = async () => onRoll(await connection.reveal(roll.sequence));
  const revealing =
    roll.hidden && el("div.buttons", action(`Reveal roll ${roll.sequence}`, reveal));
  return { element: el("li.entry", details, revealing), open };
}

function summary(roll, tags) {
  const { player, owner } = roll.table;
  const who = el("span", el("bdi", player), owner && [" for ", el("bdi", owner)]);
  const [isDice, note] = [roll.kind === "roll", noteOf(roll)];
  return el(
    roll.superseded_by ? "summary.line.superseded" : "summary.line",
    number(roll),
    el(
      "span.gist",
      el("span.who", who, tags, el("span.hint", when(roll.created))),
      isDice
        ? el("span.thrown", el("code.what", shorten(nameOf(roll), 120)), diceStrip(roll.result))
        : el("span.what", scoresOf(roll.result)),
      note && el("span.hint", el("q", note)),
    ),
    isDice && sum(roll.result),
  );
}

function tags(roll, connection) {
  return [
    roll.fair && tag("fair", "good"),
    roll.hidden && tag("hidden", "caution"),
    connection.madeHere(roll) === false && tag("made elsewhere", "caution"),
    roll.kind === "roll"
      ? Object.keys(roll.request.variables).length > 0 && tag("variables")
      : characterTags(roll, connection.table.locks),
  ];
}

/** What is locked is the same for every character, so only what a roller chose is tagged. */
function characterTags(roll, locks) {
  const { ruleset, options, attributes } = characterRequestOf(roll);
  const rules = rulesOf(ruleset);
  const { race } = roll.table;
  const isChanged = !locks.options && rules && changedOptions(options, rules).length > 0;
  const isRacial = !locks.attributes && !race && racialDice(attributes, rules).length > 0;
  return [
    roll.superseded_by ? tag("superseded", "warning") : roll.final && tag("accepted", "good"),
    !locks.ruleset && tag(nameOf(roll), isOwn(ruleset) ? "warning" : "plain"),
    isChanged && tag("changed options", "caution"),
    race && tag(shorten(race, 24)),
    isRacial && tag("racial dice", "caution"),
    tag(`attempt ${roll.attempt}`),
    roll.kind === "compensation" && tag("compensated"),
    roll.result.compensation && isOpen(roll) && tag("compensation on offer", "caution"),
  ];
}
