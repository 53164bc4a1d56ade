/**
 * @import { Following } from "./follow.js"
 * @import { Call, Http } from "./http.js"
 * @import { Keys } from "./keys.js"
 * @import { Memory } from "./memory.js"
 * @import { Attempt, Body, Entry } from "./nonces.js"
 * @import { AtTable, CharacterBody, CharacterRoll, DiceBody, DiceRoll, LogPage, Roll, ShownRoll,
 *   StubClaims, TableView } from "./shapes.js"
 *
 * @typedef {{ http: Http, memory: Memory, keys: Keys }} Parts
 *
 * @typedef {object} SeatOptions
 * @property {(roll: ShownRoll) => void} [onForeignRoll] Told once of each roll in the seat's name
 *   that was not made here. Without it, such a roll fails the call that it gets in the way of.
 * @property {(roll: Roll) => void} [onLateRoll] Told of a roll whose answer had been lost, when a
 *   later call finds it.
 */

import { faultOf } from "./fairness.js";
import { follow } from "./follow.js";
import { Nonces } from "./nonces.js";
import { Problem, STALE_COMMITMENT, UNFAIR, mayPass } from "./problem.js";
import { claimsOf } from "./receipts.js";
import { sha256 } from "./secrets.js";

const CHARACTERS = "/v1/characters";
const MOST_COMMITMENTS_TRIED = 10;
const LARGEST_PAGE = 1000;

/** A member's place at a table, from `Service.sit`. Every roll is fair, and checked. */
export class Seat {
  #parts;
  #options;
  #nonces;
  /** @type {Set<number>} */
  #hidden = new Set();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {Parts} parts @param {string} id @param {string} token @param {SeatOptions} options */
  static async take(parts, id, token, options) {
    const view = parts.http.send("GET", `/v1/tables/${encodeURIComponent(id)}`, { token });
    const [table] = await Promise.all([view, parts.keys.current()]);
    const seat = new Seat(parts, table, token, options);
    const { commitment, since } = seat.#nonces.state;
    // Once a nonce is out, only the roll that spent it may change the commitment.
    if (commitment !== table.commitment && !seat.#nonces.sent().length) {
      await seat.#readLog(since);
      if (seat.#nonces.state.commitment === commitment) seat.#nonces.adopt(table);
    }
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
    this.#parts = parts;
    this.#options = options;
    this.#nonces = new Nonces(parts.memory, table);
  }

  /** @returns {Promise<TableView>} */
  async refresh() {
    return (this.table = await this.#send("GET", ""));
  }

  /**
   * Always a new roll.
   * @param {DiceBody & AtTable} body
   */
  async roll(body) {
    return /** @type {DiceRoll} */ ((await this.#make("/v1/rolls", body))[0]);
  }

  /** @param {DiceBody[]} requests @param {AtTable} [options] */
  async batch(requests, options) {
    return /** @type {DiceRoll[]} */ (await this.#make("/v1/batch", { ...options, requests }));
  }

  /**
   * If a character whose answer was lost did arrive, a new one would scrap it unseen. So then it
   * gives that one, marked `late`.
   * @param {CharacterBody & AtTable & { race?: string }} [body]
   */
  async character(body = {}) {
    return /** @type {CharacterRoll} */ ((await this.#make(CHARACTERS, body))[0]);
  }

  /** The requests that got no answer, even before a reload. */
  unanswered() {
    return this.#nonces.unanswered().map(({ path, body }) => ({ path, body }));
  }

  /** Sends the last of those again, and gives the rolls that they came to. */
  resume() {
    return this.#inOrder(async () => {
      const attempt = this.#nonces.unanswered().at(-1);
      return attempt ? (await this.#finish(attempt)).rolls : [];
    });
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
    const hash = this.#entryOf(roll)?.hash;
    return this.#nonces.state.rolls.find((known) => known[1] === hash)?.[2] ?? null;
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
    this.#inspect(page.rolls);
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
    const { http } = this.#parts;
    const [url, whole] = [`/v1/tables/${this.table.id}${path}`, { ...call, token: this.token }];
    return call?.signal ? http.sendOnce(method, url, whole) : http.send(method, url, whole);
  }

  /**
   * Each roll needs the commitment that the last one left.
   * @template T
   * @param {() => Promise<T>} work
   */
  #inOrder(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {string} path @param {Body} given */
  #make(path, given) {
    const body = JSON.parse(JSON.stringify(given)); // as it will be sent, kept and compared
    return this.#inOrder(async () => {
      for (let tried = 0; tried < MOST_COMMITMENTS_TRIED; tried++) {
        const attempt = this.#nonces.begin(path, body);
        const { rolls, answers } = await this.#finish(attempt);
        if (answers.length === 1 && answers[0].key === attempt.key) return rolls;
        const wouldScrap = (/** @type {Attempt} */ other) =>
          other.key !== attempt.key && other.path === CHARACTERS && other.body.for === body.for;
        if (path === CHARACTERS && answers.some(wouldScrap)) return [{ ...rolls[0], late: true }];
        for (const roll of rolls) this.#options.onLateRoll?.(roll);
      }
      throw new Problem("Other devices keep rolling on your seat. Try again.", { status: 409 });
    });
  }

  /**
   * Gives our rolls that spent the attempt's nonce, and the attempts that they may answer.
   * @param {Attempt} attempt @returns {Promise<{ rolls: Roll[], answers: Attempt[] }>}
   */
  async #finish(attempt) {
    const { path, key, commitment, nonce } = attempt;
    const body = { ...attempt.body, table: this.table.id, commitment, nonce };
    try {
      const answer = await this.#parts.http.send("POST", path, { body, key, token: this.token });
      return { rolls: await this.#accept(answer.rolls ?? [answer], attempt), answers: [attempt] };
    } catch (problem) {
      if (problem instanceof Problem && problem.type === STALE_COMMITMENT) {
        return this.#findSpender(attempt);
      }
      if (!mayPass(problem)) this.#nonces.noteRefusal(attempt);
      throw problem;
    }
  }

  /**
   * The service has seen the nonce, so it must show the roll that used the commitment.
   * @param {Attempt} attempt
   */
  async #findSpender(attempt) {
    const spenders = (await this.#readLog(attempt.since)).filter(
      (roll) =>
        this.madeHere(roll) !== null &&
        this.#entryOf(roll)?.fair?.commitment === attempt.commitment,
    );
    const [first] = spenders;
    if (!first) {
      const fault = "It refused its own commitment, and shows no roll that used it.";
      throw await this.#unfair(attempt, `${fault} A restore from backup does that too.`);
    }
    if (!this.madeHere(first) && !this.#options.onForeignRoll) {
      const detail = "A roll was made in your name that was not made here.";
      throw new Problem(detail, { type: UNFAIR, roll: first });
    }
    const answers = this.#attemptsAnsweredBy(first);
    const rolls = answers.length
      ? await this.#accept(/** @type {Roll[]} */ (spenders), answers[0])
      : [];
    return { rolls, answers };
  }

  /**
   * Gives the rolls as they were signed, whatever stood beside that.
   * @param {Roll[]} rolls
   * @param {Attempt} attempt
   */
  async #accept(rolls, attempt) {
    if (rolls.length !== (attempt.body.requests?.length ?? 1)) {
      throw await this.#unfair(attempt, "It answers another request than yours.", rolls[0]);
    }
    const accepted = [];
    for (const [index, roll] of rolls.entries()) {
      const { verdict, reason } = await this.#parts.keys.verify(roll.receipt);
      const fault = verdict === "invalid" ? reason : faultOf(roll.receipt, attempt, this.table);
      if (fault) throw await this.#unfair(attempt, fault, roll);
      const { v, iss, engine, jti, iat, ...signed } = claimsOf(roll.receipt);
      if ((signed.fair?.index ?? 0) !== index) {
        throw await this.#unfair(attempt, "Its rolls are out of order.", roll);
      }
      accepted.push({
        ...roll,
        ...signed,
        id: jti,
        created: iat,
        sequence: signed.table?.sequence,
      });
    }
    const entries = rolls.flatMap((roll) => this.#entryOf(roll) ?? []);
    this.#nonces.note(entries.map((entry) => ({ ...entry, madeHere: true })));
    return /** @type {Roll[]} */ (accepted);
  }

  /**
   * The player is told, so play can go on from the service's commitment.
   * @param {Attempt} attempt
   * @param {string} fault
   * @param {ShownRoll} [roll]
   */
  async #unfair(attempt, fault, roll) {
    this.#nonces.noteRefusal(attempt);
    await this.refresh().then(
      (table) => this.#nonces.adopt(table),
      () => {},
    );
    return new Problem(`The service did not roll fairly. ${fault}`, { type: UNFAIR, roll });
  }

  /** @param {number} after */
  async #readLog(after) {
    /** @type {ShownRoll[]} */
    const rolls = [];
    for (;;) {
      const page = await this.log({ after, limit: LARGEST_PAGE });
      rolls.push(...page.rolls);
      const last = page.rolls.at(-1)?.sequence ?? after;
      if (last <= after || last >= page.length) return rolls;
      after = last;
    }
  }

