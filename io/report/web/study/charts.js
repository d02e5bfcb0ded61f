"use strict";
/* SVG plots. They carry their own styling, so that a saved one looks the same. Series differ in
 * dashes or labels as well as in colour. */
/* global fill, number */
/* exported curvePlot, boxPlot, barPlot, pairPlot, contestMap, withCaption */

/* After Okabe and Ito, for colour-blind readers. */
const COLOURS = ["#2b8cd1", "#d55e00", "#009e73", "#cc79a7", "#c99000", "#7f7f7f"];
const DASHES = ["", "7 3", "2 3", "10 3 2 3", "4 4", "1 5"];
const WIDTH = 580, LINE = 18;
const LETTER = 7.2; /* as wide as most are */

function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function canvas(width, height, ...children) {
  const font = { "font-family": "system-ui, sans-serif", "font-size": 12, fill: "currentColor" };
  return shape("svg", { viewBox: `0 0 ${width} ${height}`, width, height, ...font }, ...children);
}

function label(x, y, text, anchor = "start", more = {}) {
  return shape("text", { x, y, "text-anchor": anchor, "dominant-baseline": "middle", ...more }, text);
}

const widest = (texts) => LETTER * texts.reduce((most, text) => Math.max(most, text.length), 0);

function line(x1, y1, x2, y2, more = {}) {
  return shape("line", { x1, y1, x2, y2, stroke: "currentColor", ...more });
}

const tip = (text) => shape("title", {}, text);

/* Adds rows below a plot. `draw` gets the middle of the first. */
function withRows(plot, count, width, draw) {
  const { width: { baseVal: before }, height: { baseVal: top } } = plot;
  return canvas(Math.max(before.value, width), top.value + LINE * count + 4, [...plot.cloneNode(true).children], draw(top.value + LINE / 2));
}

/* Entries are [text, sample], where sample(x, y) draws a mark around that point. */
function withKey(plot, entries) {
  const width = widest(entries.map(([text]) => text)) + 56, across = Math.max(Math.floor(plot.width.baseVal.value / width), 1);
  return withRows(plot, Math.ceil(entries.length / across), width, (top) => entries.flatMap(([text, sample], i) => {
    const x = (i % across) * width, y = top + LINE * Math.floor(i / across);
    return [sample(x + 22, y), label(x + 44, y, text)];
  }));
}

function withCaption(plot, text) {
  const lines = text.match(new RegExp(`\\S.{0,${Math.floor(plot.width.baseVal.value / LETTER)}}(?=\\s|$)|\\S+`, "g"));
  return withRows(plot, lines.length, 0, (top) => lines.map((words, i) => label(4, top + LINE * i, words)));
}

const swatch = (paint) => (x, y) => shape("rect", { x: x - 8, y: y - 6, width: 16, height: 12, ...paint });

/* Round ticks from 0 to at least `largest`. */
function ticksUpTo(largest) {
  const rough = (largest || 1) / 5, power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
  return Array.from({ length: Math.ceil((largest || 1) / step) + 1 }, (_, i) => Number((i * step).toPrecision(6)));
}

/* A plot with a row for each name, and values along the bottom. `draw` gets x(value) and y(row). */
function rowPlot(names, largest, title, draw) {
  const STEP = 22, left = widest(names) + 16, span = Math.max(WIDTH - left - 50, 300);
  const bottom = names.length * STEP + 8, ticks = ticksUpTo(largest);
  const x = (value) => left + (span * value) / ticks[ticks.length - 1], y = (row) => 15 + row * STEP;
  return canvas(left + span + 50, bottom + 40,
    ticks.flatMap((tick) => [line(x(tick), 2, x(tick), bottom, { opacity: 0.15 }), label(x(tick), bottom + 10, String(tick), "middle")]),
    label(left + span / 2, bottom + 29, title, "middle"),
    names.flatMap((name, row) => [label(left - 10, y(row), name, "end"), ...draw(row, x, y(row))]));
}

function quantile(sorted, share) {
  const at = (sorted.length - 1) * share, low = Math.floor(at);
  return sorted[low] + (sorted[Math.ceil(at)] - sorted[low]) * (at - low);
}

/* Groups are {name, values, colour}. Whiskers reach the furthest value within 1.5 boxes. */
function boxPlot(groups, title) {
  const sorted = groups.map(({ values }) => [...values].sort((a, b) => a - b));
  const largest = Math.max(0, ...sorted.map((values) => values[values.length - 1]));
  return rowPlot(groups.map(({ name }) => name), largest, title, (row, x, y) => {
    const [low, median, high] = [0.25, 0.5, 0.75].map((share) => quantile(sorted[row], share));
    const isNear = (value) => value >= low - 1.5 * (high - low) && value <= high + 1.5 * (high - low);
    const near = sorted[row].filter(isNear), colour = COLOURS[(groups[row].colour || 0) % COLOURS.length];
    const box = { x: x(low), y: y - 7, width: Math.max(x(high) - x(low), 1), height: 14 };
    return [
      line(x(near[0]), y, x(low), y), line(x(high), y, x(near[near.length - 1]), y),
      shape("rect", { ...box, fill: colour, "fill-opacity": 0.4, stroke: colour },
        tip(`median ${number(median, 2)}, quartiles ${number(low, 2)} to ${number(high, 2)}, of ${sorted[row].length}`)),
      line(x(median), y - 7, x(median), y + 7, { "stroke-width": 2 }),
      ...[...new Set(sorted[row].filter((value) => !isNear(value)))]
        .map((value) => shape("circle", { cx: x(value), cy: y, r: 2.5, fill: "none", stroke: "currentColor" })),
    ];
  });
}

