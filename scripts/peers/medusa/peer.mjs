const cli = "node_modules/@medusajs/cli/cli.js";

export const setUp = [
  [cli, "telemetry", "--disable"],
  [cli, "db:migrate"],
  [cli, "exec", "./seed.js"],
];
/** @param {number} port */
export const serve = (port) => [cli, "start", "--host=127.0.0.1", `--port=${port}`];
// Its test provider authorises the payment. Capturing it would be one more call, which Medusa is spared.
export const countPaidOrders = `SELECT count(*) FROM "order" JOIN order_payment_collection ON order_id = "order".id`;

/** @type {(post: Function, shop: Record<string, string>, products: string[], email: string) => Promise<void>} */
export async function buy(post, shop, products, email) {
  const store = (path, body) => post(`/store/${path}?fields=id`, body, { "X-Publishable-Api-Key": shop.apiKey });
  const { cart } = await store("carts", {
    email,
    region_id: shop.region,
    shipping_address: { address_1: "1 Example Street", city: "New York", postal_code: "10001", country_code: "us" },
    items: products.map((variant_id) => ({ variant_id, quantity: 1 })),
  });
  await store(`carts/${cart.id}/shipping-methods`, { option_id: shop.shipping });
  const collection = (await store("payment-collections", { cart_id: cart.id })).payment_collection;
  await store(`payment-collections/${collection.id}/payment-sessions`, { provider_id: "pp_system_default" });
  const completed = await store(`carts/${cart.id}/complete`, {});
  if (!completed.order) throw new Error(JSON.stringify(completed.error));
}
