// The dice box: a notation, its button, the latest total, and earlier notations to roll again.

import { onSubmit } from "../common/actions.js";
import { byId, el, fill, partOf, unseen } from "../common/dom.js";
import { keepDraft, setValue } from "../common/drafts.js";
import { notationsAt } from "../common/memory.js";
import { diceIn } from "../common/requests.js";
import { diceStrip, sum } from "../roll/dice.js";
import { nicknameOf } from "../roll/names.js";
import { seal } from "../roll/seal.js";
import { Variables } from "./variables.js";

/** As on a phone, where it stays in view over all else. */
export const isBoxOnTop = () => getComputedStyle(byId("dice")).position === "sticky";

export class DiceBox {
  #form;
  #variables;
  #earlier;
  #isRepeating = false;

  /** `place` keeps one seat's notations from another's. `send` gets the request and the button. */
  constructor(form, place, send) {
    this.#form = form;
    this.#earlier = notationsAt(place);
    this.#variables = new Variables(form);
    const last = this.#earlier.all().toSorted((a, b) => b.used - a.used)[0];
    this.#variables.recall(last?.variables);
    keepDraft(form, place);
    onSubmit(form, (press) => this.#submit(send, press));
    this.#listEarlier();
    // What is scrolled into view must stop short of the box.
    new ResizeObserver(() =>
      document.documentElement.style.setProperty("--box-height", `${form.offsetHeight}px`),
    ).observe(form);
  }

  async #submit(send, { button, isEdited }) {
    const isRepeating = this.#isRepeating;
    this.#isRepeating = false;
    const unseenField = await this.#variables.ask();
    if (isEdited()) return;
    if (unseenField && !isRepeating) return unseenField.focus();
    const request = { ...diceIn(this.#form), variables: this.#variables.values };
    const hidden = this.#form.elements.namedItem("hidden")?.checked;
    await send(request, button);
    // Left open, the options would cover most of a phone. Their summary names those that are set.
    if (isBoxOnTop() && !isEdited()) this.#form.querySelector(".more").open = false;
    this.#remember({ ...request, hidden });
  }

  /** `checked` is the roll's verdict. */
  showLatest({ request, result, hidden }, checked) {
    const name = el("span.hint", hidden && "Hidden: ", el("code", nicknameOf(request.notation)));
    const gist = el("span.gist", name, diceStrip(result));
    fill(partOf(this.#form, "latest"), sum(result), gist, seal(checked, { isBrief: true }));
  }

  #remember(request) {
    const id = JSON.stringify([request.notation.trim(), request.dialect]);
    const before = this.#earlier.find(id);
    this.#earlier.keepInPlace({ ...request, id, used: Date.now() }); // or a second tap would miss
    if (!before || before.hidden !== request.hidden) this.#listEarlier();
  }

  #listEarlier() {
    const button = ({ id, notation, hidden }) =>
      el(
        hidden ? "button.secret" : "button",
        { type: "button", title: notation, onclick: () => this.#repeat(id) },
        unseen(hidden ? "Roll again, hidden: " : "Roll again: "),
        nicknameOf(notation),
      );
    fill(partOf(this.#form, "again"), this.#earlier.all().map(button));
  }

  /** What was hidden stays hidden, since a notation's own words can be the secret. */
  #repeat(id) {
    const earlier = this.#earlier.find(id);
    if (!earlier || this.#form.ariaBusy === "true") return;
    const { elements } = this.#form;
    setValue(elements.notation, earlier.notation);
    setValue(elements.dialect, earlier.dialect ?? "");
    if (earlier.hidden) setValue(elements.namedItem("hidden"), true);
    this.#variables.recall(earlier.variables);
    this.#isRepeating = true;
    this.#form.requestSubmit();
  }
}
