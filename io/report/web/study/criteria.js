"use strict";
/* Minimal suites for each coverage criterion, and the faults that they reveal. */
/* global data, element, plural, labelled, choice, Address, SortableTable, section, plotSection, boxPlot, barPlot */

const programNames = data.programs.map(({ name }) => name);
const address = new Address({ program: { usual: 0, names: programNames }, criteria: { usual: "FDE %" } }, show);
const programBox = choice("program", programNames, (program) => address.go({ program }));
const table = new SortableTable("criteria", [
  { title: "Criterion" }, { title: "Components", decimals: 0 }, { title: "TE", decimals: 1 },
  { title: "FDE %", decimals: 1, isHighBetter: true }, { title: "PI", decimals: 2, isHighBetter: true },
], (criteria) => address.go({ criteria }));
const suiteCount = plural(data.programs[0].criteria[0].te.length, "suite");
const tableSection = section("Criteria", `Means over ${suiteCount} for each.`, table.node);
const main = element("main", {}, tableSection);

function plotsOf({ name: program, criteria, operators }) {
  const boxes = (key) => criteria.map((criterion, colour) => ({ name: criterion.name, values: criterion[key], colour }));
  const faults = operators.map(({ name, faults: value }) => ({ name, value }));
  const detection = operators.flatMap(({ name, detected }) =>
    criteria.map((criterion, colour) => ({ name: `${name} · ${criterion.name}`, value: detected[colour], colour })));
  const reach = criteria.flatMap((suites, colour) =>
    suites.reach.map((value, i) => ({ name: `${suites.name} → ${criteria[i].name}`, value, colour })));
  const plot = (title, note, svg) => plotSection(title, note, `${program}, ${suiteCount} for each criterion, seed ${data.seed}.`, svg);
  return [
    plot("Fault detection", "FDE is the share of the faults that a suite reveals.", boxPlot(boxes("fde"), "FDE %")),
    plot("Testing effort", "TE is the number of tests in a suite.", boxPlot(boxes("te"), "tests")),
    plot("Performance index", "PI is the faults revealed for each test.", boxPlot(boxes("pi"), "faults per test")),
    plot("Coverage reached", "What one criterion's suites cover of another, as a share of all that the pool covers.", barPlot(reach, "%", 1)),
    ...(operators.length ? [
      plot("Faults by operator", "The mutants that some test of the pool kills.", barPlot(faults, "faults", 0)),
      plot("Detection by operator", "The mean share of an operator's faults that a suite reveals.", barPlot(detection, "%", 1)),
    ] : []),
  ];
}

function show(state, before) {
  const program = data.programs[state.program], mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  programBox.value = state.program;
  table.show(program.criteria.map(({ name, components, te, fde, pi }) => [name, components, mean(te), mean(fde), mean(pi)]), state.criteria);
  if (state.program !== before.program) main.replaceChildren(tableSection, ...plotsOf(program));
}

document.title = "Coverage criteria – culprit";
document.body.className = "study";
document.body.append(
  element("header", {}, element("h1", {}, "Coverage criteria"), element("span", { class: "faint" }), labelled("Program ", programBox)), main);
address.start();