  /**
   * Sorts the seat's new rolls into ours and foreign ones.
   * @param {ShownRoll[]} rolls
   */
  #inspect(rolls) {
    const { horizon, rolls: noted } = this.#nonces.state;
    const known = new Map(noted.map(([, hash, madeHere]) => [hash, madeHere]));
    const entries = rolls.flatMap((roll) => {
      const entry = this.#entryOf(roll);
      if (!entry || entry.sequence <= horizon) return [];
      const madeHere = known.get(entry.hash) ?? this.#attemptsAnsweredBy(roll).length > 0;
      return { ...entry, roll, madeHere };
    });
    if (entries.length) this.#nonces.note(entries);
    for (const { roll, hash, madeHere } of entries) {
      if (!madeHere && !known.has(hash)) this.#options.onForeignRoll?.(roll);
    }
  }

  /** @param {ShownRoll} roll */
  #attemptsAnsweredBy(roll) {
    if (roll.kind === "hidden") return [];
    const { seed } = claimsOf(roll.receipt);
    return this.#nonces
      .attempts()
      .filter(
        (attempt) =>
          !attempt.isRefused &&
          seed.includes(attempt.nonce) &&
          !faultOf(roll.receipt, attempt, this.table),
      );
  }

  /**
   * Null unless the roll drew dice in the seat's name.
   * @param {ShownRoll} roll
   * @returns {Entry | null}
   */
  #entryOf(roll) {
    const { name } = this.table.you;
    if (roll.kind === "hidden") {
      const { player, sequence, fair, receipt_hash } = /** @type {StubClaims} */ (
        claimsOf(roll.stub)
      );
      return player === name ? { sequence, fair, hash: receipt_hash.slice(0, 20) } : null;
    }
    const { kind, table, fair } = claimsOf(roll.receipt);
    if (table?.player !== name || kind === "compensation") return null;
    return { sequence: table.sequence, fair, hash: sha256(roll.receipt).slice(0, 20) };
  }
}
