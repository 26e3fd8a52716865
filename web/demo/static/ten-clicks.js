// Ten checkouts of one cart at once, sent past the button, to show the server's layers.

/** @import {Cart} from "../../static/js/types.js" */
import { newId, send } from "../../static/js/api.js";
import { agreedCart, explain } from "../../static/js/checkout-page.js";
import { attempt, byId, el, fill, leave } from "../../static/js/dom.js";
import { counted } from "../../static/js/format.js";
import { checkoutId } from "../../static/js/submit-once.js";

// Each click's key and checkout. Both checkouts have several keys and some keys come
// twice, so whichever click wins the race, each of the three layers has one to catch.
const CLICKS = ["a1", "a1", "b1", "b1", "c1", "d2", "d2", "e2", "e2", "f2"];

/** @type {Record<string, string | undefined>} */
const TONES = { "idempotency-key": "info", "checkout-id": "warn", "cart-state": "violet" };

const trigger = byId("ten-clicks", HTMLButtonElement);
const dialog = byId("ten-replies", HTMLDialogElement);

/** @param {Cart} cart */
function clickTenTimes(cart) {
  const run = newId();
  /** @type {Record<string, string>} */
  const checkouts = { 1: checkoutId(cart), 2: newId() };
  return Promise.all(
    CLICKS.map(async ([key, checkout]) => {
      const order = await send("POST", "/v1/orders", {
        key: `order-${key}-${run}`,
        body: { cart_id: cart.id, expected_total: cart.total, checkout_id: checkouts[checkout] },
      });
      if (order.body.total === 0) return { key, checkout, order, payment: null };
      const payment = await send("POST", `/v1/orders/${order.body.id}/payments`, {
        key: `payment-${key}-${run}`,
        body: { method: "card", payment_method: "pm_card_visa" },
      });
      return { key, checkout, order, payment };
    }),
  );
}

/**
 * @param {{headers: Headers}} reply
 * @param {string} original what to say of the one reply that no layer caught
 */
function caughtBy(reply, original) {
  const layer = reply.headers.get("Duplicate-Guard");
  return el("span", { class: `badge ${layer ? (TONES[layer] ?? "") : "good"}` }, layer ?? `✓ ${original}`);
}

/** @param {Awaited<ReturnType<typeof clickTenTimes>>} replies */
function show(replies) {
  const orders = new Set(replies.map(({ order }) => order.body.id));
  const payments = new Set(replies.flatMap(({ payment }) => (payment ? [payment.body.id] : [])));
  const tally = [counted(replies.length, "click"), counted(orders.size, "order"), counted(payments.size, "payment")];
  fill(byId("tally"), tally.join(", "));

  const rows = replies.map(({ key, checkout, order, payment }, i) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, String(i + 1)),
      el("td", { class: "roomy" }, el("code", {}, key.toUpperCase())),
      el("td", { class: "roomy" }, el("code", {}, checkout)),
      el("td", { class: "roomy" }, el("code", {}, `${order.status} order ${order.body.number}`)),
      el("td", {}, caughtBy(order, "placed it")),
      el("td", {}, payment ? caughtBy(payment, "paid it") : "nothing to pay"),
    ),
  );
  fill(byId("replies"), ...rows);
  dialog.addEventListener("close", () => leave(`/orders/${replies[0].order.body.id}`));
  scrollTo(0, 0);
  dialog.showModal();
}

trigger.addEventListener("click", async () => {
  trigger.disabled = true;
  try {
    show(await clickTenTimes(await agreedCart()));
  } catch (error) {
    await attempt(() => explain(error));
  }
  trigger.disabled = false;
});
