// The links that the page hands out, and what it reads from the one that opened it.

import { Problem } from "../../client/rollseal.js";
import { byId } from "./dom.js";

const ID = /^[0-9a-f]{32}$/;
export const ROLL_ID = /^[0-9a-f]{32}(-\d+-[0-9a-f]{32})?$/; // a table's roll starts with its id
export const DAMAGED = "This link is damaged or cut short. Copy it again, whole.";

export const linkTo = (path) => new URL(path, location.origin).href;

export const seatPath = (table, token) => `/table/${table}#token=${encodeURIComponent(token)}`;

export const ticketPath = (ticket, nonce) => `/ticket/${ticket}#nonce=${nonce}`;

/** The id in the page's address, if it has this shape. */
export function pageId(shape = ID) {
  const { id } = byId("main").dataset;
  if (!shape.test(id)) throw new Problem(DAMAGED);
  return id;
}

/** Tokens and nonces come in the fragment, which a browser sends to no server. */
export function fromFragment(name) {
  const value = new URLSearchParams(location.hash.slice(1)).get(name);
  if (location.href.includes("#") && !value) throw new Problem(DAMAGED);
  return value;
}

/** A link that differs from this page only in its fragment does not load it anew by itself. */
export const reloadOnNewFragment = () => addEventListener("hashchange", () => location.reload());
