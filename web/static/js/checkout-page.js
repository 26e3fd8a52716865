/** @import {Cart, ShippingMethod} from "./types.js" */
import { Problem, refused, request } from "./api.js";
import { isShort, loadCart, priceChanges, setQuantity, shortage, unitsLeft } from "./cart.js";
import { emptyFields, readDelivery, showShippingMethods, startDelivery } from "./delivery.js";
import { announce, attempt, button, byId, el, fill, leave, messageOf, notice, patiently } from "./dom.js";
import { clearFields, markField, showFieldErrors } from "./field-errors.js";
import { money } from "./format.js";
import { chosenPayment, loadWallet, showPaymentChoices, waitingAt } from "./payment.js";
import { interruptedSubmission, newSubmission, onSubmitOnce, submit } from "./submit-once.js";
import { showLines, showTotals } from "./summary.js";

// Long enough to skip the keystrokes within a word, short enough to beat the hand to the button.
const TYPING_PAUSE_MS = 250;

const form = byId("checkout", HTMLFormElement);
const couponForm = byId("coupon", HTMLFormElement);
const couponCode = byId("code", HTMLInputElement);
const payNotice = byId("pay-notice");

/** @type {Cart} the cart as the shopper sees it */
let cart;
/** @type {ShippingMethod[]} */
let methods = [];
/** @type {string[]} */
let newPrices = [];
/** @type {Promise<unknown>} */
let edits = Promise.resolve();
let typing = 0;
let interrupted = interruptedSubmission();

/** @param {Cart} latest */
function show(latest) {
  cart = latest;
  const changes = priceChanges(cart);
  if (changes.length > 0) {
    newPrices = changes;
    fill(byId("notice"), notice("warn", "A price has changed", ...changes));
  }
  showLines(cart);
  showTotals(cart);
  showShippingMethods(cart, methods);
  showPaymentChoices(cart.total);
  const remove = button({ class: "link small" }, "Remove code", () => attempt(removeCoupon));
  fill(
    byId("applied-coupon"),
    ...(cart.coupon_code ? [el("span", { class: "badge good" }, cart.coupon_code), remove] : []),
  );
  byId("summary-total").textContent = money(cart.total);
  const priced = cart.total > 0 ? `Pay ${money(cart.total)}` : "Place order";
  byId("pay").textContent = cart.shipping_method ? priced : "Pay now";
}

/**
 * Runs edits one after another, so the cart on the page is the cart on the server.
 * @param {() => Promise<Cart>} work
 */
function edit(work) {
  const done = edits.then(work).then(show);
  edits = done.catch(() => {});
  return done;
}

function saveDelivery() {
  clearTimeout(typing);
  return edit(() => request("PUT", `/v1/carts/${cart.id}/delivery`, { body: readDelivery() }));
}

// Shipping and tax appear as soon as the address allows. Its faults can wait for the button.
function quoteSoon() {
  clearTimeout(typing);
  showShippingMethods(cart, methods);
  if (emptyFields().length === 0) typing = setTimeout(() => saveDelivery().catch(() => {}), TYPING_PAUSE_MS);
}

async function removeCoupon() {
  await edit(async () => {
    await request("DELETE", `/v1/carts/${cart.id}/coupon`);
    return request("GET", `/v1/carts/${cart.id}`);
  });
  fill(payNotice);
}

async function applyCoupon() {
  try {
    await edit(() => request("PUT", `/v1/carts/${cart.id}/coupon`, { body: { code: couponCode.value } }));
    clearFields(couponForm);
    couponCode.value = "";
  } catch (error) {
    if (error instanceof Problem && showFieldErrors(couponForm, error.errors)) return;
    markField(couponCode, messageOf(error));
    couponCode.focus();
  }
}

/** Saves the address, and returns the cart if its total is still the one that was on the page. */
export async function agreedCart() {
  const shown = cart.total;
  fill(payNotice);
  clearFields(form);
  const empty = emptyFields();
  try {
    await saveDelivery();
  } catch (error) {
    if (error instanceof Problem && error.code === "validation_failed") error.errors.push(...empty);
    throw error;
  }
  if (empty.length > 0) throw new Problem(422, { code: "validation_failed", errors: empty });
  if (cart.total !== shown) throw new Problem(409, { code: "total_changed" });
  return cart;
}

