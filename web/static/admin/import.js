// Sends the import form without leaving the page, so that the file that was
// previewed is still chosen when the merchant confirms it.

const form = /** @type {HTMLFormElement} */ (document.getElementById("import"));
const sheet = /** @type {HTMLInputElement} */ (document.getElementById("sheet"));
const result = /** @type {HTMLElement} */ (document.getElementById("result"));
const maxBytes = Number(form.dataset.maxBytes);

// A preview must not stand beside another file than its own.
sheet.addEventListener("change", () => result.replaceChildren());

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (sheet.disabled) return;
  if ((sheet.files?.[0]?.size ?? 0) > maxBytes) {
    complain(`The file is larger than ${maxBytes / 2 ** 20} MiB. Split it, and import the parts.`);
    return;
  }
  const body = new FormData(form);
  sheet.disabled = true;
  event.submitter?.setAttribute("aria-busy", "true");
  try {
    const reply = await fetch(event.submitter?.getAttribute("formaction") ?? form.action, { method: "POST", body });
    show(new DOMParser().parseFromString(await reply.text(), "text/html"));
  } catch {
    complain(
      "No answer came. If you have saved the file since you chose it, choose it again. Importing twice is safe.",
    );
  }
  sheet.disabled = false;
  event.submitter?.removeAttribute("aria-busy");
  result.focus();
});

/** @param {Document} answer */
function show(answer) {
  const report = answer.getElementById("result");
  const token = answer.querySelector("#import [name=token]");
  if (!report || !token) {
    complain(answer.querySelector("#problem, main p")?.textContent ?? "The shop could not answer. Reload the page.");
    return;
  }
  form.querySelector("[name=token]")?.replaceWith(token);
  result.replaceChildren(...report.children);
}

/** @param {string} text */
function complain(text) {
  result.replaceChildren(
    Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: text }),
  );
}
