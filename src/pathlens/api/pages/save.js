// Saves pictures as SVG and tables as CSV.

import { html } from "./dom.js";

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function asSvg(picture) {
  for (const link of picture.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  // The serializer passes on the control characters that XML forbids.
  return new XMLSerializer().serializeToString(picture).replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ");
}

// A spreadsheet runs text that starts like a formula; behind an apostrophe it stays text. The mark makes it read UTF-8.
const cell = (value) => (typeof value === "string" ? value.replace(/^[=+\-@\t\r]/, "'$&") : value);
const asCsv = (rows) => `\ufeff${d3.csvFormatRows(rows.map((row) => row.map(cell)))}\n`;

export const svgButton = (name, draw) =>
  html("button", { title: "Save the picture", onclick: () => save(`${name}.svg`, "image/svg+xml", asSvg(draw())) }, "SVG");

// `rows` gives the header, then the rows.
export const csvButton = (name, rows) =>
  html("button", { title: "Save the numbers", onclick: () => save(`${name}.csv`, "text/csv", asCsv(rows())) }, "CSV");
