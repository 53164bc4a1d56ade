// The box that verifies pasted text. The service finds the receipt in it.

import { Problem } from "../../client/rollseal.js";
import { onSubmit } from "../common/actions.js";
import { byId, focusOn } from "../common/dom.js";
import { DAMAGED, ROLL_ID } from "../common/links.js";
import { unlessBlank } from "../common/requests.js";
import { check } from "./seal.js";
import { goToRoll, stage, storedView } from "./stage.js";
import { rollView } from "./view.js";

export function offerVerifying() {
  const form = byId("paste");
  const { receipt, ticket } = form.elements;
  form.addEventListener("input", () => stage(null)); // an old verdict must not stand by new text
  onSubmit(form, async () => {
    await stage(null);
    await stage(pastedView(receipt.value, unlessBlank(ticket)), focusOn);
  });
}

export async function pastedView(text, ticket) {
  const [pasted, options] = [
    { receipt: text, isPasted: true },
    { ticket, onRoll: goToRoll },
  ];
  const checked = await check(pasted, options);
  const id = checked.cause === "not-a-receipt" && rollIdIn(text);
  return id ? storedView(id, options) : rollView(pasted, { ...options, checked });
}

/** A roll's id, alone or in its link. It is looked up here, whichever host the link names. */
function rollIdIn(text) {
  const alone = text.trim();
  if (ROLL_ID.test(alone)) return alone;
  const id = text.match(/\/r\/([0-9a-f-]*[0-9a-f])/)?.[1];
  if (id && !ROLL_ID.test(id)) throw new Problem(DAMAGED);
  return id;
}
