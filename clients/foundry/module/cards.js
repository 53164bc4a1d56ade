// Puts a seal on each chat card that shows dice.

/** @typedef {ChatMessage.Implementation} Message */

import { spansOf } from "./dice.js";
import { el } from "./elements.js";
import { postedAt, sealOf } from "./seals.js";
import { currentTable } from "./table.js";

const TITLES = {
  sealed: "✓ Sealed",
  dice: "✓ Dice sealed, but not the total",
  unsealed: "✕ Unsealed",
  unchecked: "? Not checked",
};

/** The message that first showed each receipt. @type {Map<string, string | null> | undefined} */
let firstUses;

/**
 * Those of the message, and those written into its text as `[[1d20]]`.
 * @param {Message} message
 */
function rollsOf({ rolls, content }) {
  const text = content.includes("data-roll")
    ? new DOMParser().parseFromString(content, "text/html")
    : null;
  const anchors = [...(text?.querySelectorAll(".inline-roll[data-roll]:not(.secret *)") ?? [])];
  const inline = anchors.flatMap((anchor) => {
    try {
      return Roll.fromJSON(unescape(anchor.getAttribute("data-roll") ?? ""));
    } catch {
      return []; // Foundry shows no dice for it either
    }
  });
  // A system may do both with one roll, which Foundry then shows only in the text.
  const written = new Set(inline.map((roll) => JSON.stringify(roll)));
  const unwritten = rolls.filter((roll) => !written.delete(JSON.stringify(roll)));
  return [...unwritten, ...inline].filter(({ dice }) => dice.length);
}

/** @param {Message} message */
export const termsOf = (message) => rollsOf(message).flatMap(({ dice }) => dice);

/** @param {Message} message */
export function noteFirstUses(message) {
  const posted = /** @type {Message[]} */ (firstUses ? [] : game.messages.contents);
  const uses = (firstUses ??= new Map());
  for (const each of [...posted.toSorted((a, b) => postedAt(a) - postedAt(b)), message]) {
    for (const { id } of termsOf(each).flatMap(spansOf)) if (!uses.has(id)) uses.set(id, each.id);
  }
  return uses;
}

/** @param {Message} message @param {HTMLElement} html */
export async function showSeal(message, html) {
  for (const forged of html.querySelectorAll(".rollseal-seal")) forged.remove();
  const rolls = currentTable() && message.isContentVisible ? rollsOf(message) : [];
  if (!rolls.length) return;
  const uses = noteFirstUses(message);
  const seal = el("footer", { className: "rollseal-seal" }, "Checking the seal…");
  html.append(seal);
  async function check() {
    const { state, note } = await sealOf(message, rolls, (id) => uses.get(id) !== message.id);
    const again =
      state === "unchecked"
        ? [el("button", { type: "button", onclick: check }, "Check again")]
        : [];
    seal.dataset.state = state;
    seal.replaceChildren(el("strong", {}, TITLES[state]), el("p", {}, note), ...again);
  }
  await check();
}
