// "Add to cart", on the product list and on a product's page.

import { request } from "./api.js";
import { openCart, setQuantity } from "./cart.js";
import { announce, byId, messageOf, notice } from "./dom.js";
import { onSubmitOnce } from "./submit-once.js";

const toast = byId("added");
// One addition at a time, or two quick ones would each start a cart.
let queue = Promise.resolve();
/** @type {HTMLButtonElement | null} */
let opener = null;

/**
 * @param {string} sku
 * @param {number} wanted
 */
async function add(sku, wanted) {
  const [cart, product] = await Promise.all([openCart(), request("GET", `/v1/products/${encodeURIComponent(sku)}`)]);
  const held = cart.items.find((line) => line.sku === sku)?.quantity ?? 0;
  const quantity = Math.min(held + wanted, product.available ?? Number.POSITIVE_INFINITY);
  if (quantity === 0) return notice("warn", `${product.name} has just sold out.`);
  await setQuantity(cart, sku, quantity);
  if (quantity < held + wanted)
    return notice("warn", "Your cart has all that is left", `${quantity} × ${product.name}`);
  return notice("good", "Added to your cart", `${wanted} × ${product.name}`);
}

function close() {
  toast.hidden = true;
  opener?.focus();
}

for (const form of document.forms) {
  const { sku } = form.dataset;
  if (!sku) continue;
  onSubmitOnce(form, () => {
    const wanted = Number(new FormData(form).get("quantity") ?? 1);
    queue = queue.then(async () => {
      const outcome = await add(sku, wanted).catch((error) => notice("bad", "Nothing was added", messageOf(error)));
      opener = form.querySelector("button");
      toast.hidden = false;
      announce(byId("added-text"), outcome);
    });
    return queue;
  });
}
byId("added-close").addEventListener("click", close);
addEventListener("keydown", (event) => event.key === "Escape" && !toast.hidden && close());
