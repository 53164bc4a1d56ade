import { onSubmit, start, warn } from "../common/actions.js";
import { get, service } from "../common/api.js";
import { announce, bringIntoView, byId, el, focusOn, title } from "../common/dom.js";
import { keepDraft } from "../common/drafts.js";
import { rollOfThisTab } from "../common/memory.js";
import { messageOf } from "../common/messages.js";
import { labelsIn, rulesIn } from "../common/requests.js";
import { loadRules } from "../common/rules.js";
import { shorten } from "../common/words.js";
import { resume, storeAnew } from "../play/answers.js";
import { DiceBox } from "../play/box.js";
import { adoptRecentRolls, listHistory } from "../play/history.js";
import { LONGEST_TITLE, nameOf, summaryOf } from "../roll/names.js";
import { Odds } from "../roll/odds.js";
import { check } from "../roll/seal.js";
import { isStageUnused, stage, storedView } from "../roll/stage.js";
import { rollView } from "../roll/view.js";

const [dice, character] = [byId("dice"), byId("character")];
const box = new DiceBox(dice, "home", (request, button) =>
  send(dice, "/v1/rolls", request, button),
);

let latestDice; // the verdict on earlier ones may come after theirs

async function viewOf(roll, isFresh) {
  if (roll.kind === "roll") latestDice = roll;
  const checked = await check(roll, { isFresh });
  if (roll === latestDice) box.showLatest(roll, checked);
  return rollView(roll, { checked, onRoll: show });
}

async function show(roll) {
  rollOfThisTab.set(roll.id);
  const view = viewOf(roll, !roll.late);
  if (roll.kind !== "roll") return stage(view, focusOn);
  // The focus stays in the form, so that Enter rolls again.
  await stage(view, bringIntoView);
  announce(`Rolled ${summaryOf(roll)}.`);
}

async function oddsView(request) {
  const name = title(shorten(nameOf({ request }), LONGEST_TITLE));
  const heading = el("div.title", el("p.eyebrow", "Exact odds"), name);
  return el("article.roll.card", heading, el("div.odds", await new Odds(request).view()));
}

async function send(form, path, request, button) {
  if (button?.name === "odds") await stage(oddsView(request), focusOn);
  else await show(await storeAnew(path, { ...request, ...labelsIn(form) }));
}

async function showAgain(id) {
  try {
    await stage(storedView(id, { onRoll: show }), (shown) => {
      focusOn(shown);
      rollOfThisTab.set(id);
    });
  } catch (problem) {
    warn(messageOf(problem));
  }
}

/** The tab's last roll, or one whose answer was lost before the page was loaded again. */
async function showLast(resumed) {
  const late = (await resumed).findLast(({ answer }) => answer.result && !answer.table)?.answer;
  if (!isStageUnused()) return;
  if (late) return show({ ...late, late: true });
  const id = rollOfThisTab.get();
  const roll = id && (await get(`/v1/receipts/${id}`).catch(() => null));
  if (roll && isStageUnused()) await stage(viewOf(roll, false));
}

await start(byId("stage"), "The rule sets did not load", async () => {
  const resumed = resume(); // at once: later, a roll that is under way would pass for a lost one
  listHistory(showAgain);
  const readRules = rulesIn(character, await loadRules());
  keepDraft(character, "home");
  onSubmit(character, ({ button }) => send(character, "/v1/characters", readRules(), button));
  const keys = service.keys().catch(() => {}); // now, so that the first roll need not wait
  await Promise.all([keys, adoptRecentRolls(), showLast(resumed)]);
});
