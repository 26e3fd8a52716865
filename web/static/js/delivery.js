// The checkout's contact, address and shipping fields.

/** @import {Cart, ShippingMethod} from "./types.js" */
import { byId, el, fill, notice } from "./dom.js";
import { countryName, money } from "./format.js";
import { regions } from "./regions.js";

const DRAFT = "oncecart.delivery";
const ADDRESS = ["country", "name", "line1", "line2", "city", "region", "postal_code", "phone"];

const form = byId("checkout", HTMLFormElement);
const country = byId("country", HTMLSelectElement);

/** @typedef {{email: string, shipping_address: Record<string, string>, shipping_method: string}} Delivery */

/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** @returns {Delivery} what the fields hold, as the API takes it */
export function readDelivery() {
  const values = new FormData(form);
  const value = (/** @type {string} */ name) => String(values.get(name) ?? "");
  return {
    email: value("email"),
    shipping_address: Object.fromEntries(ADDRESS.map((part) => [part, value(`shipping_address.${part}`)])),
    shipping_method: value("shipping_method"),
  };
}

/** @param {{email?: string | null, shipping_address?: Partial<Record<string, string>> | null}} delivery */
export function writeDelivery({ email, shipping_address: address }) {
  control("email").value = email ?? "";
  country.value = address?.country ?? country.value;
  fitToCountry();
  for (const part of ADDRESS.slice(1)) control(`shipping_address.${part}`).value = address?.[part] ?? "";
}

/**
 * Fills the fields with what was last typed in this tab, or else what the cart has,
 * and calls onEdit after every edit.
 * @param {Cart} cart
 * @param {ShippingMethod[]} methods
 * @param {() => void} onEdit
 */
export function startDelivery(cart, methods, onEdit) {
  if (methods.every((method) => method.countries?.length)) {
    for (const option of [...country.options]) {
      if (methods.length > 0 && !methods.some((method) => serves(method, option.value))) option.remove();
    }
  }
  const home = new Intl.Locale(navigator.language).maximize().region;
  if ([...country.options].some((option) => option.value === home)) country.value = home ?? "";

  const known = JSON.parse(sessionStorage.getItem(DRAFT) ?? "null") ?? cart;
  writeDelivery(known);
  showShippingMethods(cart, methods, known.shipping_method);

  byId("delivery").addEventListener("input", (event) => {
    if (event.target === country) fitToCountry();
    sessionStorage.setItem(DRAFT, JSON.stringify(readDelivery()));
    onEdit();
  });
}

function fitToCountry() {
  const postalCode = byId("postal-code", HTMLInputElement);
  postalCode.required = country.selectedOptions[0]?.hasAttribute("data-postal-code") ?? false;
  postalCode.inputMode = country.value === "US" ? "numeric" : "text";
  const postalLabel = country.value === "US" ? "ZIP code" : "Postal code";
  relabel("postal-code", postalCode.required ? postalLabel : `${postalLabel} (optional)`);

  const listed = regions[country.value];
  const attributes = { id: "region", name: "shipping_address.region", autocomplete: "shipping address-level1" };
  const options = Object.entries(listed?.names ?? {}).map(([value, name]) => el("option", { value }, name));
  const region = listed
    ? el("select", { ...attributes, required: "" }, el("option", { value: "" }, "Choose…"), ...options)
    : el("input", attributes);
  byId("region").replaceWith(region);
  document.getElementById("region-error")?.remove();
  relabel("region", listed?.label ?? "Region (optional)");
}

/**
 * @param {string} id
 * @param {string} text
 */
function relabel(id, text) {
  form.querySelector(`label[for="${id}"]`)?.replaceChildren(text);
}

/** The required fields that are empty, worded as the API would. */
export function emptyFields() {
  const required = /** @type {HTMLInputElement[]} */ ([...byId("delivery").querySelectorAll("[required]")]);
  return required.filter(({ value }) => !value.trim()).map(({ name }) => ({ field: name, message: "is required" }));
}

/**
 * @param {ShippingMethod} method
 * @param {string} code
 */
const serves = (method, code) => !method.countries?.length || method.countries.includes(code);

/**
 * Offers the methods that serve the chosen country, at what they cost for this cart.
 * @param {Cart} cart
 * @param {ShippingMethod[]} methods
 */
export function showShippingMethods(cart, methods, chosen = readDelivery().shipping_method) {
  const place = byId("shipping-methods");
  const goods = cart.subtotal - cart.discount;
  // Drawing the same choices again would take the keyboard's focus from them.
  if (place.dataset.drawnFor === `${country.value} ${goods}`) return;
  place.dataset.drawnFor = `${country.value} ${goods}`;

  const offered = methods.filter((method) => serves(method, country.value));
  const selected = offered.find((method) => method.code === chosen) ?? offered[0];
  const choices = offered.map((method) => {
    const radio = el("input", { type: "radio", name: "shipping_method", value: method.code });
    radio.checked = method === selected;
    const free = method.price === 0 || goods >= (method.free_from ?? Number.POSITIVE_INFINITY);
    const offer = !free && method.free_from !== null && el("small", {}, `Free from ${money(method.free_from)}`);
    const price = el("strong", { class: "amount" }, free ? "Free" : money(method.price));
    return el("label", { class: "choice" }, radio, el("span", {}, method.name, offer), price);
  });
  fill(place, ...choices, !selected && notice("warn", `We do not ship to ${countryName(country.value)} yet.`));
}
