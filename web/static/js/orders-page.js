/** @import {Order} from "./types.js" */
import { readOwn } from "./api.js";
import { units } from "./cart.js";
import { attempt, byId, el } from "./dom.js";
import { counted, moment, money } from "./format.js";
import { describe } from "./order-status.js";

const older = byId("older", HTMLButtonElement);
const query = new URLSearchParams({ limit: "20" });

/** @param {Order} order */
function row(order) {
  const { label, tone } = describe(order);
  const link = el(
    "a",
    { class: "order-link card", href: `/orders/${order.id}` },
    el(
      "span",
      { class: "row" },
      el("strong", {}, `Order ${order.number}`),
      el("span", { class: `badge ${tone}` }, label),
    ),
    el("strong", { class: "amount" }, money(order.total)),
    el("span", { class: "small muted" }, moment(order.created_at)),
    el("span", { class: "small muted amount" }, counted(units(order), "item")),
  );
  return el("li", {}, link);
}

async function showMore() {
  older.disabled = true;
  try {
    const page = await readOwn(`/v1/orders?${query}`);
    byId("orders").append(...(page?.data ?? []).map(row));
    byId("empty").hidden = byId("orders").hasChildNodes();
    older.hidden = !page?.next_cursor;
    query.set("cursor", page?.next_cursor);
  } finally {
    older.disabled = false;
  }
}

older.addEventListener("click", () => attempt(showMore));
attempt(showMore);
