// The foot of a roll: ways to pass it on, and the particulars of its receipt.

import { claimsOf } from "../../client/rollseal.js";
import { action } from "../common/actions.js";
import { service } from "../common/api.js";
import { el } from "../common/dom.js";
import { linkTo } from "../common/links.js";
import { characterRequestOf, isOwn } from "../common/rules.js";
import { copyButton, download, showQrCode } from "../common/sharing.js";
import { amount, dateAndTime } from "../common/words.js";
import { totalsOf } from "./dice.js";
import { LONGEST_TITLE } from "./names.js";

const LONGEST_QR_LINK = 2000; // a denser code is hard to scan from a screen
const TABLETOPS = { roll20: "Roll20", foundry: "Foundry" };

/** `warnings` are marks that must go wherever the result goes. */
export function footer(roll, seat, warnings, isReplayed) {
  const path = `/r/${roll.jti}`;
  const stored = linkTo(path);
  const whole = linkTo(`/verify#${roll.packed ?? roll.receipt}`); // needs no store and no seat
  const link = roll.table ? whole : stored;
  const foot = el(
    "div.foot",
    el(
      "div.buttons",
      copyButton("Copy link", link),
      action("QR code", () => showQrCode(whole.length > LONGEST_QR_LINK ? stored : whole)),
      copyButton("Copy for chat", chatLine(roll, warnings, isReplayed, link)),
      copyButton("Copy receipt", roll.receipt),
      action("Download JSON", () => save(roll)),
      action("Print", () => printAlone(foot.closest(".roll"))),
      canExport(roll, seat) && Object.keys(TABLETOPS).map((each) => exportButton(roll, seat, each)),
    ),
    el(
      "dl.facts",
      [el("dt", roll.table ? "Members’ link" : "Link"), el("dd", el("a", { href: path }, stored))],
      roll.request.notation?.length > LONGEST_TITLE && [
        el("dt", "Macro"),
        el("dd", roll.request.notation),
      ],
      [el("dt", "Rolled"), el("dd", dateAndTime(roll.iat))],
      [el("dt", "Seed"), el("dd", roll.seed)],
      [el("dt", "Issuer"), el("dd", roll.iss)],
    ),
  );
  return foot;
}

/** Only a replay's text is vouched for. */
function chatLine({ kind, result }, warnings, isReplayed, link) {
  const plain = kind === "roll" ? `Rolled ${totalsOf(result)}` : "A character";
  const prefix = warnings.length ? `(${warnings.map(({ name }) => name).join("; ")}) ` : "";
  return `${prefix}${isReplayed ? withShortTotals(result.text) : plain} ${link}`;
}

const withShortTotals = (text) =>
  text.replace(/= (-?\d+\.\d+)(?![\de])/g, (_, total) => `= ${amount(Number(total))}`);

const fileName = ({ kind, jti }, ending = "") => `rollseal-${kind}-${jti.slice(-8)}${ending}.json`;

function save(roll) {
  const { receipt, superseded_by, reading } = roll;
  const json = JSON.stringify({ ...claimsOf(receipt), superseded_by, reading, receipt }, null, 2);
  download(fileName(roll), new Blob([json], { type: "application/json" }));
}

const canExport = (roll, seat) =>
  roll.kind !== "roll" &&
  roll.superseded_by === null &&
  Boolean(seat || !roll.table) &&
  !isOwn(characterRequestOf(roll).ruleset);

function exportButton(roll, seat, format) {
  const path = `/v1/characters/${roll.parent ?? roll.jti}/export?format=${format}`;
  return action(`Export for ${TABLETOPS[format]}`, async () =>
    download(fileName(roll, `-${format}`), await service.download(path, { token: seat?.token })),
  );
}

function printAlone(roll) {
  roll.classList.add("printing");
  addEventListener("afterprint", () => roll.classList.remove("printing"), { once: true });
  print();
}
