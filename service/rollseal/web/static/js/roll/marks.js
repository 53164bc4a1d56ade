// What a reader must know before trusting a roll, beyond its signature. The sheet, the history and
// the line for chat all take their warnings from here.

import { sha256 } from "../../client/rollseal.js";
import { el } from "../common/dom.js";
import { tickets } from "../common/memory.js";
import { changedOptions, characterRequestOf, isOwn, racialDice, rulesOf } from "../common/rules.js";
import { isGameMaster } from "../table/seats.js";

/** `name` never holds a caller's text. */
const mark = (tone, name, ...text) => ({ tone, name, text });

const rollLink = (id, text) => el("a", { href: `/r/${encodeURIComponent(id)}` }, text);

const flat = (marks) => marks.flat(Infinity).filter(Boolean);

export const warningsIn = (...marks) =>
  flat(marks).filter(({ tone }) => tone === "caution" || tone === "warning");

export function markList(...marks) {
  const item = ({ tone, name, text }) => el(`li.mark.${tone}`, el("strong", `${name}.`), " ", text);
  return el("ul.marks", flat(marks).map(item));
}

/** `followUp` is the kind of the roll that superseded this one, if that is known. */
export function standingMark(claims, { superseded_by: supersededBy, final }, followUp) {
  // A set is accepted along with its compensation, whose scores are the ones that stand.
  if (final && !supersededBy) {
    return mark("good", "Accepted", "The game master made this character final.");
  }
  if (claims.kind === "roll" || supersededBy === null) return null;
  if (supersededBy === undefined) {
    const text = "The service cannot say whether this set was later scrapped or compensated.";
    return mark("caution", "Standing unknown", text);
  }
  const [fate, link] = {
    character: ["This set was scrapped.", "See the next attempt"],
    compensation: ["This set took compensation.", "See the final scores"],
  }[followUp] ?? ["This set was scrapped, or took compensation.", "See what followed"];
  return mark("warning", "Superseded", fate, " ", rollLink(supersededBy, link));
}

/** For a roll's request, or a ticket's. */
export function requestMarks(request) {
  if (request.notation !== undefined) {
    const variables = Object.entries(request.variables).map((pair) => pair.join(" = "));
    return [listed("Variables", variables)];
  }
  const rules = rulesOf(request.ruleset);
  return [
    isOwn(request.ruleset) && ownRulesMark(request.ruleset),
    rules
      ? listed("Changed options", changedOptions(request.options, rules))
      : mark(
          "caution",
          "Options not checked",
          "The rule set did not load, so they may be changed.",
        ),
    listed("Racial dice", racialDice(request.attributes, rules)),
  ];
}

const listed = (name, items) =>
  items.length > 0 && mark("caution", name, el("bdi", items.join(", ")));

function ownRulesMark(rules) {
  const data = el("pre", JSON.stringify(rules, null, 1));
  return mark(
    "warning",
    "Not a built-in rule set",
    ["The caller wrote these rules and named them “", el("bdi", rules.name), "”. "],
    "They can give any scores, whatever their name.",
    el("details", el("summary", "Read the rules"), data),
  );
}

/** Those that hold for every reader, with or without a verdict. */
export function ownMarks(roll) {
  return [
    roll.origin === "caller" &&
      mark("caution", "Seeded", "The caller chose the seed, and so could choose the result."),
    requestMarks(characterRequestOf(roll)),
    roll.reading && readingMarks(roll.reading),
    (roll.attempt > 1 || roll.replaces) && attemptMark(roll),
    roll.parent && compensationMarks(roll),
  ];
}

/** How a pasted stat block was understood. */
export function readingMarks({ defaulted, not_applied: notApplied }) {
  const quoted = ({ text, attribute }) => `“${text}”${attribute ? ` (by ${attribute})` : ""}`;
  return [
    defaulted.length > 0 &&
      mark("plain", "Not in the stat block, so rolled as human", defaulted.join(", ")),
    listed("Not applied", notApplied.map(quoted)),
  ];
}

