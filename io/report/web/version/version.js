"use strict";
/* One version. Whatever the reader does changes the state in the address, and the panes then show that. */
/* global data, element, number, plural, labelled, choice, checkbox, Address, Matrix, components, tests, faulty, Ranking, cell, TABS, ListPane,
   SourcePane, AboutPane */

const address = new Address({
  formula: { usual: 0, names: data.formulas },
  distinct: { usual: data.dedup, count: data.dedups.length },
  tab: { usual: Math.max(TABS.indexOf({ function: "Functions", file: "Files" }[data.level]), 0), names: TABS },
  filter: { usual: "" },
  at: { usual: -1, count: components.length }, /* with neither this nor a file, it is the first suspect */
  file: { usual: -1, count: data.files.length }, /* with `line`, a place that is no component */
  line: { usual: 0, count: Infinity },
  test: { usual: -1, count: tests.length },
  about: { usual: 0, names: ["line", "test"] },
}, show);
let matrix, panes, view = { state: {}, place: {} };

const atComponent = (at) => ({ at, file: -1, line: 0 });
const pathOf = (test) => (test >= 0 && matrix.has(test) ? matrix.pathOf(test, components.length) : null);
const firstFault = () => view.ranking.order.find((component) => faulty.has(component));

/* Where the panes are stacked, the source may be out of sight. */
function revealSource(isByKey) {
  if (!isByKey) panes[1].list.node.scrollIntoView({ block: "nearest" });
}

const actions = {
  chooseTab: (tab) => address.go({ tab }),
  filter: (filter) => address.go(TABS[address.state.tab] === "Findings" ? { filter, tab: TABS.indexOf("Ranking") } : { filter }, true),
  clearTest: () => address.go({ test: -1, about: 0 }),
  chooseComponent(component, isByKey) {
    address.go({ ...atComponent(component), about: 0 }, isByKey);
    revealSource(isByKey);
  },
  chooseLine(file, line, isByKey) {
    const component = view.ranking.order.find((other) => components[other].file === file && components[other].line === line);
    address.go({ ...component === undefined ? { at: -1, file, line } : atComponent(component), about: 0 }, isByKey);
    revealSource(isByKey);
  },
  chooseTest(test, isByKey) {
    const path = pathOf(test), best = view.ranking.order.find((component) => path && path[component]);
    address.go({ ...best === undefined ? {} : atComponent(best), test, about: 1 }, isByKey);
  },
  chooseRelated: ({ test, members }, isByKey) => address.go(members ? atComponent(members[0]) : { test }, isByKey),
  goToFault: () => address.go({ ...atComponent(firstFault()), about: 0, filter: "", tab: TABS.indexOf("Ranking") }),
};
const formulaBox = choice("formula", data.formulas, (formula) => address.go({ formula }));
const distinctBox = checkbox("distinct", (distinct) => address.go({ distinct }));
const faultButton = element("button", { id: "fault", class: "link", onclick: actions.goToFault });

function placeOf({ at, file, line }, ranking) {
  const component = at < 0 && file < 0 ? ranking.order[0] : at;
  return component >= 0 ? { component, file: components[component].file, line: components[component].line } : { component: -1, file, line };
}

function show(state) {
  const before = view, isSame = (...keys) => keys.every((key) => state[key] === before.state[key]);
  const ranking = isSame("formula", "distinct") ? before.ranking : new Ranking(state.formula, state.distinct);
  view = { state, ranking, place: placeOf(state, ranking), path: isSame("test") ? before.path : pathOf(state.test) };
  formulaBox.value = state.formula;
  distinctBox.checked = state.distinct;
  if (faulty.size) faultButton.textContent = `★ ${faulty.size > 1 ? "The first" : "The"} known fault has rank ${ranking.standing(firstFault()).rank}`;
  for (const pane of panes) pane.show(view, before);
}

function build() {
  const { failing } = data.dedups[0], distinct = data.dedups[1];
  const warnings = failing ? data.warnings : [...data.warnings, "No test failed, so there is nothing to rank."];
  const method = !["plain", "scores"].includes(data.method) && ` · ranked by ${data.method}${data.mutants.length ? " and mutants" : ""}`;
  panes = [new ListPane(actions), new SourcePane(actions), new AboutPane(actions, matrix)];
  document.title = `${data.name} – culprit`;
  document.body.className = "version";
  document.body.append(
    element("header", {}, element("h1", {}, data.name),
      cell("faint", `${plural(tests.length, "test")}, ${number(failing)} failing · ${plural(components.length, "component")}`, method),
      faulty.size > 0 && failing > 0 && faultButton, labelled("Formula ", formulaBox),
      Boolean(distinct) && labelled(distinctBox, ` Distinct tests only (${number(distinct.failing + distinct.passing)})`)),
    ...warnings.map((text) => element("p", { class: "warning" }, `⚠ ${text}`)),
    element("main", {}, panes.map(({ node }) => node)));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && address.state.test >= 0 && actions.clearTest());
  address.start();
}

Matrix.unpack(data.matrix).then((unpacked) => {
  matrix = unpacked;
  build();
});
