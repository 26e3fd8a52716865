// What every page shows of the shopper's own state.

/** @import {Order} from "./types.js" */
import { readOwn } from "./api.js";
import { loadCart } from "./cart.js";
import { byId, el, fill } from "./dom.js";

// An unpaid order holds its stock, so its own buyer may be the reason for a "sold out".
async function pointToUnpaidOrder() {
  if (location.pathname.startsWith("/orders")) return;
  /** @type {Order[]} */
  const recent = (await readOwn("/v1/orders?limit=5"))?.data ?? [];
  const unpaid = recent.find((order) => order.status === "PENDING_PAYMENT");
  if (!unpaid) return;
  const link = el("a", { href: `/orders/${unpaid.id}` }, "Go to your order");
  fill(byId("unpaid"), `Order ${unpaid.number} is not paid yet, and we are holding its items for you. `, link);
  byId("unpaid").hidden = false;
}

// Back can restore a page as it was left: a spinning button, a cart that is an order by now.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Either may fail quietly, since the page works without them.
Promise.allSettled([loadCart(), pointToUnpaidOrder()]);
