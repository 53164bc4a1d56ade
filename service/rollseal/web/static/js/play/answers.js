// Requests that store. What an answer gives only once is kept here, also when it comes late.

import { warn } from "../common/actions.js";
import { get, service } from "../common/api.js";
import { linkTo, seatPath } from "../common/links.js";
import { ownerTokens, seats, tickets } from "../common/memory.js";
import { loadRules } from "../common/rules.js";
import { copyButton } from "../common/sharing.js";
import { shorten } from "../common/words.js";
import { nameOf } from "../roll/names.js";
import { isOwnReplacement, seatOf } from "../table/seats.js";
import { addToHistory } from "./history.js";

const RETRY_MS = 60_000;

/** `note` stays with the request until it is answered, as does a new ticket's nonce. */
export async function store(path, body, token, note) {
  const answer = await service.store(path, body, { token, note });
  keep({ path, token, note, answer });
  return answer;
}

/**
 * For a request that may be meant twice, such as a roll. Soon after a lost answer the same one is
 * a retry, and is marked `late`. Afterwards it is a new one.
 */
export async function storeAnew(path, body) {
  const request = JSON.stringify([path, body]);
  const isSame = (write) => JSON.stringify([write.path, write.body]) === request;
  await resume((write) => isSame(write) && Date.now() - write.sent > RETRY_MS);
  const late = service.unanswered().some(isSame);
  return { ...(await store(path, body)), late };
}

/** Sends again what got no answer, with the same key. Gives those that are answered now. */
export async function resume(isWanted = ({ path }) => !isForPlayer(path)) {
  const wanted = service.unanswered().filter(isWanted);
  if (wanted.length) await loadRules().catch(() => {}); // without them, names are plainer
  const answered = [];
  for (const write of wanted) {
    if (!(await isSafeToSend(write))) continue;
    const [outcome] = await service.resume(({ key }) => key === write.key);
    if (!outcome?.answer) continue;
    keep(outcome); // before any other wait, as the client has now forgotten the request
    answered.push(outcome);
  }
  return answered;
}

/** What cannot be undone is sent only if it was carried out: the user may have thought again. */
function isSafeToSend({ path, body, token }) {
  const character = body?.replaces ?? path.match(/([^/]+)\/compensation$/)?.[1];
  if (character) {
    const isFollowed = (roll) => Boolean(roll.superseded_by);
    return get(`/v1/receipts/${character}`, token).then(isFollowed, () => false);
  }
  if (!isOwnReplacement({ path })) return true;
  const isReplaced = ({ status }) => status === 403;
  return get(path.split("/players/")[0], token).then(() => false, isReplaced);
}

/** A player's link is not kept, so only the page that can show it may ask for it. */
export const isForPlayer = (path) => /\/players(\/(?!gm\/)[^/]+\/token)?$/.test(path);

function keep({ path, token, note, answer }) {
  if (answer.owner_token && !answer.table) {
    ownerTokens.keep({ id: answer.id, token: answer.owner_token });
  }
  if (answer.result && !answer.table) addToHistory(answer);
  if (path === "/v1/tickets") keepTicket(answer, note.nonce);
  if (answer.gm_token) seats.keep(seatOf(answer, { id: "gm" }, answer.gm_token));
  if (isOwnReplacement({ path })) {
    for (const seat of seats.all().filter((each) => each.token === token)) {
      seats.keep({ ...seat, token: answer.token, formerToken: token });
      const copy = copyButton("Copy the new link", linkTo(seatPath(seat.table, answer.token)));
      warn("Your link was replaced. Keep a copy of the new one: it is the table’s only key.", copy);
    }
  }
}

function keepTicket(ticket, nonce) {
  const name = shorten([ticket.context.note, nameOf(ticket)].filter(Boolean).join(": "), 120);
  const { id, commitment, expires } = ticket;
  tickets.keep({ id, commitment, expires, nonce, name });
}
