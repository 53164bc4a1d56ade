// Reads the shared fields of templates/fields.html into request bodies.

import { el, fill, partOf } from "./dom.js";
import { rulesOf } from "./rules.js";

export const unlessBlank = (control) => (control?.value.trim() ? control.value : undefined);

/** The notation goes as it was typed, so that an error's position fits it. */
export const diceIn = ({ elements }) => ({
  notation: elements.notation.value,
  dialect: unlessBlank(elements.dialect),
});

export function labelsIn({ elements }) {
  const note = unlessBlank(elements.note)?.trim();
  return { context: note && { note }, seed: unlessBlank(elements.seed)?.trim() };
}

/** Brings a form's rule fields to life, less what a table has locked. Gives their reader. */
export function rulesIn(form, builtIn, locks = () => ({})) {
  const { elements } = form;
  const part = (name) => partOf(form, name);
  const chosen = () => rulesOf(locks().ruleset ?? elements.ruleset.value);
  const switches = () => chosen().options.filter(({ choices }) => choices.length === 2);

  function showChosen() {
    const { data, takes_race: takesRace, defaults } = chosen();
    const checkbox = ({ name, label, choices: [, on] }) =>
      el(
        "label.check",
        el("input", { type: "checkbox", name, checked: defaults[name] === on.value }),
        label,
      );
    part("description").textContent = data.description;
    part("ruleset").hidden = Boolean(locks().ruleset);
    part("race").hidden = !takesRace || Boolean(locks().attributes);
    part("options").hidden = !switches().length || Boolean(locks().options);
    fill(part("switches"), switches().map(checkbox));
  }

  const setting = ({ name, choices }) => [name, choices[Number(elements[name].checked)].value];

  fill(
    elements.ruleset,
    builtIn.map(({ name, title }) => el("option", { value: name }, title)),
  );
  elements.ruleset.addEventListener("change", showChosen);
  showChosen();
  return () => ({
    ruleset: part("ruleset").hidden ? undefined : elements.ruleset.value,
    stat_block: part("race").hidden ? undefined : unlessBlank(elements.stat_block),
    options: part("options").hidden ? undefined : Object.fromEntries(switches().map(setting)),
  });
}
