"use strict";
/* The three panes. Each shows a view: {state, ranking, place, path}, where the place is {component, file, line}, and the path is that of
 * the chosen test, or null. Each is also given the view before, and redraws only what differs. */
/* global data, element, number, plural, searchBox, matching, components, tests, mutants, fileName, baseName, functionName, shortName,
   searchText, failingFirst, VirtualList, cell, suspectRow, testRow, gutterRank, sourceRow, suspectHeading, sourceHeading, Findings, Overview */
/* exported TABS, ListPane, SourcePane, AboutPane */

const hasFailures = data.dedups[0].failing > 0;
const TABS = [...hasFailures ? ["Findings"] : [], "Ranking", "Functions", "Files", "Tests"];

const entryOf = (component) => ({ name: shortName(component), members: [component] });
const entryRow = (ranking, entries, i) => ("test" in entries[i] ? testRow(entries[i].test) : suspectRow(ranking, entries[i], entries[i - 1]));

function positionIn(entries, { state, place }) {
  return entries.findIndex(({ test, members }) => (members ? members.includes(place.component) : test === state.test));
}

class ListPane {
  constructor(actions) {
    this.findings = new Findings(actions);
    this.tabs = TABS.map((name, tab) => element("button", { role: "tab", onclick: () => actions.chooseTab(tab) }, name));
    this.filter = searchBox(actions.filter);
    this.heading = suspectHeading();
    this.list = new VirtualList("list", "Ranking, functions, files or tests", (i) => entryRow(this.ranking, this.entries, i), (i, isByKey) => {
      const { test, members } = this.entries[i];
      return members ? actions.chooseComponent(members[0], isByKey) : actions.chooseTest(test, isByKey);
    });
    const tabList = element("div", { class: "tabs", role: "tablist", onkeydown: (event) => this.press(event) }, this.tabs);
    this.node = element("div", { class: "pane lists" }, tabList, this.filter, this.heading, this.list.node, this.findings.node);
    this.node.classList.toggle("has-long-names", components.some((_, component) => shortName(component).length > 20));
  }

  press(event) {
    const now = this.tabs.indexOf(event.target), last = this.tabs.length - 1;
    const next = this.tabs[{ ArrowLeft: now ? now - 1 : last, ArrowRight: now < last ? now + 1 : 0, Home: 0, End: last }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  }

  findEntries(tab, filter) {
    const named = (groups, nameOf) => groups.map((members) => ({ name: nameOf(components[members[0]]), members }));
    const textOf = ({ name, members = [] }) => `${name} ${members.map(searchText).join(" ")}`;
    if (tab === "Ranking") return matching(this.ranking.order, filter, searchText).map(entryOf);
    if (tab === "Tests") return matching([...tests.keys()].sort(failingFirst).map((test) => ({ test, name: tests[test].name })), filter, textOf);
    if (tab === "Files") return matching(named(this.ranking.groupedBy(({ file }) => file >= 0 && file), fileName), filter, textOf);
    const functions = tab === "Functions" ? this.ranking.groupedBy(({ file, owner }) => owner >= 0 && `${file} ${owner}`) : [];
    return matching(named(functions, (place) => `${baseName(fileName(place))} ${functionName(place)}`), filter, textOf);
  }

  show(view, before) {
    const { state, ranking, place } = view, tab = TABS[state.tab];
    const isOtherList = state.tab !== before.state.tab || state.filter !== before.state.filter, wasInSight = this.list.isInSight(this.list.selected);
    this.ranking = ranking;
    this.tabs.forEach((button, i) => Object.assign(button, { ariaSelected: String(i === state.tab), tabIndex: i === state.tab ? 0 : -1 }));
    if (this.filter.value !== state.filter) this.filter.value = state.filter;
    this.findings.node.hidden = tab !== "Findings";
    this.list.node.hidden = tab === "Findings";
    this.heading.hidden = tab === "Findings" || tab === "Tests";
    if (hasFailures && ranking !== before.ranking) this.findings.show(ranking);
    this.findings.select(place.component);
    if (isOtherList || ranking !== before.ranking) {
      this.entries = this.findEntries(tab, state.filter);
      const unknown = `The coverage names no ${tab.toLowerCase()}${tab === "Functions" ? "; --source-root finds them in the source" : ""}.`;
      this.list.show(this.entries.length, state.filter.trim() ? "Nothing matches the filter." : unknown);
    }
    if (isOtherList) this.list.node.scrollTop = 0;
    const hasMoved = state.at !== before.state.at || state.test !== before.state.test || state.tab !== before.state.tab;
    this.list.select(positionIn(this.entries, view), hasMoved || (wasInSight && !isOtherList && state.at >= 0));
  }
}

class SourcePane {
  constructor(actions) {
    this.overview = new Overview(actions.chooseComponent);
    this.title = element("h2");
    this.note = element("span", { class: "faint" });
    this.clear = element("button", { class: "link", onclick: actions.clearTest }, "Clear (Esc)");
    this.list = new VirtualList("source", "Source", (i) => sourceRow(this.view.ranking, this.view.place.file, this.lines[i], this.view.path),
      (i, isByKey) => actions.chooseLine(this.view.place.file, this.lines[i].line, isByKey));
    this.node = element("div", { class: "pane source" }, this.overview.node, element("div", { class: "about" }, this.title, this.note, this.clear),
      sourceHeading(), this.list.node);
  }

