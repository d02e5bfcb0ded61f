"use strict";
/* Many versions: which formula finds their faults soonest. */
/* global data, element, number, plural, labelled, choice, checkbox, searchBox, matching, Address, SortableTable, section, plotSection,
   curvePlot, boxPlot, pairPlot, contestMap */

const ranked = data.versions.filter(({ results }) => results.length);
const hasDistinct = data.dedups > 1;
const address = new Address({
  formula: { usual: 0, names: data.formulas },
  distinct: { usual: data.dedup, count: data.dedups },
  formulas: { usual: "EXAM %" },
  versions: { usual: "Version" },
  filter: { usual: "" },
}, show);

const treatment = (formula, dedup = address.state.distinct) => data.dedups * formula + dedup;
const meanExam = (formula, dedup) => data.summaries[treatment(formula, dedup)][0];
const exams = (versions, formula) => versions.map(({ results }) => results[treatment(formula)][0]);
const bestFirst = () => [...data.formulas.keys()].sort((a, b) => meanExam(a) - meanExam(b));
const chosenName = () => data.formulas[address.state.formula];

function settings(tests = address.state.distinct ? "distinct tests" : "all tests") {
  return `${[plural(ranked.length, "version"), tests, "ties in random order", data.settings].filter(Boolean).join(", ")}.`;
}

function curves() {
  const { formula: chosen } = address.state, shown = [chosen, ...bestFirst().filter((formula) => formula !== chosen)].slice(0, 6);
  const series = shown.map((formula) => ({ name: data.formulas[formula], values: exams(ranked, formula) }));
  return plotSection("Cumulative EXAM", `For ${chosenName()}, and the best of the others. Higher is better.`, settings(),
    curvePlot(series, "% of the code read", "% of the faults found"));
}

function programs() {
  const groups = new Map();
  for (const version of ranked) groups.set(version.program, groups.get(version.program) || []).get(version.program).push(version);
  const boxes = [...groups].sort((a, b) => b[1].length - a[1].length).slice(0, 60)
    .map(([name, versions]) => ({ name: `${name} (${versions.length})`, values: exams(versions, address.state.formula) }));
  const limit = groups.size > boxes.length ? ` The ${boxes.length} largest of ${groups.size} programs.` : "";
  return plotSection("EXAM by program", `For ${chosenName()}. Lower is better. A box has the quartiles and the median.${limit}`, settings(),
    boxPlot(boxes, "EXAM %"));
}

function distinct() {
  const pairs = bestFirst().map((formula) => ({
    name: data.formulas[formula], from: meanExam(formula, 0), to: meanExam(formula, 1),
    note: data.contests[2][formula].p < 0.05 ? "*" : "",
  }));
  return plotSection("Distinct against all tests", "Lower is better. * marks p < 0.05.", settings(""),
    pairPlot(pairs, "mean EXAM %", ["all tests", "distinct tests"]));
}

function significance() {
  const order = bestFirst(), contests = new Map();
  for (const { a, b, wins, losses, lead, p } of data.contests[address.state.distinct])
    contests.set(`${a} ${b}`, { wins, losses, lead, p }).set(`${b} ${a}`, { wins: losses, losses: wins, lead: -lead, p });
  return plotSection("Significance",
    "+ where the row finds faults sooner than the column, and − later. Wilcoxon's test on expected rank, with Holm's correction.", settings(),
    contestMap(order.map((formula) => data.formulas[formula]), (a, b) => contests.get(`${order[a]} ${order[b]}`)));
}

const lowest = (title, decimals) => ({ title, decimals }), highest = (title, decimals) => ({ title, decimals, isHighBetter: true });
const formulaTable = new SortableTable("formulas", [
  { title: "Formula" }, lowest("EXAM %", 2), lowest("EXAM best", 2), lowest("EXAM worst", 2), lowest("RCC %", 2),
  ...[1, 3, 5, 10].map((top) => highest(`Top-${top}`, 1)), lowest("Mean rank", 2), highest("MAP", 3),
], (formulas) => address.go({ formulas }));
const versionTable = new SortableTable("versions", [
  { title: "Version" }, { title: "Status" }, highest("Tests", 0), highest("Failing", 0), highest("Lines", 0),
  lowest("EXAM %", 2), lowest("Best rank", 0), lowest("Worst rank", 0), lowest("Expected rank", 1),
], (versions) => address.go({ versions }));
const formulaBox = choice("formula", data.formulas, (formula) => address.go({ formula }));
const distinctBox = checkbox("distinct", (isDistinct) => address.go({ distinct: isDistinct }));
const filterBox = searchBox((filter) => address.go({ filter }, true));
const versionNote = element("span");
const plots = ranked.length ? [curves, programs, ...hasDistinct ? [distinct] : [], significance] : [];
const plotNodes = plots.map(() => element("section"));

function showVersions(state) {
  const found = matching(data.versions, state.filter, ({ name, program, status }) => `${name} ${program} ${status}`);
  versionTable.show(found.map(({ name, status, tests, failing, lines, results }) =>
    [name, status, tests, failing, lines, ...(results[treatment(state.formula)] || [null, null, null, null])]), state.versions);
  versionNote.textContent = `For ${chosenName()}: ${number(found.length)} of ${plural(data.versions.length, "version")}. `
    + '"culprit report --select NAME" shows the ranking and the source of one.';
}

function show(state, before) {
  const { scrollX, scrollY } = window;
  Object.assign(formulaBox, { value: state.formula });
  Object.assign(distinctBox, { checked: state.distinct });
  if (filterBox.value !== state.filter) filterBox.value = state.filter;
  formulaTable.show(data.formulas.map((name, formula) => [name, ...data.summaries[treatment(formula)]]), state.formulas);
  showVersions(state);
  if (state.formula === before.formula && state.distinct === before.distinct) return;
  plots.forEach((plot, i) => plotNodes[i].replaceWith(plotNodes[i] = plot()));
  window.scrollTo(scrollX, scrollY);
}

document.title = `${plural(data.versions.length, "version")} – culprit`;
document.body.className = "study";
document.body.append(
  element("header", {}, element("h1", {}, plural(data.versions.length, "version")),
    element("span", { class: "faint" }, `The figures cover the ${ranked.length} with a failing test and a known fault`,
      data.settings && ` · ${data.settings}`),
    labelled("Formula ", formulaBox),
    hasDistinct ? labelled(distinctBox, " Distinct tests only")
      : element("span", { class: "faint" }, "All tests are counted: a zoomed version has no distinct ones")),
  element("main", {},
    ranked.length > 0 && section("Formulas",
      "EXAM is the share of the code read before the fault, with ties in random order, at best and at worst. "
      + "RCC is the share that scores above 0, and so stays suspect. Top-N counts the versions with a fault among the first N. "
      + "MAP is the mean average precision: 1 if the faults come first, and for one fault, 1 over its rank.", formulaTable.node),
    plotNodes, section("Versions", versionNote, versionTable.node, filterBox)));
address.start();
