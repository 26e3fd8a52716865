// One side's time line: a lane for each actor, a row for each step, and a cursor to step through it.

import { button, el, fill } from "/static/js/dom.js";

/** @typedef {Record<"actor" | "kind" | "text" | "result" | "detail", string> & Record<"failed" | "guard", boolean>} Step */

/**
 * What an actor's line looks like from a step of each kind onwards. After any other it is at work.
 * @type {Record<string, string>}
 */
const stateAfter = { pause: "paused", wait: "waiting", reply: "idle", crash: "idle" };

/**
 * @param {string} who
 * @param {{actors: string[], steps: Step[]}} side
 */
export function timeline(who, { actors, steps }) {
  const rows = drawRows(actors, steps);
  const position = el("span", { class: "muted small position" });
  const spoken = el("span", { class: "visually-hidden", "aria-live": "polite" });
  let cursor = -1; // none: every step is shown

  /** @param {number} to */
  function moveTo(to) {
    cursor = to;
    rows.forEach((row, i) => {
      row.ariaCurrent = i === cursor ? "step" : null;
      row.classList.toggle("to-come", cursor >= 0 && i > cursor);
    });
    fill(position, cursor < 0 ? `${steps.length} steps` : `${cursor + 1} of ${steps.length}`);
    fill(spoken, cursor >= 0 && `${steps[cursor].actor} ${steps[cursor].text} ${steps[cursor].result}`);
    rows[cursor]?.scrollIntoView({ block: "nearest" });
  }
  const last = steps.length - 1;
  const back = () => moveTo(cursor < 0 ? last : Math.max(cursor - 1, 0));
  const forward = () => moveTo(Math.min(cursor + 1, last));
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: back,
    ArrowRight: forward,
    Home: () => moveTo(0),
    End: () => moveTo(last),
    Escape: () => moveTo(-1),
  };

  const small = { class: "button secondary small" };
  const panel = el(
    "section",
    { class: "timeline", tabindex: -1, "aria-label": `Time line of ${who}` },
    el(
      "div",
      { class: "top" },
      el(
        "div",
        { class: "controls" },
        el("h2", {}, who),
        position,
        button({ ...small, "aria-label": "Step back", "aria-keyshortcuts": "ArrowLeft" }, "←", back),
        button({ ...small, "aria-keyshortcuts": "ArrowRight" }, "Step →", forward),
      ),
      el("div", { class: "lanes", "aria-hidden": "true" }, ...actors.map((name) => el("span", {}, name))),
    ),
    el("ol", { class: "plain" }, ...rows),
    el("p", { class: "muted hint" }, "Pick a step to see all of it. The ← and → keys step, and Esc shows them all."),
    spoken,
  );
  panel.style.setProperty("--lanes", String(actors.length));
  panel.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  rows.forEach((row, i) => {
    row.querySelector(".step")?.addEventListener("click", () => moveTo(i === cursor ? -1 : i));
  });
  moveTo(-1);
  return panel;
}

/**
 * @param {string[]} actors
 * @param {Step[]} steps
 */
function drawRows(actors, steps) {
  const states = actors.map(() => "idle");
  return steps.map((step, i) => {
    const lane = actors.indexOf(step.actor);
    const goesOn = steps.slice(i + 1).some((later) => later.actor === step.actor);
    if (lane >= 0) states[lane] = goesOn ? (stateAfter[step.kind] ?? "working") : "idle";

    const row = el(
      "li",
      {},
      el("div", { class: "lanes lines" }, ...states.map((state) => el("span", { class: state }))),
      el(
        "div",
        { class: `step ${step.kind} ${step.failed ? "failed" : ""} ${step.guard ? "guard" : ""}` },
        lane >= 0 && el("span", { class: "visually-hidden" }, `${step.actor}: `),
        el("span", { class: "text" }, ...breakable(step.text)),
        step.result && el("span", { class: "result" }, ...breakable(step.result)),
        step.guard && el("span", { class: "tag" }, "guard"),
      ),
      step.detail !== step.text && step.detail && el("pre", { class: "detail" }, step.detail),
    );
    row.style.setProperty("--lane", String(Math.max(lane, 0)));
    return row;
  });
}

/**
 * Lets a name such as idempotency_keys break at its underscore, in a narrow lane.
 * @param {string} text
 */
function breakable(text) {
  return text.split(/(?<=_)/).flatMap((part) => [part, el("wbr", {})]);
}
