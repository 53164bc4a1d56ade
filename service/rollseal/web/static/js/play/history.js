// The loose rolls that this browser made. Characters have a list of their own, so that no number
// of attacks can push one out.

import { get } from "../common/api.js";
import { byId, el, fill, tag, unseen } from "../common/dom.js";
import { pastCharacters, pastDice, recentRolls } from "../common/memory.js";
import { shorten, when } from "../common/words.js";
import { totalsOf } from "../roll/dice.js";
import { ownMarks, warningsIn } from "../roll/marks.js";
import { nicknameOf, noteOf, scoresOf } from "../roll/names.js";

const LISTS = [
  { id: "characters", shelf: pastCharacters, atFirst: 3 },
  { id: "rolls", shelf: pastDice, atFirst: 8 },
];
const MORE = 50;

const changes = new EventTarget();

export function addToHistory(roll) {
  const isDice = roll.kind === "roll";
  put(isDice ? pastDice : pastCharacters, {
    id: roll.id,
    created: roll.created,
    name: isDice ? nicknameOf(roll.request.notation) : shorten(scoresOf(roll.result), 120),
    total: isDice ? totalsOf(roll.result) : undefined,
    note: noteOf(roll),
    marks: warningsIn(ownMarks(roll)).map(({ name, tone }) => ({ name, tone })),
    ...(roll.superseded_by && { fate: pastCharacters.find(roll.id)?.fate ?? "superseded" }),
  });
  const earlier = pastCharacters.find(roll.replaces ?? roll.parent);
  if (earlier) put(pastCharacters, { ...earlier, fate: roll.parent ? "compensated" : "scrapped" });
}

function put(shelf, item) {
  const number = (shelf.all()[0]?.number ?? 0) + 1;
  shelf.keepInPlace({ number, ...shelf.find(item.id), ...item });
  changes.dispatchEvent(new Event("change"));
}

/** Version 0.1.0 kept one short list, with no marks. Those are looked up, if they still can be. */
export function adoptRecentRolls() {
  const recent = recentRolls.all().toReversed();
  for (const { id, created, summary } of recent) {
    const [, name, total] = summary.match(/^(.*) = (\S+)$/s) ?? [null, summary];
    put(total ? pastDice : pastCharacters, { id, created, name, total, marks: [] });
  }
  if (recent.length) recentRolls.drop(() => true);
  return Promise.allSettled(recent.map(({ id }) => get(`/v1/receipts/${id}`).then(addToHistory)));
}

/** `onChosen` gets the id of a roll that is to be shown again. */
export function listHistory(onChosen) {
  for (const { id, shelf, atFirst } of LISTS) {
    const [section, more] = [byId(id), byId(id).querySelector("button")];
    let most = atFirst;
    const draw = () => {
      const items = shelf.all();
      const rows = items.slice(0, most).map((item) => row(item, onChosen));
      fill(section.querySelector("ol"), rows);
      section.hidden = !items.length;
      more.hidden = items.length <= most;
    };
    more.addEventListener("click", () => {
      most += MORE;
      draw();
      section.querySelectorAll("a")[most - MORE].focus();
    });
    changes.addEventListener("change", draw);
    addEventListener("storage", draw); // another tab rolled
    addEventListener("pageshow", draw);
    draw();
  }
}

function row({ id, number, created, name, total, note, marks, fate }, onChosen) {
  const choose = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    onChosen(id);
  };
  const tags = [
    fate && tag(fate, "warning"),
    marks.map((mark) => tag(mark.name.toLowerCase(), mark.tone)),
  ];
  const line = el(
    fate ? "a.line.superseded" : "a.line",
    { href: `/r/${id}`, onclick: choose },
    el("span.sequence", number),
    el(
      "span.gist",
      el(total ? "code.what" : "span.what", name),
      el("span.who", el("span.hint", when(created)), note && el("q.hint", note), tags),
    ),
    total && el("span.sum", unseen("Total: "), total),
  );
  return el("li", line);
}
