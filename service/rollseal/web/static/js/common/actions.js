// Runs what a form or a button asks for, one at a time, and shows what went wrong beside it.

import { Problem, UNFAIR } from "../../client/rollseal.js";
import { byId, el, fill, newId, notice } from "./dom.js";
import { messageOf } from "./messages.js";
import { ignoreRepeatedPresses } from "./presses.js";

const EXCERPT = 24;
const AMBIGUOUS = "urn:rollseal:ambiguous-notation";

/** Every page starts here. No error leaves it silent, wherever it comes from. */
export function start(stage, heading, work) {
  byId("not-loaded").remove();
  ignoreRepeatedPresses();
  addEventListener("error", ({ error }) => error && warn(messageOf(error)));
  addEventListener("unhandledrejection", ({ reason }) => warn(messageOf(reason)));
  return load(stage, heading, work);
}

/** Fills `stage` by `work`, or says why it cannot. */
async function load(stage, heading, work) {
  try {
    await work();
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    const again = problem.mayPass ? [action("Try again", () => location.reload())] : [];
    fill(stage, notice(heading, messageOf(problem), ...again));
  }
}

/** Stays at the top of the page until it is dismissed, or `button` takes it away. */
export function warn(text, button) {
  const dismiss = el("button", { type: "button", onclick: () => warning.remove() }, "Dismiss");
  const buttons = el("div.buttons.small", button, dismiss);
  const warning = el("div.problem", { role: "alert" }, el("p", text), buttons);
  const trouble = byId("trouble");
  [...trouble.children].find(({ textContent }) => textContent === warning.textContent)?.remove();
  trouble.append(warning);
  return warning;
}

/**
 * A form that is on screen before its script comes has its buttons disabled until now. `work` gets
 * the `button`, and `isEdited`, which tells whether the user has gone on typing since the press.
 */
export function onSubmit(form, work) {
  for (const button of form.querySelectorAll("button")) button.disabled = false;
  let edits = 0;
  form.addEventListener("input", () => edits++);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const before = edits;
    run(form, () => work({ button: event.submitter, isEdited: () => edits > before }));
  });
  form.querySelector("[enterkeyhint=go]")?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  return form;
}

export function onClick(button, work) {
  button.addEventListener("click", () => run(button.parentElement, work));
  return button;
}

export const action = (label, work) => onClick(el("button", { type: "button" }, label), work);

// A disabled button would lose the keyboard's focus, so the place is only marked as busy.
async function run(place, work) {
  if (place.closest("[aria-busy=true]")) return;
  place.ariaBusy = "true";
  clearProblem(place);
  try {
    await work();
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    // That the service cheated must outlast the next roll.
    if (place.getClientRects().length && problem.type !== UNFAIR) showProblem(place, problem);
    else warn(messageOf(problem));
  } finally {
    place.ariaBusy = null;
  }
}

export function clearProblem(place) {
  place.querySelector(".problem")?.remove();
  for (const control of place.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-errormessage");
  }
}

function showProblem(place, problem) {
  const { field, position } = problem;
  const alert = el("div.problem", { role: "alert", id: newId() }, el("p", messageOf(problem)));
  const names = field ? [field, field.split(".").pop()] : [];
  const control = names
    .map((name) => place.querySelector(`[name="${CSS.escape(name)}"]`))
    .find(Boolean);
  if (!control || control.closest("[hidden]")) return place.append(alert);

  control.closest("details")?.setAttribute("open", "");
  if (problem.type === AMBIGUOUS)
    place.elements.dialect.closest("details")?.setAttribute("open", "");
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-errormessage", alert.id);
  control.closest(".field, label").after(alert);
  control.focus();
  if (Number.isInteger(position)) alert.prepend(pointAt(control, position));
}

/** Puts the caret at the fault and quotes it. The API counts characters, not UTF-16 units. */
function pointAt(control, position) {
  const characters = [...control.value];
  const caret = characters.slice(0, position).join("").length;
  control.setSelectionRange(caret, caret);
  const before = characters.slice(Math.max(0, position - EXCERPT), position).join("");
  const [fault = " ", ...after] = characters.slice(position, position + EXCERPT);
  return el("code.excerpt", before, el("mark", fault), after.join(""));
}
