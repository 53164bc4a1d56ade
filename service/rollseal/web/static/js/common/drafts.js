// Keeps what a form holds through a reload, and names the folded fields that are set.

import { fill, partOf, tag } from "./dom.js";
import { draftOf } from "./memory.js";
import { shorten } from "./words.js";

const propertyOf = ({ type }) => (type === "checkbox" ? "checked" : "value");

/** Fields can be typed in before the script or the rule sets come. */
function isUntouched(control) {
  if (control.options) return control.selectedIndex <= 0;
  const { type, checked, defaultChecked, value, defaultValue } = control;
  return type === "checkbox" ? checked === defaultChecked : value === defaultValue;
}

/** `place` keeps one seat's draft from another's. */
export function keepDraft(form, place) {
  const draft = draftOf(`${place}.${form.id}`);
  // In the form's order, since a rule set brings its own switches.
  for (const [name, value] of draft.get() ?? []) {
    const control = form.elements.namedItem(name);
    if (control && isUntouched(control)) setValue(control, value);
  }
  const save = () => {
    const controls = [...form.querySelectorAll(":is(input, select, textarea)[name]")];
    draft.set(controls.map((control) => [control.name, control[propertyOf(control)]]));
    nameWhatIsSet(form);
  };
  form.addEventListener("input", save);
  form.addEventListener("change", save);
  save();
}

/** As if it had been typed. */
export function setValue(control, value) {
  if (control.options && ![...control.options].some((option) => option.value === value)) return;
  control[propertyOf(control)] = value;
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

function nameWhatIsSet(form) {
  const folded = [...form.querySelectorAll(".more :is(input, select)")];
  const nameOf = ({ name, selectedOptions }) => selectedOptions?.[0].text ?? name;
  fill(
    partOf(form, "set"),
    folded
      .filter(({ value }) => value)
      .map((control) => tag(shorten(nameOf(control), 16), "caution")),
  );
}
