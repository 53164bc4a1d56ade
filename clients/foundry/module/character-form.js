// Rolls characters by the table's rules, and puts them into Actors.

/**
 * @import { CharacterRoll, Seat, TableView } from "../../js/src/rollseal.js"
 * @typedef {Pick<CharacterRoll, "id" | "result"> & { status: string }} Character
 * @typedef {TableView["you"]} Member
 */

import { Problem } from "../../js/src/rollseal.js";
import { el, field, hint, select } from "./elements.js";
import { Form } from "./form.js";
import { currentSystem } from "./systems.js";
import { currentSeat, currentService, ownToken, requireTable } from "./table.js";

export class CharacterForm extends Form {
  /** @override */
  static DEFAULT_OPTIONS = { id: "rollseal-character", window: { title: "Rollseal: characters" } };

  /** @override */
  async content() {
    if (!currentSystem()) throw new Problem("Rollseal knows no Actors of this game system.");
    const seat = await currentSeat();
    const { you, players } = await seat.refresh();
    const members = you.id === "gm" ? [you, ...players.filter(({ id }) => id !== "gm")] : [you];
    const sheets = members.flatMap((member) =>
      member.characters.map(async (id) => this.#sheet(await get(`/v1/characters/${id}`), member)),
    );
    return [...this.#roller(seat, members), ...(await Promise.all(sheets))];
  }

  /** @param {Seat} seat @param {Member[]} members */
  #roller(seat, members) {
    const { you, locks } = seat.table;
    const ruleset = select(locks.ruleset ? [] : (currentSystem()?.rulesets ?? []));
    const race = select(named(Object.keys(locks.races ?? {})));
    const owner = select(members.map(({ id, name }) => [id, name]));
    const roll = async () => {
      const { players } = await seat.refresh();
      const player = players.find(({ id }) => id === owner.value && id !== "gm");
      const consequence = "The new one takes its place for good, even if it is worse.";
      if (player?.characters.length && !(await this.confirms("Scrap the character?", consequence)))
        return;
      await seat.character({
        ruleset: ruleset.value || undefined,
        race: race.value || undefined,
        for: owner.value === you.id ? undefined : owner.value,
      });
    };
    const choices = Object.entries({ Rules: ruleset, Race: race, For: owner });
    return [
      ...choices
        .filter(([, { length }]) => length > 1)
        .map(([label, control]) => field(label, control)),
      ...(you.attempts_left === null ? [] : [hint(`Attempts left: ${you.attempts_left}.`)]),
      this.button("Roll a character", roll),
    ];
  }

  /** @param {Character} character @param {Member} member */
  #sheet(character, member) {
    const name = el("input", { type: "text", value: member.name });
    const own = game.user.can("ACTOR_CREATE") ? null : game.user.character;
    const label = own ? `Put these scores into ${own.name}` : "Make an Actor";
    return el(
      "fieldset",
      {},
      el("legend", {}, member.name),
      el("p", {}, character.result.text),
      ...this.#compensation(character),
      ...(own ? [] : [field("Actor's name", name)]),
      this.button(label, () => intoActor(character.id, name.value, member, own)),
    );
  }

  /** @param {Character} character */
  #compensation({ id, status, result: { attributes, compensation: offer } }) {
    if (!offer || status !== "open") return [];
    const isGameMaster = requireTable().seats[game.user.id]?.id === "gm";
    if (offer.needs_gm_approval && !isGameMaster)
      return [hint("Ask the game master for the bonus.")];
    const rolled = attributes.filter(({ rolls }) => rolls.length).map(({ name }) => name);
    const to = select(named(rolled));
    const second = select(offer.second_bonus === null ? [] : named(["Perception", ...rolled]));
    const take = () => {
      const body = {
        to: to.value,
        second: second.value || null,
        gm_approved: isGameMaster || null,
      };
      return currentService().store(`/v1/characters/${id}/compensation`, body, {
        token: ownToken(),
      });
    };
    return [
      field(`+${offer.bonus} to`, to),
      ...(second.length ? [field("The second bonus to", second)] : []),
      this.button("Take the bonus", take),
    ];
  }
}

/** @param {string[]} names @returns {[string, string][]} */
const named = (names) => names.map((name) => [name, name]);

/** @param {string} path */
const get = (path) => currentService().get(path, { token: ownToken() });

/**
 * @param {string} id
 * @param {string} name
 * @param {Member} member
 * @param {Actor.Implementation | null} own
 */
async function intoActor(id, name, member, own) {
  const query = new URLSearchParams({ format: "foundry", name });
  const { _stats, ...data } = await get(`/v1/characters/${id}/export?${query}`);
  if (!data.system[currentSystem()?.scores ?? ""]) {
    throw new Problem("These attributes are not those of this game system.");
  }
  if (!own && !game.user.can("ACTOR_CREATE")) {
    throw new Problem(
      "You may not create Actors. The game master can make yours from this window.",
    );
  }
  const users = Object.entries(requireTable().seats).filter(([, seat]) => seat.id === member.id);
  const ownership = Object.fromEntries(
    users.map(([user]) => [user, CONST.DOCUMENT_OWNERSHIP_LEVELS.OWNER]),
  );
  if (own) await own.update({ system: data.system, flags: data.flags });
  const actor = own ?? (await Actor.create({ ...data, ownership }));
  actor?.sheet?.render(true);
}
