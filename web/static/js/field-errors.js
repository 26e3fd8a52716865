// Errors beside their fields. A field's name is its path in the API.

import { el } from "./dom.js";

/**
 * Marks a control as wrong until it is edited.
 * @param {HTMLElement} control
 * @param {string} text
 */
export function markField(control, text) {
  unmark(control);
  const id = `${control.id}-error`;
  control.closest(".field")?.append(el("p", { id, class: "field-error" }, text));
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", id);
  control.addEventListener("input", () => unmark(control), { once: true });
}

/** @param {Element} control */
function unmark(control) {
  document.getElementById(`${control.id}-error`)?.remove();
  control.removeAttribute("aria-invalid");
  control.removeAttribute("aria-describedby");
}

/** @param {HTMLFormElement} form */
export function clearFields(form) {
  form.querySelectorAll("[aria-invalid]").forEach(unmark);
}

/**
 * Shows the API's errors, and moves to the first. It reports whether every one found its field.
 * @param {HTMLFormElement} form
 * @param {{field: string, message: string}[]} errors
 */
export function showFieldErrors(form, errors) {
  const placed = errors.filter(({ field, message }) => {
    const control = form.elements.namedItem(field);
    if (!(control instanceof HTMLElement) || control.matches("[type=radio]")) return false;
    const label = form.querySelector(`label[for="${control.id}"]`);
    const subject = control.dataset.subject ?? label?.textContent?.replace(" (optional)", "");
    markField(control, `${subject} ${message}.`);
    return true;
  });
  const first = /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid]"));
  first?.focus({ preventScroll: true });
  first?.scrollIntoView({ block: "center" });
  return placed.length > 0 && placed.length === errors.length;
}
