// Makes elements. Names only ever become text nodes and attribute values.

import { changed, go } from "./address.js";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const aside = (...children) => html("p", { class: "aside" }, children);

// A choice among [value, words] that sets one entry of the address.
export function choice(label, entry, options, chosen) {
  const listed = options.map(([value, words]) => html("option", { value, selected: String(value) === String(chosen) }, words));
  return html("label", {}, `${label} `, html("select", { id: entry, onchange: (event) => go(changed({ [entry]: event.target.value })) }, listed));
}

export const controls = (...children) => html("div", { class: "controls" }, children);

// [name, value, what it means] for each fact; those with no value are left out.
export const facts = (rows) => html("dl", {}, rows.filter(([, value]) => value).map(([name, value, meaning]) =>
  html("div", {}, html("dt", {}, name), html("dd", {}, html("b", {}, value), html("small", {}, meaning)))));
