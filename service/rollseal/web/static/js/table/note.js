// A form's note goes with one roll: that of a hidden roll must never be signed into an open one.

import { setValue } from "../common/drafts.js";
import { draftOf } from "../common/memory.js";
import { labelsIn } from "../common/requests.js";

// Only the service knows which chat commands hide a roll, so any but the plain one is taken to.
const CHAT_COMMAND = /[/\\!] ?(?!r\b|roll\b)[a-z]/i;

export class Note {
  #form;
  #isSecret; // kept beside the form's draft, as the note outlives a reload

  /** `place` keeps one seat's note from another's. */
  constructor(form, place) {
    this.#form = form;
    this.#isSecret = draftOf(`${place}.${form.id}.secret`);
    form.addEventListener("change", () => this.#dropIfExposed());
  }

  /** Empties the field before the roll is sent, since no answer may ever come. */
  take() {
    this.#dropIfExposed();
    const { note } = this.#form.elements;
    const [labels, text, isSecret] = [labelsIn(this.#form), note.value, this.#mayHide()];
    this.#isSecret.set(false);
    setValue(note, "");
    const putBack = () => {
      if (!text || note.value) return;
      this.#isSecret.set(isSecret);
      setValue(note, text);
    };
    return { labels, putBack };
  }

  #mayHide() {
    const { elements } = this.#form;
    const isTicked = elements.namedItem("hidden").checked;
    return isTicked || CHAT_COMMAND.test(elements.notation?.value ?? "");
  }

  #dropIfExposed() {
    if (!this.#isSecret.get() || this.#mayHide()) return;
    this.#isSecret.set(false);
    setValue(this.#form.elements.note, "");
  }
}
