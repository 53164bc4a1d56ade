// What a seat must remember for its rolls to be fair. Tabs that share a storage share it.
//
// A commitment gets one nonce, which goes with every request until a roll spends them both. So a
// refusal of any kind leaves the dice as they were.

/**
 * @import { Memory } from "./memory.js"
 * @import { AtTable, CharacterBody, DiceBody, Fair, TableView } from "./shapes.js"
 *
 * @typedef {Partial<DiceBody> & CharacterBody & AtTable & {
 *   race?: string, requests?: DiceBody[] }} Body
 * @typedef {{ path: string, body: Body, key: string, commitment: string, nonce: string,
 *   since: number }} Attempt
 * @typedef {{ sequence: number, hash: string, fair?: Fair }} Entry A roll in the seat's name.
 *
 * @typedef {object} State
 * @property {string} commitment
 * @property {string | null} nonce Null until it is first sent.
 * @property {number} since The roll that spends the commitment comes after this one.
 * @property {Attempt[]} attempts
 * @property {number} horizon Nothing is known of the rolls up to this one.
 * @property {[sequence: number, hash: string, madeHere: boolean][]} rolls
 */

import { newSecret } from "./secrets.js";

const SETTLED_ATTEMPTS_KEPT = 8;
const ROLLS_KEPT = 2000;

export class Nonces {
  #memory;
  #name;
  /** @type {State} */
  #last;

  /** @param {Memory} memory @param {TableView} table */
  constructor(memory, { id, you, commitment, length }) {
    this.#memory = memory;
    this.#name = `seat ${id} ${you.id}`;
    const first = { commitment, nonce: null, since: length, horizon: length };
    this.#last = { ...first, attempts: [], rolls: [] };
    this.#change({});
  }

  /** @returns {State} */
  get state() {
    return (this.#last = this.#memory.read(this.#name) ?? this.#last);
  }

  /** @param {Partial<State>} changes */
  #change(changes) {
    this.#memory.write(this.#name, { ...this.state, ...changes });
  }

  unanswered() {
    const { attempts, nonce } = this.state;
    return attempts.filter((attempt) => attempt.nonce === nonce);
  }

  /**
   * Saves a request before it is sent.
   * @param {string} path
   * @param {Body} body
   * @returns {Attempt}
   */
  begin(path, body) {
    const { commitment, since, attempts, nonce: sent } = this.state;
    const nonce = sent ?? newSecret();
    const attempt = { path, body, key: newSecret(), commitment, nonce, since };
    const kept = attempts.slice(-SETTLED_ATTEMPTS_KEPT - this.unanswered().length);
    this.#change({ nonce, attempts: [...kept, attempt] });
    return attempt;
  }

  /** @param {Attempt} refused */
  forget(refused) {
    this.#change({ attempts: this.state.attempts.filter(({ key }) => key !== refused.key) });
  }

  /**
   * Notes who made these rolls, and moves on to the commitment that they leave.
   * @param {(Entry & { madeHere: boolean })[]} entries
   */
  note(entries) {
    const { state } = this;
    const before = JSON.stringify(state);
    const known = new Set(state.rolls.map(([, hash]) => hash));
    for (const { sequence, hash, fair, madeHere } of entries) {
      if (!known.has(hash)) state.rolls.push([sequence, hash, madeHere]);
      if (fair?.next && fair.commitment === state.commitment && sequence > state.since) {
        Object.assign(state, { commitment: fair.next, nonce: null, since: sequence });
      }
    }
    for (const [sequence] of state.rolls.splice(0, state.rolls.length - ROLLS_KEPT)) {
      state.horizon = Math.max(state.horizon, sequence);
    }
    if (JSON.stringify(state) !== before) this.#memory.write(this.#name, state);
  }

  /**
   * Takes the service's word for the commitment.
   * @param {TableView} table
   */
  adopt({ commitment, length }) {
    const { state } = this;
    if (commitment === state.commitment) return;
    const horizon = Math.min(state.horizon, length);
    this.#change({ commitment, nonce: null, since: length, horizon });
  }
}
