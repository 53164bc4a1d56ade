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

/** Players will see only the dice, so this is the one chance to notice what was left out. */
export async function acceptsReadings(readings) {
  const lacking = readings.filter((reading) => reading?.not_applied.length);
  if (!lacking.length) return true;
  const shown = markList(lacking.map(readingMarks));
  return confirmed("Some of the stat block is not applied", shown, "Go on without it");
}
