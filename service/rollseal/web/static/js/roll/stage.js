// The place on a page where one roll is shown.

import { Problem, pause } from "../../client/rollseal.js";
import { get } from "../common/api.js";
import { byId, fill, notice } from "../common/dom.js";
import { lostSeat, seatAt } from "../table/seats.js";
import { rollView } from "./view.js";

const WATCH_SECONDS = 3;

let latest;

/**
 * Shows `view`, a promise, unless something else is staged before it comes. Only if it is shown
 * does `onShown` get the stage.
 */
export async function stage(view, onShown = () => {}) {
  latest = view;
  const ready = await view;
  if (latest === view) onShown(fill(byId("stage"), ready));
}

export const isStageUnused = () => latest === undefined;

/** Calls `look` now and then, while the tab is seen and `mayChange` holds. Outages only delay it. */
export async function watch(mayChange, look) {
  while (mayChange()) {
    await pause(WATCH_SECONDS);
    if (document.hidden) continue;
    await look().catch((problem) => problem.mayPass || Promise.reject(problem));
  }
}

const seatFor = (id) => seatAt(id.split("-")[0]);

/** As a member of its table, if this browser is one. */
export const lookUp = (id) => get(`/v1/receipts/${id}`, seatFor(id)?.token);

export async function storedView(id, options) {
  try {
    const roll = await lookUp(id);
    if (roll.kind !== "hidden") return await rollView(roll, options);
    return notice("A hidden roll", `Its roller has not revealed roll ${roll.sequence}.`);
  } catch (problem) {
    if (problem.status === 404) {
      throw new Problem("No roll has this id. The link may be mistyped, or the roll has expired.");
    }
    if (problem.status === 403) throw lostSeat(problem, seatFor(id).token);
    if (problem.status !== 401) throw problem;
    const why = "Only the table’s members can look it up.";
    const advice =
      "If you are one, open your link to the table first. If not, ask a member to press " +
      "“Copy link” under the roll: that link opens for anyone.";
    return notice("A roll at a table", why, advice);
  }
}

export const goToRoll = ({ id }) => location.assign(`/r/${id}`);
