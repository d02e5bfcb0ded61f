"use strict";
/* The titled parts of a study's page. */
/* global element, fill, withCaption */
/* exported section, plotSection */

function section(title, note, content, control = false) {
  return element("section", { class: "wide" }, element("div", {}, element("h2", {}, title), control),
    element("p", { class: "faint" }, note), content);
}

/* Away from the page, a plot must say by itself what it shows. */
function savePlot(plot, title, caption) {
  const copy = withCaption(plot, caption);
  copy.setAttribute("style", "color: #1c2128; background: #fff");
  const file = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  element("a", { href: URL.createObjectURL(file), download: `${title.toLowerCase().replace(/\W+/g, "-")}.svg` }).click();
}

function plotSection(title, note, settings, plot) {
  const onclick = () => savePlot(plot, title, `${title}. ${note} ${settings}`);
  fill(plot, { role: "img", "aria-label": `${title}. ${note}` }, []);
  const node = section(title, note, element("div", { class: "plot" }, plot), element("button", { onclick }, "Save SVG"));
  node.classList.toggle("wide", plot.width.baseVal.value > 760);
  return node;
}
