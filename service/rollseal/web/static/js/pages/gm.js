import { Problem, newSecret, sha256 } from "/client/rollseal.js";
import { action, onClick, onSubmit, start } from "../common/actions.js";
import { get, remove } from "../common/api.js";
import { confirmed } from "../common/dialogs.js";
import { byId, el, fill, onReturn, partOf, tag, unseen } from "../common/dom.js";
import { linkTo, seatPath, ticketPath } from "../common/links.js";
import { seats, tickets } from "../common/memory.js";
import { diceIn, labelsIn, rulesIn } from "../common/requests.js";
import { loadRules, rulesOf } from "../common/rules.js";
import { copyButton, linkBox } from "../common/sharing.js";
import { dateAndTime } from "../common/words.js";
import { resume, store } from "../play/answers.js";
import { Variables } from "../play/variables.js";
import { acceptsReadings, raceFields } from "../table/races.js";
import { isGameMaster } from "../table/seats.js";

function nowAndOnChange(form, arrange) {
  arrange();
  form.addEventListener("change", arrange);
}

/** Gives the reader of the races that players may choose from, if there are any. */
function offerRaces(form) {
  const races = new Set();
  const changed = () => form.dispatchEvent(new Event("change"));
  onClick(byId("offer-race"), () => {
    const race = raceFields();
    const drop = action("Take this race out", () => {
      races.delete(race);
      race.element.remove();
      changed();
    });
    race.element.append(el("div.buttons.small", drop));
    races.add(race);
    partOf(form, "races").append(race.element);
    race.element.querySelector("input").focus();
    changed();
  });
  return () => {
    for (const race of races) race.nameAs(`races.${race.name()}.`);
    const named = new Map([...races].map((race) => [race.name(), race.dice()]));
    if (named.size < races.size) throw new Problem("Two races have the same name.");
    return named.size ? Object.fromEntries(named) : undefined;
  };
}

function offerTable(form, readRules) {
  const { max_attempts, lock_rules, lock_race, locks, ruleset, stat_block } = form.elements;
  const readRaces = offerRaces(form);
  const takesRace = () => rulesOf(ruleset.value).takes_race;
  nowAndOnChange(form, () => {
    const hasChoice = partOf(form, "races").hasChildNodes();
    locks.hidden = locks.disabled = !lock_rules.checked;
    partOf(form, "race-locks").hidden = partOf(form, "race-locks").disabled = !takesRace();
    partOf(form, "race").hidden = lock_race.closest("label").hidden = hasChoice || !takesRace();
    fill(byId("offer-race"), hasChoice ? "Add another race" : "Offer a choice of races");
  });
  stat_block.addEventListener("input", () => (lock_race.checked = true));

  function readLocks() {
    const rules = readRules();
    if (rules.stat_block && !lock_race.checked) {
      throw new Problem("Lock this race, or take it out to leave the race free.", {
        field: "lock_race",
      });
    }
    const races = takesRace() ? readRaces() : undefined;
    const humansOnly = lock_race.checked && takesRace() && !rules.stat_block && !races;
    // A rule set with no switches on this page may still take options through the API.
    const options = rules.options ?? {};
    return { ...rules, options, races, attributes: humansOnly ? {} : undefined };
  }

  onSubmit(form, async () => {
    const table = await store("/v1/tables", {
      name: byId("table-name").value,
      max_attempts: max_attempts.valueAsNumber || undefined,
      ...(lock_rules.checked && readLocks()),
    });
    const races = Object.values(table.locks.races ?? {});
    if (await acceptsReadings([table, ...races].map(({ reading }) => reading))) {
      return location.assign(seatPath(table.id, table.gm_token));
    }
    await remove(`/v1/tables/${table.id}`, table.gm_token);
    seats.drop((seat) => seat.table === table.id);
  });
}

function offerTicket(form, readRules) {
  const { kind, character, dice, expires_in } = form.elements;
  const variables = new Variables(form);
  nowAndOnChange(form, () => {
    dice.hidden = dice.disabled = kind.value !== "dice";
    character.hidden = !dice.hidden;
  });

  let nonce = newSecret(); // it lasts until it is used, so that a retry is the same request
  onSubmit(form, async () => {
    const unseenField = kind.value === "dice" && (await variables.ask());
    if (unseenField) return unseenField.focus();
    const body = {
      request: dice.hidden ? readRules() : { ...diceIn(form), variables: variables.values },
      nonce_hash: sha256(nonce),
      context: labelsIn(form).context,
      expires_in: Number(expires_in.value),
    };
    const ticket = await store("/v1/tickets", body, undefined, nonce);
    nonce = newSecret();
    if (!(await acceptsReadings([ticket.reading])))
      return tickets.drop(({ id }) => id === ticket.id);
    listTickets().querySelector("input").focus();
  });
}

const listTickets = () => list("tickets", tickets.all().map(ticketRow));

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
async function updateTickets() {
  for (const kept of tickets.all().filter(({ status }) => !status)) {
    const { status } = await get(`/v1/tickets/${kept.id}`).catch((problem) => ({
      status: problem.status === 404 ? "expired" : "open",
    }));
    if (status === "open") continue;
    tickets.keepInPlace({ ...kept, status });
    listTickets();
  }
}

const listSeats = () => list("seats", seats.all().map(seatRow));

function seatRow(seat) {
  const link = el("a", { href: seatPath(seat.table, seat.token) }, seat.tableName);
  const role = el("p.hint", "as ", isGameMaster(seat) ? "the game master" : el("bdi", seat.name));
  const button = action(["Forget", unseen(` ${seat.tableName}`)], () => forget(seat));
  return el("li.spread", el("div", link, role), el("div.buttons.small", button));
}

async function forget(seat) {
  const warning = isGameMaster(seat)
    ? "This may be your only key to it. Without a copy of your link, nobody can run the table again."
    : "The table stays, but this browser will need your link to open it again.";
  const copy = copyButton("Copy my link", linkTo(seatPath(seat.table, seat.token)));
  const consequence = el("div.stack", el("p", warning), el("p", copy));
  if (await confirmed(`Forget your seat at ${seat.tableName}?`, consequence, "Forget seat")) {
    seats.drop(({ id }) => id === seat.id);
    listSeats();
    byId("main").focus();
  }
}

function list(id, rows) {
  byId(id).hidden = !rows.length;
  return fill(byId(id).querySelector("ul"), rows);
}

await start(byId("stage"), "The rule sets did not load", async () => {
  await resume();
  listSeats();
  listTickets();
  const builtIn = await loadRules();
  offerTable(byId("table"), rulesIn(byId("table"), builtIn));
  offerTicket(byId("ticket"), rulesIn(byId("ticket"), builtIn));
  onReturn(updateTickets);
  await updateTickets();
});
