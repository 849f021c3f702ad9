// Tables that explain their columns and save as CSV. A column has a `title` and a `value`, and may have a `show`
// for the page, a `meaning`, and be `numeric`.

import { nodeView } from "./address.js";
import { html } from "./dom.js";
import { csvButton } from "./save.js";
import { MEANINGS, change, fixed, foldName, marked, number, signed } from "./words.js";

export const asRows = (columns, rows) => [columns.map(({ title }) => title), ...rows.map((row) => columns.map(({ value }) => value(row)))];

export const text = (title, value, meaning) => ({ title, value, meaning });
export const numeric = (title, value, write, meaning) => ({ title, value, meaning, numeric: true, show: (row) => write(value(row)) });

export function table(run, title, rows, offered, { shown = 15, note } = {}) {
  const columns = offered.filter((column) => column && rows.some((row) => (column.value(row) ?? "") !== ""));
  const visible = columns.filter((column) => !column.savedOnly), kind = (column) => ({ class: column.numeric && "number" });
  const line = (row) => html("tr", {}, visible.map((column) => html("td", { ...kind(column), "data-title": column.title }, (column.show ?? column.value)(row))));
  const body = html("tbody", {}, rows.slice(0, shown).map(line));
  const cut = html("span", {}, rows.length > shown && `The first ${shown} of ${rows.length} rows. `);
  const showAll = (event) => {
    for (const row of rows.slice(shown)) body.append(line(row));
    event.target.remove();
    cut.remove();
  };
  const meanings = visible.filter(({ meaning }) => meaning).map(({ title, meaning }) => [html("b", {}, title), `: ${meaning[0].toLowerCase()}${meaning.slice(1)} `]);
  return html("section", { class: "table" },
    html("div", { class: "scroll" }, html("table", {}, html("caption", {}, title),
      html("thead", {}, html("tr", {}, visible.map((column) => html("th", kind(column), column.title)))), body)),
    html("footer", {}, html("span", { class: "aside" }, cut, note && `${note} `, meanings),
      rows.length > shown && html("button", { onclick: showAll }, `Show all ${rows.length}`),
      csvButton(`${run.name} - ${title}`, () => asRows(columns, rows))));
}

export const ID = { title: "Id", value: (node) => node.id, savedOnly: true };
export const CHANGE = { title: "Change", value: change, show: marked };
export const Q = numeric("q", (node) => node.q, number, MEANINGS.q);
export const IMPORTANCE = numeric("Importance", (node) => node.importance, number, MEANINGS.importance);

// A slope on survival has no unit that a reader knows, so the hazard ratio stands for it.
export const size = (run) => (run.kind === "time"
  ? numeric("Hazard ratio", (node) => node.hazardRatio, fixed, "Of the half with the higher level. Above 1 means shorter survival.")
  : numeric(foldName(run), (node) => node.foldChange, signed));

export const nameOf = (title, changes = () => ({})) =>
  ({ title, value: (node) => node.name, show: (node) => html("a", { href: nodeView(node.id, changes(node)) }, node.name) });
