// The lab's page: the list, one experiment, and what came of running it.

import { attempt, byId, el, fill } from "/static/js/dom.js";
import { quotes } from "./code.js";
import { timeline } from "./timeline.js";

/**
 * @typedef {{name: string, title: string, topic: string}} Entry
 * @typedef {import("./code.js").Quote} Quote
 * @typedef {Entry & {scene: string, lesson: string, code: Record<"naive" | "real" | "story", Quote[]>}} Experiment
 * @typedef {{name: string, columns: string[], rows: string[][] | null}} Table
 * @typedef {import("./timeline.js").Step} Step
 * @typedef {{held: boolean, summary: string, actors: string[], steps: Step[], tables: Table[]}} Side
 */

const runButton = byId("run", HTMLButtonElement);
const picker = byId("picker", HTMLSelectElement);

/** @type {Entry[]} */
let entries = [];

/** The experiment that the address names. An answer about any other has come too late. */
const chosen = () => entries.find((entry) => `#${entry.name}` === location.hash) ?? entries[0];

/**
 * @param {string} path
 * @param {string} [method]
 */
async function ask(path, method = "GET") {
  const reply = await fetch(`/lab/experiments${path}`, { method }).catch(() => {
    throw new Error("The demo does not answer. Is it still running?");
  });
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.detail);
  return body;
}

function showList() {
  for (const topic of new Set(entries.map((entry) => entry.topic))) {
    const group = entries.filter((entry) => entry.topic === topic);
    const links = group.map(({ name, title }) => el("li", {}, el("a", { href: `#${name}` }, title)));
    const options = group.map(({ name, title }) => el("option", { value: name }, title));
    byId("list").append(el("p", { class: "eyebrow" }, topic), el("ul", { class: "plain" }, ...links));
    picker.append(el("optgroup", { label: topic }, ...options));
  }
}

async function showExperiment() {
  const entry = chosen();
  /** @type {Experiment} */
  const { title, topic, scene, lesson, code } = await ask(`/${entry.name}`);
  if (entry !== chosen()) return;

  const position = entries.indexOf(entry);
  const next = entries[(position + 1) % entries.length];
  document.title = `${title} · The Oncecart lab`;
  picker.value = entry.name;
  for (const link of byId("list").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#${entry.name}` ? "page" : null;
  }
  fill(byId("notice"));
  fill(byId("place"), `${topic} · ${position + 1} of ${entries.length}`);
  fill(byId("title"), title);
  fill(byId("scene"), scene);
  fill(byId("lesson"), lesson);
  fill(byId("next"), `Next: ${next.title}`);
  byId("next", HTMLAnchorElement).hash = next.name;
  fill(
    byId("quotes"),
    quotes("bad", "The naive code", code.naive, true),
    quotes("good", "The shop's own code", code.real, true),
    quotes("info", "The story that both sides are put through", code.story, false),
  );
  byId("intro").hidden = byId("code").hidden = false;
  byId("outcome").hidden = true;
}

async function run() {
  if (runButton.ariaBusy) return;
  const entry = chosen();
  runButton.ariaBusy = "true";
  fill(byId("notice"));
  try {
    const result = await ask(`/${entry.name}/run`, "POST");
    if (entry !== chosen()) return;
    byId("outcome").hidden = false;
    fill(byId("verdicts"), verdict("Naive code", result.naive), verdict("Oncecart", result.real));
    fill(byId("timelines"), timeline("Naive code", result.naive), timeline("Oncecart", result.real));
    fill(byId("rows"), rows("What the naive code left", result.naive), rows("What Oncecart left", result.real));
  } finally {
    runButton.ariaBusy = null;
  }
}

/**
 * @param {string} who
 * @param {Side} side
 */
function verdict(who, { held, summary }) {
  return el(
    "div",
    { class: `verdict ${held ? "good" : "bad"}` },
    el("span", { class: "mark", "aria-hidden": "true" }, held ? "✓" : "✕"),
    el("strong", {}, `${who} ${held ? "held" : "broke"}`),
    el("p", {}, summary),
  );
}

/**
 * @param {string} heading
 * @param {Side} side
 */
function rows(heading, side) {
  return el("section", { class: "card stack" }, el("h2", {}, heading), ...side.tables.map(table));
}

/** @param {Table} table */
function table({ name, columns, rows }) {
  const body = (rows ?? []).map((row) => el("tr", {}, ...row.map((cell) => el("td", {}, cell))));
  if (body.length === 0) body.push(el("tr", {}, el("td", { colspan: columns.length, class: "muted" }, "no rows")));
  return el(
    "table",
    {},
    el("caption", {}, name),
    el("thead", {}, el("tr", {}, ...columns.map((column) => el("th", { scope: "col" }, column)))),
    el("tbody", {}, ...body),
  );
}

runButton.addEventListener("click", () => attempt(run));
picker.addEventListener("change", () => location.assign(`#${picker.value}`));
addEventListener("hashchange", () =>
  attempt(async () => {
    await showExperiment();
    scrollTo(0, 0);
    if (document.activeElement !== picker) byId("title").focus({ preventScroll: true });
  }),
);

attempt(async () => {
  entries = (await ask("")).data;
  showList();
  await showExperiment();
});
