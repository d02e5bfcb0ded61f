"use strict";
/* What the page opens on: the failing tests with their messages, and then the suspects by function, with their reasons. */
/* global data, element, number, plural, components, tests, mutants, fileName, baseName, withoutJavaClutter, functionName, shortName,
   colouredLine, cell, heated, faultTag */
/* exported Findings */

class Findings {
  /* `actions` has chooseComponent(component), chooseLine(file, line) and chooseTest(test). */
  constructor(actions) {
    this.actions = actions;
    this.suspects = element("div");
    this.buttons = new Map();
    this.node = element("div", { id: "findings", class: "findings" }, this.failures(), element("h2", {}, "Suspects"), this.suspects);
  }

  /* A failure's name need not be that of a test. */
  failures() {
    const failing = new Map([...tests.keys()].filter((test) => tests[test].failed).map((test) => [tests[test].name, test]));
    const all = data.failures.length ? data.failures : [...failing.keys()].map((name) => ({ name, lines: [] }));
    const shown = all.slice(0, Findings.FAILURES).map((failure, i) => this.failure(failure, failing.get(failure.name), i === 0));
    const count = data.dedups[0].failing, more = Math.max(count, all.length) - shown.length;
    return [
      element("h2", {}, `${number(count)} of ${plural(tests.length, "test")} failed`),
      element("div", { class: "failures" }, shown, more > 0 && element("p", { class: "faint" }, `${number(more)} more are under Tests.`)),
    ];
  }

  failure({ name, lines }, test, isOpen) {
    const onclick = () => this.actions.chooseTest(test);
    return element("details", { open: isOpen && "" }, element("summary", { class: "fail", title: name }, withoutJavaClutter(name)),
      this.message(lines),
      test !== undefined && element("button", { class: "link", onclick }, "Mark the lines that it ran"));
  }

  /* Its folders or its package would take most of the room. */
  frame(text, file, line) {
    const short = text.trim().replace(/[^\s"(]*\/(?=[^\s/]+(?::|", line )\d)/, "").replace(/^at (?:[a-z]\w*\.)+(?=[A-Z])/, "at ");
    return element("button", { class: "link", title: text.trim(), onclick: () => this.actions.chooseLine(file, line) }, short);
  }

  /* Frames of the project lead to their lines. Runs of other frames, such as a test framework's, are folded. */
  message(lines) {
    const isForeign = ([text, file]) => file === undefined && /^\s*(at |#\d)/.test(text), nodes = [];
    for (let first = 0, end = 0; first < lines.length; first = end) {
      const [text, file, line] = lines[end++];
      while (isForeign(lines[first]) && end < lines.length && isForeign(lines[end])) end++;
      const texts = lines.slice(first, end).map(([other]) => element("div", {}, other.trim()));
      if (file !== undefined) nodes.push(this.frame(text, file, line));
      else if (!isForeign(lines[first])) nodes.push(element("div", {}, text));
      else nodes.push(element("details", { class: "faint" }, element("summary", {}, `${plural(texts.length, "frame")} outside the project`), texts));
    }
    return element("div", { class: "message" }, nodes);
  }

  suspect(ranking, component, previous) {
    const { file, line } = components[component], { rank, heat, ef, ep } = ranking.standing(component), mutant = mutants.get(component);
    const reasonOf = (c) => (ranking.notes.has(c) && data.noteTitle !== "why" ? `${data.noteTitle} ` : "") + (ranking.notes.get(c) || "");
    const reason = reasonOf(component) || `run by ${number(ef)} failing and ${plural(ep, "passing test")}`;
    const isAsAbove = previous !== undefined && ranking.tieOf(previous) === ranking.tieOf(component) && reasonOf(previous) === reasonOf(component);
    const code = file >= 0 && line ? colouredLine(file, line, true) : [];
    const button = heated("button", "suspect", heat,
      cell("line", cell("rank", rank), cell("code", code.length ? [cell("faint", `${line} `), ...code] : shortName(component)),
        faultTag([component])),
      !isAsAbove && cell("reason", reason), Boolean(mutant) && cell("reason mutant", `Mutant ${mutant}`));
    button.addEventListener("click", () => this.actions.chooseComponent(component));
    this.buttons.set(component, button);
    return button;
  }

  show(ranking) {
    const top = ranking.order.slice(0, Findings.SUSPECTS).filter((component) => ranking.standing(component).ef);
    const groups = ranking.groupedBy(({ file, owner }) => `${file} ${owner}`, top).slice(0, Findings.FUNCTIONS);
    this.buttons.clear();
    this.suspects.replaceChildren(...groups.map((members) => {
      const place = components[members[0]], shown = members.slice(0, Findings.LINES), more = members.length - shown.length;
      return element("div", { class: "function" },
        element("h3", { title: fileName(place) }, functionName(place), " ", cell(place.owner < 0 ? "" : "faint", baseName(fileName(place)))),
        shown.map((component, i) => this.suspect(ranking, component, shown[i - 1])),
        more > 0 && element("p", { class: "faint" }, `and ${plural(more, "more line")} among the first ${Findings.SUSPECTS}`));
    }));
    if (!groups.length) this.suspects.append(element("p", { class: "faint" }, "The failing tests ran none of the code that is ranked."));
  }

  select(chosen) {
    for (const [component, button] of this.buttons) button.setAttribute("aria-current", component === chosen);
  }
}
Object.assign(Findings, { FAILURES: 50, SUSPECTS: 60, FUNCTIONS: 12, LINES: 4 });
