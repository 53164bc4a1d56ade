// The fields for a race that players may choose.

import { confirmed } from "../common/dialogs.js";
import { el, field } from "../common/dom.js";
import { markList, readingMarks } from "../roll/marks.js";

export function raceFields() {
  const name = el("input", { required: true, maxlength: 80, autocomplete: "off" });
  const text = el("textarea", { rows: 2, spellcheck: "false", placeholder: "Empty for a human" });
  return {
    element: el("div.stack", field("Name of the race", name), field("Its stat block", text)),
    name: () => name.value.trim(),
    dice: () => (text.value.trim() ? { stat_block: text.value } : { attributes: {} }),
    /** So that an error about `prefix` is shown at these fields. */
    nameAs(prefix) {
      [name.name, text.name] = [`${prefix}name`, `${prefix}stat_block`];
    },
  };
}

/** For a new table or ticket. Its dice cannot be changed, so this is the chance to start again. */
export async function acceptsReadings(made) {
  const races = [["", made], ...Object.entries(made.locks?.races ?? {})];
  const shown = races
    .filter(([, { reading }]) => reading?.not_applied.length)
    .map(([name, { reading }]) => [name && el("h3", name), markList(readingMarks(reading))]);
  if (!shown.length) return true;
  return confirmed("Some of the stat block is not applied", shown, "Go on without it");
}
