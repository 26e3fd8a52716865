/** @import {Cart, Line} from "./types.js" */
import { refused } from "./api.js";
import { isShort, loadCart, priceChanges, setQuantity, shortage, unitsLeft } from "./cart.js";
import { attempt, button, byId, el, fill, notice } from "./dom.js";
import { money } from "./format.js";
import { picture, showTotals } from "./summary.js";

// Edits go one at a time, so the last one made is the one that stands.
let queue = Promise.resolve();
let waiting = 0;

/** @param {Cart | null} cart */
function show(cart) {
  const filled = cart?.status === "ACTIVE" && cart.items.length > 0;
  byId("content").hidden = !filled;
  byId("empty").hidden = filled;
  if (cart?.order_id) {
    fill(byId("last-order"), "It became ", el("a", { href: `/orders/${cart.order_id}` }, "your latest order"), ".");
  }
  if (!filled) return;

  const changes = priceChanges(cart);
  if (changes.length > 0) fill(byId("notice"), notice("warn", "A price has changed", ...changes));
  fill(byId("lines"), ...cart.items.map((line) => row(cart, line)));
  showTotals(cart);
}

/**
 * @param {Cart} cart
 * @param {Line} line
 * @param {number} quantity
 */
function change(cart, line, quantity) {
  waiting++;
  fill(byId("notice"));
  queue = queue.then(() =>
    attempt(async () => {
      try {
        await setQuantity(cart, line.sku, quantity);
      } catch (error) {
        if (!refused(error, "cart_checked_out")) throw error;
      } finally {
        if (--waiting === 0) await refresh();
      }
    }),
  );
}

async function refresh() {
  const cart = await loadCart();
  if (waiting > 0) return; // a newer edit will draw the page
  const focused = document.activeElement?.id;
  show(cart);
  if (focused) (document.getElementById(focused) ?? document.querySelector("h1"))?.focus();
}

/**
 * @param {Cart} cart
 * @param {Line} line
 */
function row(cart, line) {
  const set = (/** @type {number} */ quantity) => change(cart, line, quantity);
  const remove = { id: `remove-${line.sku}`, class: "link small", "aria-label": `Remove ${line.name}` };
  const left = unitsLeft(line);
  const remedy = left > 0 ? `Change to ${left}` : "Take it out";
  return el(
    "li",
    { class: "line" },
    picture(line),
    el(
      "div",
      { class: "stack tight" },
      el("a", { class: "line-name", href: `/products/${encodeURIComponent(line.sku)}` }, line.name),
      el("p", { class: "small muted" }, `${money(line.unit_price)} each`),
      el(
        "div",
        { class: "row" },
        stepper(line, set),
        button(remove, "Remove", () => set(0)),
      ),
      isShort(line) &&
        notice(
          "warn",
          shortage(line),
          button({ class: "link small" }, remedy, () => set(left)),
        ),
    ),
    el("span", { class: "amount" }, money(line.quantity * line.unit_price)),
  );
}

/**
 * @param {Line} line
 * @param {(quantity: number) => void} set
 */
function stepper(line, set) {
  const input = el("input", {
    id: `quantity-${line.sku}`,
    type: "number",
    inputmode: "numeric",
    min: 0,
    required: "",
    value: line.quantity,
    "aria-label": `Quantity of ${line.name}`,
  });
  const commit = () => input.reportValidity() && set(input.valueAsNumber);
  const step = (/** @type {number} */ by) => () => {
    input.stepUp(by);
    commit();
  };
  input.addEventListener("change", commit);
  return el(
    "div",
    { class: "stepper" },
    button({ id: `fewer-${line.sku}`, "aria-label": `One fewer ${line.name}` }, "−", step(-1)),
    input,
    button({ id: `more-${line.sku}`, "aria-label": `One more ${line.name}` }, "+", step(1)),
  );
}

attempt(refresh);