function attemptMark({ attempt, replaces }) {
  const text =
    attempt > 2 ? "The player rolled earlier sets. " : "The player rolled an earlier set. ";
  return mark(
    "caution",
    `Attempt ${attempt}`,
    text,
    replaces && rollLink(replaces, "See the last"),
  );
}

function compensationMarks({ parent, approved_by: approver }) {
  const approval = approver === "game_master" && "The table’s game master approved it. ";
  const claim = "The caller says that the game master approved; nobody checked.";
  return [
    mark("plain", "Compensated", approval, rollLink(parent, "See the set as rolled")),
    approver === "caller" && mark("caution", "Approval not checked", claim),
  ];
}

export function checkMark({ verdict, isReplayed }) {
  if (verdict === "unchecked") return mark("caution", "Not checked", "The service did not answer.");
  const text = "An earlier version read this request differently, so its total was not worked out.";
  return !isReplayed && mark("caution", "Only the dice were checked", text);
}

/** Those that depend on who is reading. `seat` is theirs at the roll's table, if they have one. */
export function readerMarks(roll, seat, isMadeHere) {
  const late = "Its answer was lost, so this is the roll that you asked for then, not a new one.";
  return [
    roll.late && mark("caution", "Asked for earlier", late),
    roll.hidden && mark("caution", "Hidden", "Other players see only that a roll was made."),
    roll.fair && fairMark(isMadeHere),
    scopeMark(roll, seat),
  ];
}

function fairMark(isMadeHere) {
  const half = isMadeHere ? "this browser’s, so you know" : "the roller’s. Their own device knows";
  const text = `Half of the seed was promised by the service, and half was ${half} that nobody picked the dice.`;
  return mark("good", "Fair roll", text);
}

function scopeMark(roll, seat) {
  if (roll.table) return tableMark(roll.table, roll.parent, seat);
  if (roll.ticket) return ticketMark(roll.ticket, roll.seed);
  return mark("plain", "A loose roll", "Its receipt cannot show how many other rolls were made.");
}

/** A player can make fifty tables of their own, so it matters whose this one is. */
function tableMark({ id, sequence, player, owner, race }, parent, seat) {
  const by = [
    [parent ? "Entered by " : "Rolled by ", el("bdi", player)],
    owner && [" for ", el("bdi", owner)],
    race && [", as the race ", el("bdi", race)],
    ". ",
  ];
  if (!seat) {
    const advice = "This browser has no seat there. Anyone can make tables, so check whose it is.";
    return mark("caution", `Roll ${sequence} at an unknown table`, by, advice);
  }
  const name = `Roll ${sequence} at ${isGameMaster(seat) ? "your" : "a"} table`;
  const link = el("a", { href: `/table/${id}` }, el("bdi", seat.tableName));
  return mark("plain", name, by, "Every roll is in the log of ", link, ".");
}

/** The browser that made a ticket holds both promises, so it need not take the service's word. */
function ticketMark({ id }, seed) {
  const link = el("a", { href: `/ticket/${id}` }, `ticket ${id.slice(0, 8)}`);
  const outcome = ["The one outcome of ", link, ". "];
  const own = tickets.find(id);
  if (!own) {
    return mark(
      "plain",
      "From a ticket",
      outcome,
      "Anyone can make tickets, so check whose it is.",
    );
  }
  const [secret] = seed.split(":");
  return seed === `${secret}:${own.nonce}` && sha256(secret) === own.commitment
    ? mark("good", "From your ticket", outcome, "Its seed is the one that was promised to you.")
    : mark("warning", "Not the promised seed", "This browser made ", link, " for another seed.");
}

export function contextBox(context) {
  const entries = Object.entries(context);
  if (!entries.length) return null;
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return el(
    "div.context",
    el("p.hint", "The caller’s own words: signed as given, but not checked"),
    el(
      "dl.facts",
      entries.map(([name, value]) => [el("dt", name), el("dd", asText(value))]),
    ),
  );
}
