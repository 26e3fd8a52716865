// Choosing how to pay, and paying. The checkout and the order page share it.

/** @import {Order, Payment} from "./types.js" */
import { readOwn, request } from "./api.js";
import { byId } from "./dom.js";
import { money } from "./format.js";

/** @typedef {{name: string, body: {method?: string, payment_method?: string}}} Choice */

/**
 * Steps that run once the order exists, just before it is paid.
 * @type {((order: Order, choice: Choice) => Promise<unknown>)[]}
 */
export const beforePaying = [];

let balance = 0;
let due = 0;

/** @param {string} selector */
const radio = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(`input[name=payment]${selector}`));

/** @returns {Choice} */
export function chosenPayment() {
  const { value, dataset } = radio(":checked");
  return { name: value, body: { method: dataset.method, payment_method: dataset.paymentMethod } };
}

export async function loadWallet() {
  balance = (await readOwn("/v1/wallet"))?.balance ?? 0;
  showPaymentChoices(due);
}

/** @param {number} total */
export function showPaymentChoices(total) {
  due = total;
  byId("payment-choices").hidden = total === 0;
  byId("wallet-choice").hidden = balance === 0;
  const wallet = radio("[value=wallet]");
  wallet.disabled = balance < total;
  if (wallet.disabled && wallet.checked) radio("").checked = true;
  byId("wallet-balance").textContent = `You have ${money(balance)}${wallet.disabled ? ", which is not enough" : ""}.`;
}

/**
 * @param {Order} order
 * @param {Choice} choice
 * @param {string} key
 * @returns {Promise<Payment>}
 */
export async function pay(order, choice, key) {
  for (const step of beforePaying) await step(order, choice);
  return request("POST", `/v1/orders/${order.id}/payments`, { body: choice.body, key });
}

/** @param {Payment} payment */
export const isOpen = (payment) => payment.status === "INITIATED" || payment.status === "PENDING";

/**
 * The provider's page, if a payment is waiting for the shopper there.
 * @param {Payment | null | undefined} payment
 */
export const waitingAt = (payment) => (payment && isOpen(payment) && payment.redirect_url) || null;
