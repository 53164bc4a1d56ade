// The rule sets as the API describes them, and how a request departs from them.

import { get, remembered } from "./api.js";

const known = new Map(); // each is the API's guide to a rule set, with the rule set as `data`
let loading;

export const isOwn = (ruleset) => typeof ruleset !== "string";

const keyOf = (ruleset) => JSON.stringify(ruleset);

/** Gives the built-in ones. */
export function loadRules() {
  loading ??= get("/v1/rulesets").then(
    ({ rulesets, guides }) => {
      const all = guides.map((guide, index) => ({ ...guide, data: rulesets[index] }));
      for (const rules of all) known.set(keyOf(rules.name), rules);
      return all;
    },
    (problem) => {
      loading = null;
      throw problem;
    },
  );
  return loading;
}

/** After this, `rulesOf` knows `ruleset`, which may be a caller's own. */
export async function learnRules(ruleset) {
  await loadRules();
  if (ruleset && isOwn(ruleset)) {
    known.set(keyOf(ruleset), { ...(await remembered("/v1/options", { ruleset })), data: ruleset });
  }
}

export const rulesOf = (ruleset) => known.get(keyOf(ruleset));

/** A caller's own rule set may copy a built-in name, so its name is never its title. */
export const titleOf = (ruleset) =>
  isOwn(ruleset) ? "The caller’s own rules" : (rulesOf(ruleset)?.title ?? ruleset);

export const characterRequestOf = ({ request }) => request.character ?? request;

/** An option that an older request lacks has today's default. */
export function changedOptions(chosen, { options, defaults }) {
  return options.flatMap(({ name, label, choices }) => {
    const value = chosen[name] ?? defaults[name];
    if (JSON.stringify(value) === JSON.stringify(defaults[name])) return [];
    return choices.find((choice) => choice.value === value)?.text ?? label;
  });
}

export function racialDice(attributes, rules) {
  return Object.entries(attributes)
    .filter(([, dice]) => dice !== rules?.data.method.dice)
    .map(([name, dice]) => `${name} ${dice ?? "none"}`);
}
