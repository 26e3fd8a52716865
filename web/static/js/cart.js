// The shopper's cart. The server holds it; the browser holds its id.

/** @import {Cart, Line} from "./types.js" */
import { becomeGuest, newId, readOwn, request } from "./api.js";
import { money } from "./format.js";

const CART = "oncecart.cart";
const PRICES_SEEN = "oncecart.prices";

/**
 * The latest cart. One that was checked out stays the latest, which is how Back finds its order.
 * @returns {Promise<Cart | null>}
 */
export async function loadCart() {
  const id = localStorage.getItem(CART);
  const cart = id ? await readOwn(`/v1/carts/${id}`) : null;
  showCount(cart);
  return cart;
}

/** @returns {Promise<Cart>} a cart that can be edited */
export async function openCart() {
  const latest = await loadCart();
  if (latest?.status === "ACTIVE") return latest;
  await becomeGuest();
  const cart = await request("POST", "/v1/carts", { body: {}, key: newId() });
  localStorage.setItem(CART, cart.id);
  localStorage.removeItem(PRICES_SEEN);
  return cart;
}

/**
 * @param {Cart} cart
 * @param {string} sku
 * @param {number} quantity 0 removes the line
 * @returns {Promise<Cart>}
 */
export async function setQuantity(cart, sku, quantity) {
  const path = `/v1/carts/${cart.id}/items/${encodeURIComponent(sku)}`;
  if (quantity === 0) await request("DELETE", path);
  const changed = await (quantity === 0
    ? request("GET", `/v1/carts/${cart.id}`)
    : request("PUT", path, { body: { quantity } }));
  showCount(changed);
  localStorage.setItem(PRICES_SEEN, JSON.stringify({ ...pricesOf(changed), ...pricesSeen() }));
  return changed;
}

/**
 * Says which prices have changed since the shopper last saw them, once.
 * @param {Cart} cart
 */
export function priceChanges(cart) {
  const seen = pricesSeen();
  localStorage.setItem(PRICES_SEEN, JSON.stringify(pricesOf(cart)));
  return cart.items
    .filter((line) => Object.hasOwn(seen, line.sku) && seen[line.sku] !== line.unit_price)
    .map((line) => `${line.name} is now ${money(line.unit_price)}. It was ${money(seen[line.sku])}.`);
}

/** @returns {Record<string, number>} */
const pricesSeen = () => JSON.parse(localStorage.getItem(PRICES_SEEN) ?? "{}");

/** @param {Cart} cart */
const pricesOf = (cart) => Object.fromEntries(cart.items.map((line) => [line.sku, line.unit_price]));

/** @param {Line} line */
export const unitsLeft = (line) => (line.active ? (line.available ?? Number.POSITIVE_INFINITY) : 0);

/** @param {Line} line */
export const isShort = (line) => line.quantity > unitsLeft(line);

/** @param {Line} line one that is short */
export function shortage(line) {
  if (!line.active) return `${line.name} is no longer on sale.`;
  return line.available ? `${line.name}: only ${line.available} left.` : `${line.name} has sold out.`;
}

/** @param {{items: Line[]}} purchase */
export const units = (purchase) => purchase.items.reduce((sum, line) => sum + line.quantity, 0);

/** @param {Cart | null} cart */
function showCount(cart) {
  const count = cart?.status === "ACTIVE" ? units(cart) : 0;
  document.getElementById("cart-count")?.replaceChildren(...(count ? [String(count)] : []));
}
