// The demo's ways to pay: a provider that loses its reply, and free store credit.

import { request, send } from "../../static/js/api.js";
import { attempt, byId } from "../../static/js/dom.js";
import { beforePaying, loadWallet } from "../../static/js/payment.js";

beforePaying.push(async (order, choice) => {
  if (choice.name === "lose-reply") await request("POST", "/demo/lose-reply", { body: { order_id: order.id } });
});

byId("get-credit").addEventListener("click", () =>
  attempt(async () => {
    await send("POST", "/demo/credit");
    await loadWallet();
    byId("wallet-choice").click();
  }),
);
