// A roll in a few words.

import { characterRequestOf, titleOf } from "../common/rules.js";
import { shorten } from "../common/words.js";
import { totalsOf } from "./dice.js";

export const LONGEST_TITLE = 60;

/** For a roll or a ticket. */
export const nameOf = (roll) => roll.request.notation ?? titleOf(characterRequestOf(roll).ruleset);

/** For the player's own lists. A sheet's buttons all start alike, but carry a name. */
export const nicknameOf = (notation) =>
  shorten(notation.match(/\{\{name=([^{}]+)\}\}/)?.[1] ?? notation, 120);

export const scoresOf = ({ attributes }) =>
  attributes.map(({ name, score }) => `${name}\u00a0${score ?? "–"}`).join(" · ");

export const summaryOf = (roll) =>
  roll.kind === "roll"
    ? `${shorten(nameOf(roll), LONGEST_TITLE)} = ${totalsOf(roll.result)}`
    : scoresOf(roll.result);

export const noteOf = ({ context: { note } }) =>
  typeof note === "string" ? shorten(note, 120) : undefined;

/** Whose a table's roll is: the game master can roll for a player. */
export const ownerOf = ({ table }) => table.owner ?? table.player;
