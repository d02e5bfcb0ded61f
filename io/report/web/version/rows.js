"use strict";
/* The rows of the lists. */
/* global element, number, components, tests, faulty, colouredLine */
/* exported cell, heated, faultTag, suspectRow, testRow, gutterRank, sourceRow, suspectHeading, sourceHeading */

const cell = (kind, ...text) => element("span", { class: kind }, ...text);
const faultTag = (here) => here.some((component) => faulty.has(component)) && element("span", { class: "fault", title: "a known fault" }, "★");

/* A name that does not fit loses its start, since its end tells the most. */
const nameCell = (name, title = name) => element("span", { class: "name", title }, element("bdi", {}, name));

function heated(tag, kind, heat, ...children) {
  return element(tag, heat < 0 ? { class: kind } : { class: `${kind} hot`, style: `--heat: ${heat}` }, ...children);
}

function figures({ score, ef, ep }) {
  return [cell("figure", number(score, 3)), cell("count", String(ef)), cell("count", String(ep))];
}

/* An entry is {name, members}: one component, or those of a function or a file, the best first. */
function suspectRow(ranking, { name, members }, previous) {
  const now = ranking.standing(members[0]), startsTie = !previous || ranking.tieOf(previous.members[0]) !== now.tie;
  return heated("div", startsTie ? "row starts-tie" : "row", now.heat, cell(startsTie ? "rank" : "rank faint", now.rank),
    nameCell(name, components[members[0]].name), faultTag(members), figures(now));
}

function testRow(test) {
  const { name, failed } = tests[test];
  return element("div", { class: "row" }, failed ? cell("rank fail", "✗ fail") : cell("rank pass", "✓ pass"), nameCell(name));
}

/* Lines that no failing test ran are all in one long tie, which would only crowd the code. */
const gutterRank = ({ ef, rank }) => (ef ? rank : "·");

/* The gutter stays in place when the code is scrolled sideways. `path` is a test's, or null. */
function sourceRow(ranking, file, { line, name, here }, path) {
  const best = here.length ? ranking.standing(here[0]) : null, isOnPath = Boolean(path) && here.some((component) => path[component]);
  const blanks = ["figure", "count", "count"].map((kind) => cell(kind));
  return heated("div", path && !isOnPath ? "row off-path" : "row", best ? best.heat : -1,
    cell("gutter", cell("rank", best ? gutterRank(best) : ""), best ? figures(best) : blanks, cell("mark", faultTag(here), isOnPath && "▶"),
      cell("line faint", String(line))),
    cell("code", name || colouredLine(file, line)));
}

function heading(...cells) {
  const titled = (text, title) => element("span", { class: "count", title }, text);
  return element("div", { class: "row heading", "aria-hidden": true }, ...cells, cell("figure", "score"),
    titled("fail", "failing tests that ran it"), titled("pass", "passing tests that ran it"));
}

const suspectHeading = () => heading(cell("rank", "rank"), cell("name"));
const sourceHeading = () => heading(cell("rank", "rank"));
