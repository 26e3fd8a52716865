/** @import {Cart, Order, ShippingMethod} from "./types.js" */
import { newId, Problem, readOwn, refused, request, send } from "./api.js";
import { openCart, setQuantity } from "./cart.js";
import { attempt, byId, el, fill, leave, messageOf, notice, patiently } from "./dom.js";
import { countryName, moment, money } from "./format.js";
import { startMessages } from "./messages.js";
import { describe, steps, story } from "./order-status.js";
import { chosenPayment, isOpen, loadWallet, pay, showPaymentChoices, waitingAt } from "./payment.js";
import { onSubmitOnce } from "./submit-once.js";
import { showLines, showTotals } from "./summary.js";

// Most payments settle within a second. After that, asking less often is kinder to the server.
const FIRST_POLL_MS = 400;
const SLOWEST_POLL_MS = 4000;

const path = `/v1/orders/${location.pathname.split("/")[2]}`;
const receiptKey = new URLSearchParams(location.search).get("key");

/** @type {Order} */
let order;
/** @type {Cart | null} the order's lines again, with their pictures */
let cart = null;
/** @type {ShippingMethod[]} */
let methods = [];
// A receipt's link shows the order on any device. Only the browser that placed it can act on it.
let own = true;
let round = 0;

/** @returns {Promise<Order | null>} */
async function load() {
  const found = own ? await readOwn(path) : null;
  own = found !== null;
  if (found) cart ??= await readOwn(`/v1/carts/${found.cart_id}`);
  if (found || !receiptKey) return found;
  try {
    return await request("GET", path, { headers: { "Order-Key": encodeURIComponent(receiptKey) } });
  } catch (error) {
    if (error instanceof Problem && !error.inDoubt) return null;
    throw error;
  }
}

/** Shows the order, and again and again for as long as it is unpaid. The latest call takes over. */
async function follow(pause = FIRST_POLL_MS) {
  const mine = ++round;
  try {
    const latest = await load();
    if (mine !== round) return;
    if (!latest) return showMissing();
    if (pause === FIRST_POLL_MS || JSON.stringify(latest) !== JSON.stringify(order)) show(latest);
  } finally {
    // A poll that fails is not worth a warning: the next one follows.
    const again = () => mine === round && follow(Math.min(pause * 1.3, SLOWEST_POLL_MS)).catch(() => {});
    if (order?.status === "PENDING_PAYMENT" && !byId("content").hidden) setTimeout(again, pause);
  }
}

/**
 * @param {string} text
 * @param {string} tone
 * @param {string} sign
 */
function showHeadline(text, tone, sign) {
  document.querySelector("h1")?.replaceChildren(text);
  byId("seal").className = `seal ${tone}`;
  fill(byId("seal"), sign || el("span", { class: "spinner" }));
}

function showMissing() {
  showHeadline("We cannot show this order here", "", "?");
  const advice = "Open it in the browser that placed it, or use the whole link from your receipt.";
  fill(byId("notice"), notice("info", advice, el("a", { href: "/orders" }, "Your orders")));
  byId("content").hidden = true;
}

/** @param {Order} latest */
function show(latest) {
  if (order && order.status !== latest.status) fill(byId("notice"));
  order = latest;
  const { headline, tone, sign } = describe(order);
  showHeadline(headline, tone, sign);
  byId("order-number").textContent = `Order ${order.number}`;
  fill(byId("progress"), ...steps(order));
  byId("progress").hidden = order.status === "CANCELLED";
  fill(byId("status"), ...story(order));
  showFacts();
  showLines(cart ?? order);
  showTotals(order);
  showActions();
  byId("content").hidden = false;
}

function showActions() {
  const unpaid = order.status === "PENDING_PAYMENT";
  const open = order.payments.find(isOpen);
  const visible = {
    payment: unpaid && !open,
    "open-payment": waitingAt(open),
    cancel: unpaid,
    resend: !unpaid && order.status !== "CANCELLED",
    "reorder-row": order.status === "CANCELLED",
    actions: order.status !== "CANCELLED",
    conversation: true,
  };
  for (const [id, shown] of Object.entries(visible)) byId(id).hidden = !(own && shown);
  byId("continue-payment", HTMLAnchorElement).href = waitingAt(open) ?? "/";
  byId("pay").textContent = `Pay ${money(order.total)}`;
  showPaymentChoices(order.total);
}

function showFacts() {
  const to = order.shipping_address;
  const town = [to?.city, to?.region, to?.postal_code].filter(Boolean).join(" ");
  const address = [to?.name, to?.line1, to?.line2, town, to && countryName(to.country), to?.phone];
  const paid = order.payments.find(({ status }) => status === "SUCCEEDED");
  const facts = {
    "Shipping address": address.filter(Boolean).join("\n"),
    Contact: order.email,
    "Shipping method": methods.find(({ code }) => code === order.shipping_method)?.name ?? order.shipping_method,
    Placed: moment(order.created_at),
    "Paid with": paid && (paid.method === "wallet" ? "Store credit" : "Card"),
  };
  const rows = Object.entries(facts).map(
    ([name, value]) => value && el("div", {}, el("dt", {}, name), el("dd", { class: "typed" }, value)),
  );
  fill(byId("facts"), ...rows);
}

/**
 * Does something to the order, and shows what has become of it whether or not that worked.
 * @param {() => Promise<unknown>} work
 */
async function act(work) {
  fill(byId("notice"));
  await attempt(work);
  await attempt(follow);
  if (!byId("notice").hasChildNodes()) document.querySelector("h1")?.focus();
}

async function payNow() {
  const confirming = () => showHeadline("Confirming your payment…", "info", "");
  try {
    const page = waitingAt(await patiently(pay(order, chosenPayment(), newId()), confirming));
    if (page) await leave(page);
  } catch (error) {
    if (!(error instanceof Problem && error.inDoubt)) throw error; // else the order itself will tell
  }
}

async function cancelPayment() {
  const open = order.payments.find(isOpen);
  if (open) await request("POST", `/v1/payments/${open.id}/cancel`);
}

async function resendReceipt() {
  try {
    await send("POST", `${path}/receipt`);
    fill(byId("resent"), `It is on its way to ${order.email}.`);
  } catch (error) {
    fill(byId("resent"), refused(error, "repeat_submit") ? "We sent it less than a minute ago." : messageOf(error));
  }
}

async function reorder() {
  const fresh = await openCart();
  for (const line of order.items) await setQuantity(fresh, line.sku, line.quantity);
  await leave("/cart");
}

async function start() {
  const [offered] = await Promise.all([request("GET", "/v1/shipping-methods?limit=100"), loadWallet()]);
  methods = offered.data;
  await follow();
  const refusal = sessionStorage.getItem("oncecart.refusal");
  sessionStorage.removeItem("oncecart.refusal");
  if (refusal) fill(byId("notice"), notice("bad", refusal));
  if (own) await startMessages(path);
}

onSubmitOnce(byId("payment", HTMLFormElement), () => act(payNow));
byId("cancel-payment").addEventListener("click", () => act(cancelPayment));
byId("cancel").addEventListener("click", () => byId("cancel-dialog", HTMLDialogElement).showModal());
byId("confirm-cancel").addEventListener("click", () => act(() => request("POST", `${path}/cancel`)));
byId("resend").addEventListener("click", resendReceipt);
byId("reorder").addEventListener("click", () => attempt(reorder));
attempt(start);
