// Layer 1 against duplicate orders: the page.
//
// Shoppers click twice, reload and press Back, and networks lose replies. Here the
// button takes one click, and every try at one cart carries the same checkout UUID,
// so the server sees a repeat for what it is. This binds only this page in this
// browser, which is why the server has three layers of its own.

/** @import {Cart, Order, Payment} from "./types.js" */
/** @import {Choice} from "./payment.js" */
import { newId, request } from "./api.js";
import { pay } from "./payment.js";

const CHECKOUT = "oncecart.checkout";
const SUBMISSION = "oncecart.submission";

/**
 * Runs action when form is submitted. Until it ends, the button spins and takes no click.
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} action
 */
export function onSubmitOnce(form, action) {
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("button[type=submit]"));
  // A quick refusal frees the button in time for the second half of a double click.
  button.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true;
    button.setAttribute("aria-busy", "true");
    try {
      await action();
    } finally {
      button.disabled = false;
      button.removeAttribute("aria-busy");
      if (document.activeElement === document.body) button.focus({ preventScroll: true });
    }
  });
}

/**
 * The cart's checkout UUID: made once, and the same after a reload, after Back and in every tab.
 * @param {Cart} cart
 * @returns {string}
 */
export function checkoutId(cart) {
  const kept = JSON.parse(localStorage.getItem(CHECKOUT) ?? "null");
  if (kept?.cartId === cart.id) return kept.id;
  const id = newId();
  localStorage.setItem(CHECKOUT, JSON.stringify({ cartId: cart.id, id }));
  return id;
}

/**
 * One press of the button, with all that is needed to send it again unchanged.
 * @typedef {{cartId: string, total: number, checkoutId: string, choice: Choice, paymentKey: string}} Submission
 */

/**
 * @param {Cart} cart as the shopper saw it
 * @param {Choice} choice
 * @returns {Submission}
 */
export function newSubmission(cart, choice) {
  return { cartId: cart.id, total: cart.total, checkoutId: checkoutId(cart), choice, paymentKey: newId() };
}

/**
 * Places the order and pays for it. Without a reply, it asks again with the same keys.
 * @param {Submission} submission
 * @returns {Promise<{order: Order, payment: Payment | null}>}
 */
export async function submit(submission) {
  sessionStorage.setItem(SUBMISSION, JSON.stringify(submission));
  try {
    const body = { cart_id: submission.cartId, expected_total: submission.total };
    const order = await request("POST", "/v1/orders", { body, key: submission.checkoutId });
    if (order.status !== "PENDING_PAYMENT") return { order, payment: null };
    return { order, payment: await pay(order, submission.choice, submission.paymentKey) };
  } finally {
    sessionStorage.removeItem(SUBMISSION);
  }
}

/**
 * The submission that a reload has just cut short. Whoever left the page and came
 * back later may have changed their mind, so they get none and press the button again.
 * @returns {Submission | null}
 */
export function interruptedSubmission() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (arrival?.type !== "reload") sessionStorage.removeItem(SUBMISSION);
  return JSON.parse(sessionStorage.getItem(SUBMISSION) ?? "null");
}
