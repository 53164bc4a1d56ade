// Every roll is made hidden, and revealed in the table's log once its card is public.

import { Problem } from "../../js/src/rollseal.js";
import { termsOf } from "./cards.js";
import { spansOf } from "./dice.js";
import { receiptsOf } from "./seals.js";
import { ID, currentSeat, ownToken } from "./table.js";

let queue = Promise.resolve();

/**
 * The ids of the cards that await it. They are kept, so that neither an outage nor a reload loses
 * one.
 */
const waiting = () => game.settings.get(ID, "reveals");

/**
 * It reads who may see a card, and not the mode, whose names differ between versions.
 * @param {ChatMessage.Implementation} message
 */
const isPublic = ({ blind, whisper }) => !blind && !whisper.length;

/** @param {ChatMessage.Implementation} message */
export async function revealIfPublic(message) {
  if (!message.id || !ownToken() || !isPublic(message)) return;
  if (!termsOf(message).flatMap(spansOf).length) return;
  await game.settings.set(ID, "reveals", [...waiting(), message.id]);
  revealWaiting();
}

export function revealWaiting() {
  queue = queue.then(async () => {
    for (const id of waiting()) {
      const message = /** @type {ChatMessage.Implementation | undefined} */ (game.messages.get(id));
      try {
        if (message && isPublic(message)) await reveal(message);
      } catch (error) {
        if (error instanceof Problem && error.mayPass) return;
        console.warn("Rollseal leaves the rolls of this card hidden.", id, error);
      }
      await game.settings.set(
        ID,
        "reveals",
        waiting().filter((other) => other !== id),
      );
    }
  });
}

/**
 * It checks the receipts first, or a forged card could bring out another's secret roll.
 * @param {ChatMessage.Implementation} message
 */
async function reveal(message) {
  const seat = await currentSeat();
  for (const { table } of (await receiptsOf(message, termsOf(message))).values()) {
    await seat.reveal(table.sequence);
  }
}
