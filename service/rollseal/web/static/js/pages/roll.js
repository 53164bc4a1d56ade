import { start } from "../common/actions.js";
import { byId } from "../common/dom.js";
import { ROLL_ID, pageId } from "../common/links.js";
import { resume } from "../play/answers.js";
import { offerVerifying } from "../roll/paste.js";
import { goToRoll, stage, storedView } from "../roll/stage.js";

await start(byId("stage"), "This roll cannot be shown", async () => {
  offerVerifying();
  const id = pageId(ROLL_ID);
  await stage(resume().then(() => storedView(id, { onRoll: goToRoll })));
});
