export const setUp = [["server.js", "seed"]];
export const serve = () => ["server.js"];
export const countPaidOrders = `SELECT count(*) FROM "order" WHERE state = 'PaymentSettled'`;

// Mutations run in sequence, so Vendure gets to do a whole purchase in one request.
const query = `
  mutation Buy($items: [AddItemInput!]!, $guest: CreateCustomerInput!, $address: CreateAddressInput!, $shipping: ID!) {
    addItemsToOrder(inputs: $items) { __typename }
    setCustomerForOrder(input: $guest) { __typename }
    setOrderShippingAddress(input: $address) { __typename }
    setOrderShippingMethod(shippingMethodId: [$shipping]) { __typename }
    transitionOrderToState(state: "ArrangingPayment") { __typename }
    addPaymentToOrder(input: { method: "test", metadata: {} }) { __typename }
  }`;

/** @type {(post: Function, shop: {shipping: string}, products: string[], email: string) => Promise<void>} */
export async function buy(post, shop, products, email) {
  const variables = {
    items: products.map((productVariantId) => ({ productVariantId, quantity: 1 })),
    guest: { emailAddress: email, firstName: "Test", lastName: "Shopper" },
    address: { streetLine1: "1 Example Street", city: "New York", postalCode: "10001", countryCode: "US" },
    shipping: shop.shipping,
  };
  const reply = await post("/shop-api", { query, variables });
  if (reply.data?.addPaymentToOrder?.__typename !== "Order") throw new Error(JSON.stringify(reply));
}
