/**
 * @import { Following } from "./follow.js"
 * @import { Call, Http } from "./http.js"
 * @import { Keys } from "./keys.js"
 * @import { Memory } from "./memory.js"
 * @import { AtTable, CharacterBody, CharacterRoll, DiceBody, DiceRoll, LogPage, Roll, ShownRoll,
 *   TableView } from "./shapes.js"
 *
 * @typedef {{ http: Http, memory: Memory, keys: Keys }} Parts
 *
 * @typedef {object} SeatOptions
 * @property {(roll: ShownRoll) => void} [onForeignRoll] Told once of each roll in the seat's name
 *   that was not made here. Without it, such a roll fails the call that it gets in the way of.
 * @property {(roll: Roll) => void} [onLateRoll] Told of a roll whose answer had been lost, when a
 *   later call finds it.
 */

import { FairRolls } from "./fair-rolls.js";
import { follow } from "./follow.js";

/** A member's place at a table, from `Service.sit`. Every roll is fair, and checked. */
export class Seat {
  #http;
  #rolls;
  /** @type {Set<number>} */
  #hidden = new Set();
  #refreshes = { asked: 0, taken: 0 };

  /** @param {Parts} parts @param {string} id @param {string} token @param {SeatOptions} options */
  static async take(parts, id, token, options) {
    const view = parts.http.send("GET", `/v1/tables/${encodeURIComponent(id)}`, { token });
    const [table] = await Promise.all([view, parts.keys.current()]);
    const seat = new Seat(parts, table, token, options);
    await seat.#rolls.catchUp();
    return seat;
  }

  /**
   * @private
   * @param {Parts} parts
   * @param {TableView} table
   * @param {string} token
   * @param {SeatOptions} options
   */
  constructor(parts, table, token, options) {
    /** The table, as of the last `refresh`. */
    this.table = table;
    this.token = token;
    this.#http = parts.http;
    this.#rolls = new FairRolls(this, parts, options);
  }

  /** Answers can cross, so one to an earlier call does not replace a later one's. */
  async refresh() {
    const number = ++this.#refreshes.asked;
    /** @type {TableView} */
    const table = await this.#send("GET", "");
    if (number > this.#refreshes.taken) [this.table, this.#refreshes.taken] = [table, number];
    return this.table;
  }

  /**
   * Always a new roll.
   * @param {DiceBody & AtTable} body
   */
  async roll(body) {
    return /** @type {DiceRoll} */ ((await this.#rolls.make("/v1/rolls", body))[0]);
  }

  /** @param {DiceBody[]} requests @param {AtTable} [options] */
  async batch(requests, options) {
    return /** @type {DiceRoll[]} */ (
      await this.#rolls.make("/v1/batch", { ...options, requests })
    );
  }

  /**
   * If a character whose answer was lost did arrive, a new one would scrap it unseen. So then it
   * gives that one, marked `late`.
   * @param {CharacterBody & AtTable & { race?: string }} [body]
   */
  async character(body = {}) {
    return /** @type {CharacterRoll} */ ((await this.#rolls.make("/v1/characters", body))[0]);
  }

  /** The requests that got no answer, even before a reload. */
  unanswered() {
    return this.#rolls.unanswered().map(({ path, body }) => ({ path, body }));
  }

  /** Sends the last of those again, and gives the rolls that they came to. */
  resume() {
    return this.#rolls.resume();
  }

  /** @param {number} sequence @returns {Promise<Roll>} */
  reveal(sequence) {
    return this.#send("POST", `/rolls/${sequence}/reveal`);
  }

  /**
   * Null for another seat's roll, or one too old to tell.
   * @param {ShownRoll} roll
   */
  madeHere(roll) {
    return this.#rolls.madeHere(roll);
  }

  /**
   * A page of the log.
   * @param {{ after?: number, before?: number, limit?: number, wait?: number, reveals?: number,
   *   changes?: number }} [query]
   * @param {AbortSignal} [signal]
   */
  async log(query = {}, signal) {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const path = `/rolls?${given.map((pair) => pair.join("=")).join("&")}`;
    /** @type {LogPage} */
    const page = await this.#send("GET", path, { signal, wait: query.wait });
    for (const roll of page.rolls) {
      if (roll.kind === "hidden" || roll.hidden) this.#hidden.add(Number(roll.sequence));
    }
    this.#rolls.inspect(page.rolls);
    return page;
  }

  /**
   * Follows the log through outages, until `signal` or the loss of the seat.
   * @param {Following} following
   */
  follow(following) {
    return follow(this, this.#hidden, following);
  }

  /** @param {string} method @param {string} path @param {Call} [call] */
  #send(method, path, call) {
    const http = this.#http;
    const [url, whole] = [`/v1/tables/${this.table.id}${path}`, { ...call, token: this.token }];
    return call?.signal ? http.sendOnce(method, url, whole) : http.send(method, url, whole);
  }
}