/* Bars are {name, value, colour}. */
function barPlot(bars, title, decimals) {
  return rowPlot(bars.map(({ name }) => name), Math.max(0, ...bars.map(({ value }) => value)), title, (row, x, y) => [
    shape("rect", { x: x(0), y: y - 7, width: x(bars[row].value) - x(0), height: 14, fill: COLOURS[(bars[row].colour || 0) % COLOURS.length] }),
    label(x(bars[row].value) + 5, y, number(bars[row].value, decimals)),
  ]);
}

/* Pairs are {name, from, to, note}: a ring for the first value, and a dot for the second. */
function pairPlot(pairs, title, [fromName, toName]) {
  const ring = (cx, cy, ...children) => shape("circle", { cx, cy, r: 5, fill: "none", stroke: COLOURS[1], "stroke-width": 2 }, ...children);
  const dot = (cx, cy, ...children) => shape("circle", { cx, cy, r: 3.5, fill: COLOURS[0] }, ...children);
  const plot = rowPlot(pairs.map(({ name }) => name), Math.max(0, ...pairs.flatMap(({ from, to }) => [from, to])), title, (row, x, y) => {
    const { from, to, note } = pairs[row];
    return [line(x(from), y, x(to), y), ring(x(from), y, tip(number(from, 2))), dot(x(to), y, tip(number(to, 2))),
      label(x(Math.max(from, to)) + 10, y, note)];
  });
  return withKey(plot, [[fromName, ring], [toName, dot]]);
}

/* Series are {name, values}, in percent. Each curve is the share of values up to x. */
function curvePlot(series, xTitle, yTitle) {
  const x = (value) => 50 + 5.1 * Math.min(value, 100), y = (share) => 270 - 2.6 * share, ticks = ticksUpTo(100);
  const stroke = (index) => ({ stroke: COLOURS[index], "stroke-dasharray": DASHES[index], "stroke-width": 2, fill: "none" });
  const curves = series.map(({ name, values }, index) => {
    const steps = [...values].sort((a, b) => a - b)
      .map((value, i) => `H${x(value).toFixed(1)}V${y((100 * (i + 1)) / values.length).toFixed(1)}`);
    return shape("path", { d: `M${x(0)} ${y(0)}${steps.join("")}H${x(100)}`, ...stroke(index) }, tip(name));
  });
  const plot = canvas(WIDTH, 314,
    ticks.flatMap((tick) => [line(x(0), y(tick), x(100), y(tick), { opacity: 0.15 }),
      label(x(0) - 8, y(tick), String(tick), "end"), label(x(tick), 282, String(tick), "middle")]),
    label(x(50), 301, xTitle, "middle"), label(0, 0, yTitle, "middle", { transform: "translate(10 140) rotate(-90)" }), curves);
  return withKey(plot, series.map(({ name }, index) => [name, (at, middle) => line(at - 17, middle, at + 17, middle, stroke(index))]));
}

const SHADES = [
  ["row sooner, p < 0.001", { fill: COLOURS[0], opacity: 0.75 }], ["row sooner, p < 0.05", { fill: COLOURS[0], opacity: 0.4 }],
  ["row later, p < 0.001", { fill: COLOURS[1], opacity: 0.75 }], ["row later, p < 0.05", { fill: COLOURS[1], opacity: 0.4 }],
  ["not significant", { opacity: 0.07 }],
];

/* contest(a, b) gives {p, lead, wins, losses} for the row's formula against the column's. */
function contestMap(names, contest) {
  const edge = widest(names) + 12, size = Math.max(13, Math.min(30, 460 / names.length)), at = (index) => edge + (index + 0.5) * size;
  const cells = names.flatMap((a, row) => names.flatMap((b, column) => {
    if (row === column) return [];
    const { p, lead, wins, losses } = contest(row, column), isSignificant = p < 0.05;
    const [, paint] = SHADES[isSignificant ? 2 * (lead <= 0) + (p >= 0.001) : 4];
    return [
      shape("rect", { x: at(column) - size / 2, y: at(row) - size / 2, width: size - 1, height: size - 1, ...paint },
        tip(`${a} against ${b}: ${wins} wins, ${losses} losses, p = ${number(p, 3)}`)),
      isSignificant && label(at(column), at(row), lead > 0 ? "+" : "−", "middle", { "pointer-events": "none" }),
    ];
  }));
  const side = edge + names.length * size;
  const plot = canvas(Math.max(side + edge / 2, 420), side + 8, cells, names.flatMap((name, i) => [label(edge - 6, at(i), name, "end"),
    label(0, 0, name, "start", { transform: `translate(${at(i)} ${edge - 6}) rotate(-60)` })]));
  return withKey(plot, SHADES.map(([text, paint]) => [text, swatch(paint)]));
}
