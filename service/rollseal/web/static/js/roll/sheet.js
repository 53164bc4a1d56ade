// A character's sheet: each score with the dice behind it.

import { el, fill, svg, unseen } from "../common/dom.js";
import { ordinal, signed } from "../common/words.js";
import { diceRow, legend } from "./dice.js";

/** The odds are those before compensation, so this is the score to set against them. */
export const rolledScore = ({ score, compensation }) => score - (compensation ?? 0);

/** `odds` is a promise, which the percentiles wait for. `rules` is the rule set, if it is known. */
export function sheet({ attributes, compensation, perception, extra_points: extra }, odds, rules) {
  const cards = attributes.map((attribute, index) => {
    const ownOdds = odds.then((all) => all.attributes[index]);
    return attributeCard(attribute, compensation?.low.includes(attribute.name), ownOdds, rules);
  });
  return [
    el("ul.sheet", { "data-columns": attributes.length % 3 ? 4 : 3 }, cards),
    legend(attributes.flatMap(({ rolls }) => rolls)),
    perception
      ? el("p.aside", el("strong", `Perception ${signed(perception)}`), " from compensation")
      : null,
    extra && extraPoints(extra),
  ];
}

function attributeCard(attribute, isLow, odds, rules) {
  const { name, score, band, rolls, compensation } = attribute;
  const standing = el("div.standing");
  if (rolls.length) odds.then((known) => fill(standing, percentile(attribute, known)));
  return el(
    "li.attribute",
    { "data-band": band },
    el("div.spread", el("h3", name), isLow && el("span.tag.warning", "low"), source(attribute)),
    el(
      "p.reading",
      el("span.score", score ?? [el("span", { "aria-hidden": "true" }, "–"), unseen("none")]),
      band && el("span.tag.band", band.replaceAll("_", " ")),
    ),
    rolls.length > 0 && diceRow(rolls),
    chartPath(rolls, rules?.method.charts),
    compensation !== undefined && el("p.gain", `${signed(compensation)} compensation`),
    standing,
  );
}

function source({ dice, rolls }) {
  if (dice === null || rolls[0]?.chart) return null;
  return el("span.hint", rolls.length ? dice : "fixed");
}

function chartPath(rolls, charts) {
  const needed = (chart) => {
    const { face } = rolls.find((roll) => roll.chart === chart && roll.row);
    const row = charts?.[chart - 1].find(({ from, to }) => face >= from && face <= to);
    return row ? ` (needs ${row.check})` : "";
  };
  const steps = rolls.flatMap(({ chart, row, fate, face }) => {
    if (fate === "check") return `check ${face}${needed(chart)}`;
    return row ? `chart ${chart}, row ${row}` : [];
  });
  return steps.length > 0 && el("p.hint.path", steps.join(" → "));
}

/** The share of rolls that come out lower, and half of those that tie, within the usual 1st to 99th. */
function percentile(attribute, { outcomes }) {
  const own = outcomes.find(({ value }) => value >= rolledScore(attribute)) ?? outcomes.at(-1);
  const share = 1 - own.at_least + own.probability / 2;
  const rank = Math.min(99, Math.max(1, Math.round(100 * share)));
  return [
    svg("svg.meter", { "aria-hidden": "true" }, svg("rect", { width: `${rank}%`, height: "100%" })),
    el(
      "p.hint",
      `${ordinal(rank)} percentile`,
      attribute.compensation !== undefined && " as rolled",
    ),
  ];
}

function extraPoints({ roll, points }) {
  const reading = points === null ? "Look it up in the book." : `The chart gives ${points}.`;
  const heading = el("strong", `Extra points roll: ${roll}.`);
  return el("p.aside", heading, ` ${reading} No extra points were applied.`);
}
