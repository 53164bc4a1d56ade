// The game systems whose Actors can take a character. Dice work in any system.

/**
 * `scores` is the field of an Actor's `system` that holds the attributes. `locks` go with a
 * rule set to a new table.
 * @type {Record<string, { scores: string, locks: object,
 *   rulesets: [name: string, label: string][] } | undefined>}
 */
const SYSTEMS = {
  "rifts-megaverse": {
    scores: "attributes",
    locks: { options: {}, races: { Human: { attributes: {} } } },
    rulesets: [
      ["palladium", "Palladium, with house rules"],
      ["palladium-book", "Palladium, by the book"],
    ],
  },
  dnd5e: {
    scores: "abilities",
    locks: {},
    rulesets: [
      ["dnd-4d6", "4d6, drop the lowest"],
      ["dnd-3d6", "3d6"],
    ],
  },
};

export const currentSystem = () => SYSTEMS[game.system.id];
