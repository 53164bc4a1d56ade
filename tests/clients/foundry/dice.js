// Stands in for Foundry's Roll and its terms: sums of numbers and dice, with a few modifiers.
// What matters is the order of the calls, and what survives a trip through JSON.

const TERM = /([+-])?\s*(?:(\d+|\([^)]*\))?d(\d+|f|c|t|\([^)]*\))([a-z]\w*)?|(\d+))(?:\[(.*?)\])?/g;

export class RollResolver {
  constructor(roll) {
    this.roll = roll;
  }
}

export class DiceTerm {
  results = [];
  options = {};

  constructor(data) {
    Object.assign(this, data);
  }

  get number() {
    return this._number instanceof Roll ? this._number.total : this._number;
  }
  get faces() {
    return this._faces instanceof Roll ? this._faces.total : this._faces;
  }
  get denomination() {
    return `d${this.faces}`;
  }
  get resolver() {
    return this._root?._resolver;
  }
  get dice() {
    return [this._number, this._faces].flatMap((part) => part.dice ?? []);
  }
  get total() {
    return this.results.reduce((sum, { result, active }) => sum + (active ? result : 0), 0);
  }

  async evaluate(options) {
    for (const part of [this._faces, this._number].filter((part) => part instanceof Roll)) {
      await Object.assign(part, { _root: this._root }).evaluate(options);
    }
    while (this.results.length < this.number) await this.roll(options);
    await MODIFIERS[this.modifier]?.(this);
  }

  async roll({ maximize } = {}) {
    const { defaultMethod, methods } = CONFIG.Dice.fulfillment;
    const method =
      game.settings.get("core", "diceConfiguration")[this.denomination] || defaultMethod;
    const given = maximize ? this.faces : await methods[method]?.handler?.(this, {});
    this.results.push({
      result: given ?? this.mapRandomFace(Math.random()),
      active: true,
    });
  }

  mapRandomFace(uniform) {
    return Math.ceil((1 - uniform) * this.faces);
  }

  toJSON() {
    const { _root, ...data } = this;
    return { ...data, class: this.constructor.name };
  }
}

export class FateDie extends DiceTerm {
  get denomination() {
    return "f";
  }
}

export class Coin extends DiceTerm {
  get denomination() {
    return "c";
  }
}

/** A game system's own. */
class TensDie extends DiceTerm {
  get denomination() {
    return "t";
  }
  mapRandomFace(uniform) {
    return 10 * Math.floor(10 * uniform);
  }
}

function keepHighest({ results }) {
  const best = results.reduce((best, die) => (die.result > best.result ? die : best));
  for (const die of results) die.active = die === best;
}

const MODIFIERS = {
  kh: keepHighest,
  async x(term) {
    for (const { result } of term.results) if (result === term.faces) await term.roll();
  },
  async r1(term) {
    for (const die of term.results.filter(({ result }) => result === 1)) {
      die.active = false;
      await term.roll();
    }
  },
  // A game system's own, which the service does not read.
  async lucky(term) {
    await term.roll();
    keepHighest(term);
  },
};

function termOf([, sign, number = "1", faces, modifier, constant, flavor]) {
  if (constant) return { sign, total: Number(constant) };
  const part = (text) => (text.startsWith("(") ? new Roll(text.slice(1, -1)) : Number(text));
  const [Kind, sides] = { f: [FateDie, 3], c: [Coin, 2], t: [TensDie, 10] }[faces] ?? [
    DiceTerm,
    part(faces),
  ];
  return new Kind({ sign, _number: part(number), _faces: sides, modifier, options: { flavor } });
}

export class Roll {
  constructor(formula) {
    this.formula = formula;
    this.terms = [...formula.matchAll(TERM)].map(termOf);
  }

  get dice() {
    return this.terms.flatMap((term) => (term instanceof DiceTerm ? [...term.dice, term] : []));
  }

  async evaluate({ allowInteractive = true, maximize } = {}) {
    if (!this._root && allowInteractive && !maximize) this._resolver = new RollResolver(this);
    for (const term of this.terms.filter((term) => term instanceof DiceTerm)) {
      await Object.assign(term, { _root: this._root ?? this }).evaluate({ maximize });
    }
    this.total = this.terms.reduce(
      (sum, { sign, total }) => sum + (sign === "-" ? -total : total),
      0,
    );
    return this;
  }

  /** v14 renamed the option, and its values. */
  async toMessage(data, { rollMode, messageMode } = {}) {
    const mode = game.release.generation < 14 ? rollMode?.replace(/roll$/, "") : messageMode;
    if (this.total === undefined) await this.evaluate({ allowInteractive: mode !== "blind" });
    const whisper = { gm: ["gm"], blind: ["gm"], self: [game.user.id] }[mode] ?? [];
    return ChatMessage.create({ ...data, rolls: [this], whisper, blind: mode === "blind" });
  }

  toAnchor() {
    const anchor = Object.assign(document.createElement("a"), { className: "inline-roll" });
    anchor.dataset.roll = escape(JSON.stringify(this));
    return anchor;
  }

  toJSON() {
    return { class: "Roll", formula: this.formula, terms: this.terms, total: this.total };
  }

  static fromJSON(json) {
    return JSON.parse(json, (_, data) => {
      if (data?.class === "Roll") return Object.assign(new Roll(""), data);
      const Kind = { DiceTerm, FateDie, Coin, TensDie }[data?.class];
      return Kind ? new Kind(data) : data;
    });
  }
}
