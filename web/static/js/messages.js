// The messages that a shopper has written about an order.

import { Problem, refused, request, send } from "./api.js";
import { byId, el, fill, messageOf } from "./dom.js";
import { clearFields, markField, showFieldErrors } from "./field-errors.js";
import { moment } from "./format.js";
import { onSubmitOnce } from "./submit-once.js";

const form = byId("message", HTMLFormElement);
const text = byId("text", HTMLTextAreaElement);

/** @param {string} path */
async function show(path) {
  /** @type {{text: string, created_at: string}[]} */
  const messages = (await request("GET", `${path}?limit=100`)).data;
  messages.sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  const rows = messages.map((message) =>
    el(
      "li",
      { class: "message" },
      el("p", { class: "typed" }, message.text),
      el("p", { class: "small muted" }, moment(message.created_at)),
    ),
  );
  fill(byId("messages"), ...rows);
  byId("messages").hidden = rows.length === 0;
}

/** @param {string} path */
async function post(path) {
  clearFields(form);
  try {
    // Sent once only: a message has no key, and the server's repeat window lasts just seconds.
    await send("POST", path, { body: { text: text.value } });
  } catch (error) {
    if (error instanceof Problem && showFieldErrors(form, error.errors)) return;
    if (!refused(error, "repeat_submit")) return markField(text, messageOf(error));
  }
  form.reset();
  await show(path);
}

/** @param {string} orderPath */
export function startMessages(orderPath) {
  onSubmitOnce(form, () => post(`${orderPath}/messages`));
  return show(`${orderPath}/messages`);
}
