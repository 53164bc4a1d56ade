import { start } from "../common/actions.js";
import { byId, onReturn } from "../common/dom.js";
import { rulesIn } from "../common/requests.js";
import { loadRules } from "../common/rules.js";
import { resume } from "../play/answers.js";
import { offerTable } from "../gm/new-table.js";
import { listSeats } from "../gm/own-seats.js";
import { listTickets, offerTicket, updateTickets } from "../gm/tickets.js";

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
