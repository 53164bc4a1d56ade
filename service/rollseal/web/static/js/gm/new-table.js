// The form that makes a table, with its locks.

import { Problem } from "../../client/rollseal.js";
import { action, onClick, onSubmit } from "../common/actions.js";
import { remove } from "../common/api.js";
import { byId, el, fill, nowAndOnChange, partOf } from "../common/dom.js";
import { seatPath } from "../common/links.js";
import { seats } from "../common/memory.js";
import { rulesOf } from "../common/rules.js";
import { store } from "../play/answers.js";
import { acceptsReadings, raceFields } from "../table/races.js";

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

export function offerTable(form, readRules) {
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
    if (await acceptsReadings(table)) return location.assign(seatPath(table.id, table.gm_token));
    await remove(`/v1/tables/${table.id}`, table.gm_token);
    seats.drop((seat) => seat.table === table.id);
  });
}
