// Requests that store. What an answer gives only once is kept here, also when it comes late.

import { service } from "../common/api.js";
import { ownerTokens, seats, tickets } from "../common/memory.js";
import { loadRules } from "../common/rules.js";
import { shorten } from "../common/words.js";
import { nameOf } from "../roll/names.js";
import { isOwnReplacement, seatOf } from "../table/seats.js";
import { addToHistory } from "./history.js";

const RETRY_MS = 60_000;

/** `nonce` is that of a new ticket. */
export async function store(path, body, token, nonce) {
  const note = { nonce };
  const answer = await service.store(path, body, { token, note });
  keep({ path, token, note, answer });
  return answer;
}

/** Sends again what got no answer, with the same key. Gives those that are answered now. */
export async function resume(isWanted = ({ path }) => !isForPlayer(path)) {
  const answered = (await service.resume(isWanted)).filter(({ answer }) => answer);
  if (answered.length) await loadRules().catch(() => {}); // without them, names are plainer
  answered.forEach(keep);
  return answered;
}

/** A player's link is not kept, so only the page that can show it may ask for it. */
export const isForPlayer = (path) => /\/players(\/(?!gm\/)[^/]+\/token)?$/.test(path);

/** The same request soon after a lost answer is a retry, and says so. Later it is a new roll. */
export async function rollLoose(path, body) {
  const isSame = (each) => each.path === path && JSON.stringify(each.body) === JSON.stringify(body);
  await resume((each) => isSame(each) && Date.now() - each.sent > RETRY_MS);
  const late = service.unanswered().some(isSame);
  return { ...(await store(path, body)), late };
}

function keep({ path, token, note, answer }) {
  if (answer.owner_token && !answer.table) {
    ownerTokens.keep({ id: answer.id, token: answer.owner_token });
  }
  if (answer.result && !answer.table) addToHistory(answer);
  if (path === "/v1/tickets") keepTicket(answer, note.nonce);
  if (answer.gm_token) seats.keep(seatOf(answer, { id: "gm" }, answer.gm_token));
  if (isOwnReplacement({ path })) {
    for (const seat of seats.all().filter((each) => each.token === token)) {
      seats.keep({ ...seat, token: answer.token });
    }
  }
}

function keepTicket(ticket, nonce) {
  const name = shorten([ticket.context.note, nameOf(ticket)].filter(Boolean).join(": "), 120);
  const { id, commitment, expires } = ticket;
  tickets.keep({ id, commitment, expires, nonce, name });
}
