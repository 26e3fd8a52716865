// The lines and totals of a cart or an order.

/** @import {Line, Purchase} from "./types.js" */
import { byId, el, fill } from "./dom.js";
import { money } from "./format.js";

/** @param {Line} line */
export function picture(line) {
  return el("img", { class: "picture", alt: "", src: line.image_url || "/static/img/no-picture.svg" });
}

/** @param {Purchase} purchase */
export function showLines({ items }) {
  const pictured = items.some((line) => line.image_url);
  const rows = items.map((line) =>
    el(
      "li",
      { class: "line" },
      pictured && picture(line),
      el(
        "div",
        {},
        el("p", { class: "line-name" }, line.name),
        el("p", { class: "small muted" }, `${line.quantity} × ${money(line.unit_price)}`),
      ),
      el("span", { class: "amount" }, money(line.quantity * line.unit_price)),
    ),
  );
  byId("lines").classList.toggle("unpictured", !pictured);
  fill(byId("lines"), ...rows);
}

/** @param {Purchase & {refunded?: number}} purchase */
export function showTotals(purchase) {
  const { subtotal, discount, shipping, tax, total, refunded = 0 } = purchase;
  const addressed = Boolean(purchase.shipping_method);
  const shippingText = shipping > 0 ? money(shipping) : "Free";
  fill(
    byId("totals"),
    row("Subtotal", money(subtotal)),
    discount > 0 && row(`Discount (${purchase.coupon_code})`, `−${money(discount)}`),
    addressed ? row("Shipping", shippingText) : row("Shipping", "Depends on your address", "muted"),
    tax > 0 && !purchase.prices_include_tax && row("Tax", money(tax)),
    row(addressed ? "Total" : "Total so far", money(total), "grand"),
    tax > 0 && purchase.prices_include_tax && row("Including tax of", money(tax), "muted"),
    refunded > 0 && row("Refunded", `−${money(refunded)}`),
  );
}

/**
 * @param {string} label
 * @param {string} value
 */
function row(label, value, style = "") {
  return el("div", { class: style }, el("dt", {}, label), el("dd", { class: "amount" }, value));
}
