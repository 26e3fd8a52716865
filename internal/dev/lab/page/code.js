// Go source, coloured just enough to find the comments and the SQL in it.

import { el } from "/static/js/dom.js";

/** @typedef {{file: string, line: number, name: string, code: string}} Quote */

const tokens =
  /(\/\/.*|`[^`]*`|"(?:\\.|[^"\\])*"|\b(?:func|return|if|else|for|range|switch|case|default|defer|var|go)\b)/;

/** @type {Record<string, string>} */
const classByStart = { "/": "comment", "`": "query", '"': "string" };

/** @param {string} code */
function coloured(code) {
  // Splitting on a group leaves the tokens at the odd places.
  return code
    .split(tokens)
    .map((piece, i) => (i % 2 ? el("span", { class: classByStart[piece[0]] ?? "keyword" }, piece) : piece));
}

/**
 * @param {"good" | "bad" | "info"} tone
 * @param {string} heading
 * @param {Quote[]} list
 * @param {boolean} open
 */
export function quotes(tone, heading, list, open) {
  const figures = list.map(({ file, line, code }) =>
    el(
      "figure",
      {},
      el("figcaption", {}, `${file}:${line}`),
      el("pre", { tabindex: 0 }, el("code", {}, ...coloured(code))),
    ),
  );
  const section = el("details", { class: `quotes ${tone}` }, el("summary", {}, heading), ...figures);
  section.open = open;
  return section;
}
