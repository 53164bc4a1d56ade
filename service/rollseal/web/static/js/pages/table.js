import { start } from "../common/actions.js";
import { byId, el, fill, focusOn, notice } from "../common/dom.js";
import { pageId, reloadOnNewFragment } from "../common/links.js";
import { messageOf } from "../common/messages.js";
import { learnRules, loadRules } from "../common/rules.js";
import { dateAndTime } from "../common/words.js";
import { resume } from "../play/answers.js";
import { isBoxOnTop } from "../play/box.js";
import { offerKeeping, takeNewerToken } from "../table/keeping.js";
import { Log } from "../table/log.js";
import { Party } from "../table/party.js";
import { Rolling } from "../table/rolling.js";
import { isGameMaster, lostSeat, takeSeat } from "../table/seats.js";

const [stage, room] = [byId("stage"), byId("room")];

async function sitDown() {
  reloadOnNewFragment();
  const id = pageId();
  await resume(); // the game master's token may have been replaced, and the answer lost
  const [{ seat, connection }, builtIn] = await Promise.all([takeSeat(id), loadRules()]);
  await learnRules(connection.table.locks.ruleset);

  const log = new Log(connection);
  const rolling = new Rolling(seat, connection, log, builtIn);
  const party = new Party(seat, log, refresh);
  async function refresh() {
    const table = await connection.refresh();
    rolling.show(table);
    log.markFinal(finalsAt(table));
    await party.show(table);
  }

  let isFirstPage = true;
  async function onPage(page) {
    if (page.rewound) return location.reload(); // the store went back to a backup
    log.take(page);
    rolling.take(page, !isFirstPage);
    if (page.changes !== connection.table.changes) await refresh();
    else if (isFirstPage || [...page.rolls, ...page.revealed].some(({ kind }) => kind !== "roll")) {
      await party.show(connection.table);
    }
    isFirstPage = false;
  }

  furnish(seat, connection.table);
  offerKeeping(seat, refresh, () =>
    close(notice("The table was deleted", "Its receipts still verify.")),
  );
  await follow(seat, () => connection.follow({ after: log.newest, onPage, onConnection }));
}

/** It ends only when the seat is lost. */
async function follow(seat, followLog) {
  for (;;) {
    const { token } = seat;
    const problem = await followLog().catch((problem) => problem);
    if (room.hidden) return;
    if (problem.status === 403 && (await takeNewerToken(seat, token))) continue;
    close();
    throw lostSeat(problem, seat.token);
  }
}

const finalsAt = ({ you, players }) =>
  new Map(
    [you, ...players].flatMap(({ characters, final }) =>
      characters.map((id) => [id, final.includes(id)]),
    ),
  );

function furnish(seat, { name, you, expires }) {
  const runsIt = isGameMaster(seat);
  document.title = `${name} · Rollseal`;
  fill(byId("name"), name);
  fill(byId("standing"), "You are ", runsIt ? "the game master" : el("bdi", seat.name), ".");
  fill(
    byId("about"),
    expires && `It is kept until ${dateAndTime(expires)}, and longer with each roll.`,
  );
  for (const part of room.querySelectorAll("[data-game-master]")) part.hidden = !runsIt;
  // On a phone, only what is needed next stands between the dice box and the log.
  const isWide = !isBoxOnTop();
  byId("players").open = isWide || runsIt;
  byId("rolling").open = isWide || !(runsIt || you.characters.length);
  byId("keeping").open = isWide;
  room.hidden = false;
}

function onConnection(problem) {
  const status = byId("connection");
  const text = problem ? `Reconnecting. ${messageOf(problem)}` : "Live";
  status.className = problem ? "interrupted" : "live";
  if (status.textContent !== text) status.textContent = text;
}

function close(farewell) {
  room.hidden = true;
  fill(byId("standing"));
  fill(byId("own-link"));
  focusOn(fill(stage, farewell));
}

await start(stage, "This table cannot be opened", sitDown);
