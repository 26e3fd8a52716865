// An order's state, in the shopper's words.

/** @import {Order} from "./types.js" */
import { el, notice } from "./dom.js";
import { moment, money } from "./format.js";
import { isOpen, waitingAt } from "./payment.js";

/** @type {Record<string, {label: string, tone: string, sign: string, headline: string} | undefined>} */
const STATUSES = {
  PENDING_PAYMENT: { label: "Not paid yet", tone: "warn", sign: "!", headline: "Your order is waiting for payment" },
  PAID: { label: "Paid", tone: "good", sign: "✓", headline: "Thank you for your order" },
  SHIPPED: { label: "Shipped", tone: "info", sign: "→", headline: "Your order is on its way" },
  COMPLETED: { label: "Completed", tone: "good", sign: "✓", headline: "Your order is complete" },
  CANCELLED: { label: "Cancelled", tone: "", sign: "×", headline: "This order was cancelled" },
};

/** @type {Record<string, string | undefined>} */
const FAILURES = {
  canceled: "That payment was cancelled.",
  expired: "The payment page expired.",
  card_declined: "Your card was declined.",
  generic_decline: "Your card was declined.",
  insufficient_funds: "Your card was declined for lack of funds.",
  expired_card: "Your card has expired.",
  payment_intent_authentication_failure: "Your bank could not verify that it was you.",
};

const STEPS = { PENDING_PAYMENT: "Placed", PAID: "Paid", SHIPPED: "Shipped", COMPLETED: "Completed" };

/** @param {Order} order */
export function describe(order) {
  const known = STATUSES[order.status] ?? { label: order.status, tone: "", sign: "…", headline: "Your order" };
  const open = order.payments?.find(isOpen);
  if (order.status !== "PENDING_PAYMENT" || !open || waitingAt(open)) return known;
  return { label: "Confirming", tone: "info", sign: "", headline: "Confirming your payment…" };
}

/** @param {Order} order */
export function steps(order) {
  const reached = Object.keys(STEPS).indexOf(order.status);
  if (reached < 0) return [];
  return Object.values(STEPS).map((label, i) =>
    el("li", { class: i <= reached ? "reached" : "", ...(i === reached && { "aria-current": "step" }) }, label),
  );
}

/**
 * What has happened, and what comes next.
 * @param {Order} order
 */
export function story(order) {
  const refunds = order.refunds.filter(({ status }) => status !== "FAILED").map(refundNews);
  return [...news(order), ...refunds].map((part) => (typeof part === "string" ? el("p", {}, part) : part));
}

/** @param {Order} order */
function news(order) {
  switch (order.status) {
    case "PENDING_PAYMENT":
      return paymentNews(order);
    case "PAID":
      return [`We are getting it ready, and will write to ${order.email} when it ships.`];
    case "CANCELLED":
      return order.payments.some(({ status }) => status === "SUCCEEDED") ? [] : ["You were not charged."];
    default:
      return order.shipments
        .filter(({ status }) => status === "SHIPPED")
        .map(({ carrier, tracking_number: number }) => {
          const tracking = number ? ["Tracking number: ", el("strong", {}, number)] : [];
          return el("p", {}, carrier ? `Sent with ${carrier}. ` : "It has left us. ", ...tracking);
        });
  }
}

/** @param {Order} order */
function paymentNews(order) {
  const open = order.payments.find(isOpen);
  const hold = `We hold your items until ${moment(order.expires_at)}.`;
  if (waitingAt(open)) return ["If you have just paid, this page will say so in a moment.", hold];
  if (open)
    return ["We are checking with the payment provider. There is no need to pay again: this page updates by itself."];

  const last = order.payments.at(-1);
  if (!last) return [hold];
  const reason = FAILURES[last.failure_code ?? ""] ?? "The payment did not go through.";
  return [
    notice(last.failure_code === "canceled" ? "info" : "bad", reason, "You were not charged, and can try again."),
    hold,
  ];
}

/** @param {Order["refunds"][number]} refund */
function refundNews({ amount, to, status }) {
  const place = to === "wallet" ? "your store credit" : "the way you paid";
  return `${money(amount)} ${status === "PENDING" ? "is on its way back" : "was refunded"} to ${place}.`;
}
