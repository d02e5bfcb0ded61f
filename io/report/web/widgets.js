"use strict";
/* What every page uses. Users' text only ever becomes a text node or an attribute's value. */
/* exported data, element, number, plural, labelled, choice, checkbox, searchBox, matching */

const data = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== false));
  return node;
}

function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function number(value, decimals = 0) {
  if (value === null || value === undefined) return "–";
  if (typeof value === "string") return value.replace("inf", "∞");
  const isExtreme = Math.abs(value) < 10 ** -decimals || Math.abs(value) >= 1e4;
  if (decimals && value && isExtreme) return value.toExponential(1).replace("+", "");
  const digits = decimals && Math.abs(value) >= 100 ? 1 : decimals;
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

function plural(count, word) {
  return `${number(count)} ${word}${count === 1 ? "" : "s"}`;
}

function labelled(...parts) {
  return element("label", {}, ...parts);
}

/* A browser must not restore these controls by itself, since the address holds their values. */
function choice(id, names, onChange) {
  const options = names.map((name, index) => element("option", { value: index }, name));
  return element("select", { id, autocomplete: "off", onchange: ({ target }) => onChange(Number(target.value)) }, options);
}

function checkbox(id, onChange) {
  return element("input", { id, type: "checkbox", autocomplete: "off", onchange: ({ target }) => onChange(Number(target.checked)) });
}

function searchBox(onChange) {
  const oninput = ({ target }) => onChange(target.value);
  return element("input", { id: "filter", type: "search", placeholder: "Filter", "aria-label": "Filter", autocomplete: "off", oninput });
}

/* The items whose text has every word of the filter. Cart.java:54 means line 54 if there is one, and not also 546. */
function matching(items, filter, textOf) {
  let found = items;
  for (const word of filter.toLowerCase().split(/\s+/).filter(Boolean)) {
    const having = (part) => found.filter((item) => `${textOf(item)} `.toLowerCase().includes(part));
    const exact = /[:#]\d+$/.test(word) ? having(`${word} `) : [];
    found = exact.length ? exact : having(word);
  }
  return found;
}
