// The form that makes a ticket, and the list of those that this browser made.

import { newSecret, sha256 } from "../../client/rollseal.js";
import { onSubmit } from "../common/actions.js";
import { get } from "../common/api.js";
import { el, listIn, nowAndOnChange, tag } from "../common/dom.js";
import { ticketPath } from "../common/links.js";
import { tickets } from "../common/memory.js";
import { diceIn, labelsIn } from "../common/requests.js";
import { linkBox } from "../common/sharing.js";
import { dateAndTime } from "../common/words.js";
import { store } from "../play/answers.js";
import { Variables } from "../play/variables.js";
import { acceptsReadings } from "../table/races.js";

export function offerTicket(form, readRules) {
  const { kind, character, dice, expires_in } = form.elements;
  const variables = new Variables(form);
  nowAndOnChange(form, () => {
    dice.hidden = dice.disabled = kind.value !== "dice";
    character.hidden = !dice.hidden;
  });

  let nonce = newSecret(); // it lasts until it is used, so that a retry is the same request
  onSubmit(form, async ({ isEdited }) => {
    const unseenField = kind.value === "dice" && (await variables.ask());
    if (isEdited()) return;
    if (unseenField) return unseenField.focus();
    const body = {
      request: dice.hidden ? readRules() : { ...diceIn(form), variables: variables.values },
      nonce_hash: sha256(nonce),
      context: labelsIn(form).context,
      expires_in: Number(expires_in.value),
    };
    const ticket = await store("/v1/tickets", body, undefined, { nonce });
    nonce = newSecret();
    if (!(await acceptsReadings(ticket)))
      return tickets.drop(({ id }) => id === ticket.id);
    listTickets().querySelector("input")?.focus(); // an answer that came late may have expired
  });
}

export const listTickets = () => listIn("tickets", tickets.all().map(ticketRow));

function ticketRow({ id, nonce, name, expires, status: known }) {
  const status = known ?? (expires * 1000 < Date.now() ? "expired" : "open");
  const isOpen = status === "open";
  const until = isOpen ? `, good until ${dateAndTime(expires)}` : "";
  return el(
    "li",
    el(
      "div.spread",
      el("a", { href: `/ticket/${id}` }, name),
      !isOpen && tag(status, status === "rolled" ? "good" : "warning"),
    ),
    el("p.hint", `Ticket ${id.slice(0, 8)}${until}`),
    isOpen && linkBox("Link for the player", ticketPath(id, nonce)),
  );
}

/** Only an open ticket can change. One that the service no longer has is long expired. */
export async function updateTickets() {
  for (const kept of tickets.all().filter(({ status }) => !status)) {
    const { status } = await get(`/v1/tickets/${kept.id}`).catch((problem) => ({
      status: problem.status === 404 ? "expired" : "open",
    }));
    if (status === "open") continue;
    tickets.keepInPlace({ ...kept, status });
    listTickets();
  }
}
