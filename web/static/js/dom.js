// Building pages out of nodes. Nothing here parses HTML, so what anyone typed stays text.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, leaving out the absent ones.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * An element that the page's template is known to have.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`The page lacks #${id}.`);
  return /** @type {T} */ (element);
}

/**
 * @param {Record<string, string>} attributes
 * @param {string} label
 * @param {() => unknown} onClick
 */
export function button(attributes, label, onClick) {
  const element = el("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * @param {"good" | "warn" | "bad" | "info"} tone
 * @param {string} title
 * @param {...Child} details
 */
export function notice(tone, title, ...details) {
  const rows = details.map((detail) => (detail && typeof detail === "string" ? el("p", {}, detail) : detail));
  return el("div", { class: `notice ${tone}` }, el("strong", {}, title), ...rows);
}

/**
 * Shows content in place, and takes the shopper there.
 * @param {HTMLElement} place
 * @param {Node} content
 */
export function announce(place, content) {
  fill(place, content);
  place.focus({ preventScroll: true });
  place.scrollIntoView({ block: "nearest" });
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Runs work, and reports its failure at the top of the page.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    announce(byId("notice"), notice("bad", messageOf(error)));
  }
}

// By now a spinner alone starts to look like a hang, and invites a reload.
const SLOW_MS = 1500;

/**
 * Waits for work, and calls reassure if that is slow.
 * @template T
 * @param {Promise<T>} work
 * @param {() => void} reassure
 */
export function patiently(work, reassure) {
  const timer = setTimeout(reassure, SLOW_MS);
  return work.finally(() => clearTimeout(timer));
}

/**
 * Goes to another page. It never settles, so a busy button stays busy until the page is gone.
 * @param {string} url
 * @param {"assign" | "replace"} [how]
 * @returns {Promise<never>}
 */
export function leave(url, how = "assign") {
  location[how](url);
  return new Promise(() => {});
}
