// The parts of the API's resources that the pages read. /openapi.yaml has the rest.

/**
 * @typedef {object} Line
 * @property {string} sku
 * @property {string} name
 * @property {number} quantity
 * @property {number} unit_price
 * @property {string} [image_url]
 * @property {boolean} [active] in a cart; false once it is no longer on sale
 * @property {number | null} [available] in a cart; null where stock is not tracked
 *
 * @typedef {object} Address
 * @property {string} name
 * @property {string} line1
 * @property {string} [line2]
 * @property {string} city
 * @property {string} [region]
 * @property {string} [postal_code]
 * @property {string} country
 * @property {string} [phone]
 *
 * @typedef {object} Purchase what a cart and an order have in common
 * @property {string} id
 * @property {Line[]} items
 * @property {string | null} email
 * @property {Address | null} shipping_address
 * @property {string | null} shipping_method
 * @property {string | null} coupon_code
 * @property {boolean} prices_include_tax
 * @property {number} subtotal
 * @property {number} discount
 * @property {number} shipping
 * @property {number} tax
 * @property {number} total
 *
 * @typedef {Purchase & {status: "ACTIVE" | "CHECKED_OUT", order_id: string | null}} Cart
 *
 * @typedef {object} Progress
 * @property {string} number
 * @property {string} cart_id
 * @property {string} status
 * @property {number} refunded
 * @property {string} created_at
 * @property {string} expires_at
 * @property {Payment[]} payments
 * @property {{amount: number, to: string, status: string}[]} refunds
 * @property {{status: string, carrier: string | null, tracking_number: string | null}[]} shipments
 *
 * @typedef {Purchase & Progress} Order
 *
 * @typedef {object} Payment
 * @property {string} id
 * @property {string} method
 * @property {string} status
 * @property {string | null} failure_code
 * @property {string | null} redirect_url
 *
 * @typedef {object} ShippingMethod
 * @property {string} code
 * @property {string} name
 * @property {number} price
 * @property {number | null} free_from
 * @property {string[] | null} countries none means everywhere
 */

export {};