function showConfirming() {
  const advice = "This is taking a little longer than usual. You will not be charged twice.";
  fill(payNotice, notice("info", "Confirming your order…", advice));
}

async function checkOut() {
  try {
    const submission = interrupted ?? newSubmission(await agreedCart(), chosenPayment());
    interrupted = null;
    const { order, payment } = await patiently(submit(submission), showConfirming);
    await leave(waitingAt(payment) ?? `/orders/${order.id}`);
  } catch (error) {
    await attempt(() => explain(error));
  }
}

/**
 * Says why the order did not go through, and how to go on.
 * @param {unknown} error
 */
export async function explain(error) {
  if (!(error instanceof Problem)) throw error;
  if (error.inDoubt) {
    const advice = "Check your connection, then press the button again. It cannot make a second order.";
    return announce(payNotice, notice("info", "We are still confirming your order", advice));
  }
  if (showFieldErrors(form, error.errors)) return fill(payNotice);

  const latest = await loadCart();
  if (latest?.order_id && !refused(error, "cart_checked_out", "idempotency_key_reused")) {
    sessionStorage.setItem("oncecart.refusal", error.message); // the order exists, so it is the payment's
  }
  show(await stillOpen(latest));
  announce(payNotice, wayForward(error));
}

/** @param {Problem} problem */
function wayForward(problem) {
  if (cart.items.some(isShort)) return shortageNotice();
  switch (problem.code) {
    case "total_changed":
    case "cart_changed": {
      const why =
        newPrices.length > 0 ? newPrices.splice(0) : ["The order summary has the latest items, shipping and tax."];
      fill(byId("notice"));
      return notice("warn", `The total is now ${money(cart.total)}`, ...why, "Nothing was charged. Pay if you agree.");
    }
    case "coupon_unavailable": {
      const remove = button({ class: "button secondary small" }, "Remove the code", () => attempt(removeCoupon));
      return notice("warn", problem.message, "Nothing was charged.", remove);
    }
    default:
      return notice(
        "bad",
        "Your order was not placed",
        problem.message,
        el("a", { href: "/cart" }, "Review your cart"),
      );
  }
}

function shortageNotice() {
  const short = cart.items.filter(isShort);
  const takeWhatIsLeft = async () => {
    for (const line of short) await edit(() => setQuantity(cart, line.sku, unitsLeft(line)));
    await stillOpen(cart);
    fill(byId("notice"));
    announce(payNotice, notice("good", "Your cart is updated", `The total is now ${money(cart.total)}.`));
  };
  const remedy = button({ class: "button secondary small" }, "Continue with what is left", () =>
    attempt(takeWhatIsLeft),
  );
  return notice("warn", "Not everything is in stock", ...short.map(shortage), "Nothing was charged.", remedy);
}

/**
 * Returns a cart that can be checked out. With any other, it leaves for where that cart went.
 * @param {Cart | null} latest
 */
async function stillOpen(latest) {
  if (latest?.order_id) return leave(`/orders/${latest.order_id}`, "replace");
  return latest?.items.length ? latest : leave("/cart", "replace");
}

async function start() {
  const [latest, offered] = await Promise.all([
    loadCart(),
    request("GET", "/v1/shipping-methods?limit=100"),
    loadWallet(),
  ]);
  if (interrupted?.cartId !== latest?.id) interrupted = null;
  const current = interrupted && latest ? latest : await stillOpen(latest);
  methods = offered.data;
  startDelivery(current, methods, quoteSoon);
  show(current);
  byId("summary", HTMLDetailsElement).open = matchMedia("(width >= 56rem)").matches;
  byId("content").hidden = false;

  if (interrupted) {
    showConfirming();
    return form.requestSubmit();
  }
  if (cart.items.some(isShort)) fill(byId("notice"), shortageNotice());
  quoteSoon();
}

onSubmitOnce(form, checkOut);
onSubmitOnce(couponForm, applyCoupon);
attempt(start);
