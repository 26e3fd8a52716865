// Shows that a form is on its way, and spares the server the second click. The
// submit token is what guarantees once: every page works without this script.

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== "post" || event.defaultPrevented) return;
  event.submitter?.setAttribute("aria-busy", "true");
});

// After a quick answer, the second half of a double click would land on the next page.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target instanceof Element && event.target.closest("[type=submit]")) {
      event.preventDefault();
    }
  },
  { capture: true },
);

window.addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("[aria-busy]")) button.removeAttribute("aria-busy");
});