  /* Without its text, a file is shown as its components. */
  static linesOf(ranking, file) {
    const byLine = new Map((file < 0 ? [] : data.files[file].lines).map((_, i) => [i + 1, { line: i + 1, here: [] }]));
    for (const component of ranking.order.filter((c) => file >= 0 && components[c].file === file && components[c].line)) {
      const { line } = components[component];
      if (!byLine.has(line)) byLine.set(line, { line, name: shortName(component), here: [] });
      byLine.get(line).here.push(component);
    }
    return [...byLine.values()].sort((a, b) => a.line - b.line);
  }

  show(view, before) {
    const { state, ranking, place: { file, line }, path } = view, isOtherFile = file !== before.place.file;
    this.view = view;
    if (ranking !== before.ranking) this.overview.show(ranking);
    this.overview.select(file);
    this.title.textContent = file < 0 ? "No source is known for this component" : data.files[file].name;
    this.note.textContent = [file >= 0 && !data.files[file].lines.length && "The source was not found; --source-root says where it is. ",
      path && `▶ marks the path of ${tests[state.test].name}. `].filter(Boolean).join("");
    this.clear.hidden = state.test < 0;
    if (isOtherFile || ranking !== before.ranking || path !== before.path) {
      this.lines = SourcePane.linesOf(ranking, file);
      const rankWidth = this.lines.reduce((most, { here }) => Math.max(most, here.length && gutterRank(ranking.standing(here[0])).length), 4);
      this.node.style.setProperty("--rank", `${rankWidth}ch`);
      this.list.show(this.lines.length);
    }
    this.list.select(this.lines.findIndex((other) => other.line === line), isOtherFile || line !== before.place.line);
    if (isOtherFile) this.list.node.scrollLeft = 0;
  }
}

/* The chosen line and the tests that ran it, or the chosen test and its path. */
class AboutPane {
  constructor(actions, matrix) {
    this.matrix = matrix;
    this.about = element("div", { class: "about", id: "about", "aria-live": "polite" });
    this.list = new VirtualList("related", "The tests of the line, or the path of the test", (i) => entryRow(this.ranking, this.entries, i),
      (i, isByKey) => actions.chooseRelated(this.entries[i], isByKey));
    this.node = element("div", { class: "pane details" }, this.about, this.list.node);
  }

  describe(title, facts, ...notes) {
    const terms = Object.entries(facts).flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
    this.about.replaceChildren(element("h2", {}, title), element("dl", {}, terms), ...notes.filter(Boolean).map((note) => element("p", {}, note)));
  }

  describeTest({ state, ranking, path }) {
    const { name, failed } = tests[state.test];
    this.entries = ranking.order.filter((component) => path && path[component]).map(entryOf);
    this.describe(name, { Verdict: failed ? "✗ fail" : "✓ pass" },
      cell("faint", path ? `It ran ${plural(this.entries.length, "component")}.` : "Its path did not fit in this page."));
  }

  describeLine({ state, ranking, place: { component, file, line } }) {
    this.entries = component < 0 ? [] : this.matrix.testsOf(component).sort(failingFirst).map((test) => ({ test }));
    if (component < 0) return this.describe(`${baseName(fileName({ file }))}:${line}`, {}, cell("faint", "This line is not ranked."));
    const { score, rank, ef, ep } = ranking.standing(component), { failing, passing } = ranking.counts;
    const part = tests.every((_, test) => this.matrix.has(test)) ? "" : " of those that fit in this page";
    return this.describe(file < 0 ? shortName(component) : baseName(shortName(component)), {
      Rank: rank,
      [data.formulas[state.formula]]: number(score, 4),
      "Failing tests": `${number(ef)} of ${number(failing)}`,
      "Passing tests": `${number(ep)} of ${number(passing)}`,
    }, ranking.notes.has(component) && `${data.noteTitle[0].toUpperCase()}${data.noteTitle.slice(1)}: ${ranking.notes.get(component)}.`,
    mutants.has(component) && cell("mutant", `Mutant ${mutants.get(component)}`),
    cell("faint", `Run by ${plural(this.entries.length, "test")}${part}. Choose one to see its path.`));
  }

  show(view, before) {
    const subjectOf = ({ state, place }) => (state.about && state.test >= 0 ? state.test : `${place.component} ${place.file} ${place.line}`);
    const isOther = subjectOf(view) !== subjectOf(before);
    this.ranking = view.ranking;
    if (isOther || view.ranking !== before.ranking) {
      if (view.state.about && view.state.test >= 0) this.describeTest(view);
      else this.describeLine(view);
      this.list.show(this.entries.length);
    }
    if (isOther) this.list.node.scrollTop = 0;
    this.list.select(positionIn(this.entries, view), view.state.at !== before.state.at || view.state.test !== before.state.test);
  }
}
