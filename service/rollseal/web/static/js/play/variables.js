// A field for each variable of a macro. The service finds them, as the page reads no notation.

import { remembered } from "../common/api.js";
import { el, field, fill, partOf } from "../common/dom.js";

const TYPING_PAUSE_MS = 300;
const MAY_HOLD_VARIABLES = /@|\?\{/;

const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

const asNumberIfPlain = (text) => (String(Number(text)) === text && isFinite(text) ? +text : text);

export class Variables {
  #typed = new Map(); // by name, also for macros that were in the box before
  #menus = new Set();
  #fields = new Map();
  #form;

  constructor(form) {
    this.#form = form;
    let timer;
    const soon = () => {
      clearTimeout(timer);
      // A failure is reported when the roll is asked for.
      timer = setTimeout(() => this.#update().catch(() => {}), TYPING_PAUSE_MS);
    };
    form.addEventListener("input", soon);
    form.addEventListener("change", soon);
  }

  /** Those that are filled in, for a request. A space stands for a value that is blank. */
  get values() {
    const given = [...this.#fields.keys()].filter((name) => this.#typed.get(name));
    const valueOf = (name) => {
      const text = this.#typed.get(name).trim();
      return [name, this.#menus.has(name) ? text : asNumberIfPlain(text)];
    };
    return given.length ? Object.fromEntries(given.map(valueOf)) : undefined;
  }

  /** Puts in the values of an earlier roll, and no others. */
  recall(values = {}) {
    const asTyped = ([name, value]) => [name, String(value) || " "];
    this.#typed = new Map(Object.entries(values).map(asTyped));
    this.#fields.clear();
  }

  /** Brings the fields up to date. Gives the first that the user has not seen yet. */
  async ask() {
    const seen = new Set(this.#fields.keys());
    await this.#update();
    return [...this.#fields].find(([name]) => !seen.has(name))?.[1].element.lastChild;
  }

  /** Only a menu's choice, or a value that holds variables itself, can bring in others. */
  #question() {
    const leadsOn = ([name, text]) => this.#menus.has(name) || MAY_HOLD_VARIABLES.test(text);
    const variables = Object.fromEntries([...this.#typed].filter(leadsOn));
    return { notation: this.#form.elements.notation.value, variables };
  }

  async #update() {
    for (let asked; !isSame(asked, this.#question());) {
      asked = this.#question();
      const mayHaveAny = MAY_HOLD_VARIABLES.test(asked.notation);
      const variables = mayHaveAny ? await remembered("/page/variables", asked) : [];
      if (isSame(asked, this.#question())) this.#show(variables);
    }
  }

  #show(variables) {
    const fieldFor = (variable) => {
      const old = this.#fields.get(variable.name);
      return isSame(old?.variable, variable) ? old : { variable, element: this.#field(variable) };
    };
    this.#fields = new Map(variables.map((variable) => [variable.name, fieldFor(variable)]));
    const elements = [...this.#fields.values()].map(({ element }) => element);
    const place = partOf(this.#form, "variables");
    const shown = place.children;
    if (elements.length === shown.length && elements.every((each, i) => each === shown[i])) return;
    const focused = document.activeElement;
    fill(place, elements);
    focused.focus({ preventScroll: true });
  }

  #field({ name, default: usual, choices }) {
    const isMenu = choices.length > 0;
    const option = (label) => el("option", { value: label }, label);
    const control = isMenu
      ? el("select", choices.map(option))
      : el("input", { placeholder: usual, autocapitalize: "off", spellcheck: "false" });
    const typed = this.#typed.get(name);
    if (typed && (!isMenu || choices.includes(typed))) control.value = typed;
    if (isMenu) this.#menus.add(name);
    else this.#menus.delete(name);
    const keep = () => this.#typed.set(name, control.value);
    control.addEventListener("input", keep);
    keep();
    return field(name, control);
  }
}
