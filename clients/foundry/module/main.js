import { noteFirstUses, showSeal } from "./cards.js";
import { CharacterForm } from "./character-form.js";
import { drawDie } from "./dice.js";
import { warn } from "./elements.js";
import { revealIfPublic, revealWaiting } from "./reveals.js";
import { TableForm } from "./table-form.js";
import { ID, connection, currentSeat, currentTable, leaveSeat, ownToken } from "./table.js";

Hooks.once("init", () => {
  game.settings.register(ID, "table", {
    scope: "world",
    type: Object,
    default: {},
    onChange: join,
  });
  // Every player can read the world's settings, and each user's. Only a client's stay with it.
  game.settings.register(ID, "tokens", { scope: "client", type: Object, default: {} });
  game.settings.register(ID, "reveals", { scope: "client", type: Array, default: [] });
  game.settings.registerMenu(ID, "seat", {
    name: "Table",
    label: "Table and seats",
    hint: "The game master makes the table here, and each player pastes their link.",
    icon: "fa-solid fa-stamp",
    type: TableForm,
    restricted: false,
  });
  game.settings.registerMenu(ID, "character", {
    name: "Characters",
    label: "Roll a character",
    hint: "Rolls attributes by the table's rules, into an Actor.",
    icon: "fa-solid fa-user-plus",
    type: CharacterForm,
    restricted: false,
  });
  // Foundry skips an interactive method for blind rolls, and beside any other such method.
  CONFIG.Dice.fulfillment.methods[ID] = {
    label: "Rollseal",
    interactive: false,
    handler: drawDie,
    resolver: foundry.applications.dice.RollResolver,
  };
  CONFIG.Dice.fulfillment.defaultMethod = ID;
});

connection.addEventListener("live", revealWaiting);
Hooks.once("ready", join);
Hooks.on("renderChatMessageHTML", (message, html) => void showSeal(message, html));
Hooks.on("createChatMessage", (message, _options, userId) => onPosted(message, userId));
Hooks.on("updateChatMessage", (message, _changes, _options, userId) => onPosted(message, userId));

/** @param {ChatMessage.Implementation} message @param {string} userId Who posted or changed it. */
function onPosted(message, userId) {
  noteFirstUses(message);
  if (userId === game.user.id) revealIfPublic(message);
}

async function join() {
  leaveSeat();
  const table = currentTable();
  if (table) await takeOverDice();
  if (ownToken()) await currentSeat().catch(warn);
  else if (table ? game.user.id in table.seats : game.user.isGM) await TableForm.open();
}

/** A user's own choice for a die, such as manual entry, would come before the default method. */
async function takeOverDice() {
  const chosen = game.settings.get("core", "diceConfiguration");
  const dice = Object.keys({ ...CONFIG.Dice.fulfillment.dice, ...chosen });
  await game.settings.set(
    "core",
    "diceConfiguration",
    Object.fromEntries(dice.map((die) => [die, ID])),
  );
}
