// Whether a signed roll is the fair answer to a request of ours.

/**
 * @import { Attempt, Body } from "./seat-record.js"
 * @import { CharacterRequest, Claims, DiceBody, TableView } from "./shapes.js"
 */

import { verifySigned } from "./receipts.js";

/**
 * What is wrong with the roll, or null. Its signature is checked elsewhere.
 * @param {string} receipt @param {Attempt} attempt @param {TableView} table
 */
export function faultOf(receipt, { path, body, commitment, nonce }, table) {
  const { claims, reason } = verifySigned(receipt);
  if (!claims) return reason;
  const { fair, seed } = claims;
  if (claims.origin !== "server" || !fair?.next) return "It was not made as a fair roll.";
  if (fair.commitment !== commitment) return "Its secret is not the one that was committed to.";

  const halves = [seed.split(":")[0], nonce, ...(body.requests ? [fair.index] : [])];
  if (seed !== halves.join(":")) return "Its seed does not hold your nonce.";

  const asked = body.requests ? body.requests[fair.index ?? -1] : body;
  const isAsked = path === "/v1/characters" ? isCharacterAsked : isDiceAsked;
  const isSame = asked && isAsked(claims, asked, table) && isSeated(claims, body, table);
  return isSame ? null : "It answers another request than yours.";
}

/** @param {Claims} claims @param {Body} body @param {TableView} table */
function isSeated({ table: link }, body, { id, you, players }) {
  if (link?.id !== id || link.player !== you.name) return false;
  if (!body.for) return !link.owner || Boolean(body.replaces);
  const owner = players.find((player) => player.id === body.for);
  return owner ? link.owner === owner.name : Boolean(link.owner);
}

/** @param {Claims} claims @param {Partial<DiceBody>} body */
function isDiceAsked({ kind, request, context }, body) {
  return (
    kind === "roll" &&
    request.notation === body.notation &&
    isSameName(request.dialect ?? "", body.dialect ?? "") &&
    isEqual(request.variables, body.variables ?? {}) &&
    isEqual(context, body.context ?? {})
  );
}

/**
 * A replacement keeps whatever its body leaves out.
 * @param {Claims} claims
 * @param {Body} body
 * @param {TableView} table
 */
function isCharacterAsked(claims, body, { locks }) {
  if (claims.kind !== "character") return false;
  const { request, context, replaces, table } = claims;
  const race = table?.race === undefined ? undefined : locks.races?.[table.race];
  const ruleset = body.ruleset ?? locks.ruleset ?? (body.replaces ? request.ruleset : "palladium");
  return (
    isSameRuleSet(request.ruleset, ruleset) &&
    request.version === (body.version ?? request.version) &&
    holds(request.options, { ...locks.options, ...body.options }) &&
    holds(request.attributes, (race ?? locks).attributes ?? {}) &&
    (!body.race || isSameName(table?.race ?? "", body.race)) &&
    (!body.replaces || replaces === body.replaces) &&
    isEqual(context, body.context ?? (replaces ? context : {}))
  );
}

/** @param {CharacterRequest["ruleset"]} signed @param {CharacterRequest["ruleset"]} asked */
function isSameRuleSet(signed, asked) {
  if (typeof signed !== "string" && typeof asked !== "string") return signed.name === asked.name;
  return typeof signed === "string" && typeof asked === "string" && isSameName(signed, asked);
}

/** @param {string} one @param {string} other */
function isSameName(one, other) {
  /** @param {string} name */
  const plain = (name) =>
    name
      .normalize("NFKC")
      .toUpperCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  return plain(one) === plain(other);
}

/** @param {Record<string, unknown>} signed @param {Record<string, unknown>} asked */
const holds = (signed, asked) =>
  Object.entries(asked).every(([name, value]) => value === null || signed[name] === value);

/**
 * For JSON values.
 * @param {any} one
 * @param {any} other
 * @returns {boolean}
 */
function isEqual(one, other) {
  if (!(one instanceof Object && other instanceof Object)) return one === other;
  const names = Object.keys(one);
  return (
    names.length === Object.keys(other).length &&
    names.every((name) => isEqual(one[name], other[name]))
  );
}
