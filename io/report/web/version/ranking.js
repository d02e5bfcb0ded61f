"use strict";
/* One version's components and tests, and a ranking of them. Scores and ranks are only looked up. */
/* global data, number */
/* exported components, tests, faulty, mutants, fileName, baseName, withoutJavaClutter, functionName, shortName, searchText, failingFirst, Ranking */

const components = data.components.map(([name, file, owner, line]) => ({ name, file, owner, line }));
const tests = data.tests.map(([name, failed]) => ({ name, failed }));
const faulty = new Set(data.faulty);
const mutants = new Map(data.mutants);

const fileName = ({ file }) => (file < 0 ? "" : data.files[file].name);
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const failingFirst = (a, b) => tests[b].failed - tests[a].failed || a - b;

/* A Java name without its package and its parameters: shop$Cart#add(java.lang.String):41 is Cart#add:41. Others stay as they are. */
function withoutJavaClutter(name) {
  const [, owner, method, line] = name.match(/^[\w.]*\$([\w$]+)#([^(]*)\(.*\)(:\d+)?$/) || [];
  return owner ? `${owner}#${method === owner ? "<init>" : method}${line || ""}`
    : name.replace(/^(?:[a-z]\w*\.)+(?=[A-Z][\w$]*[#.:])/, "");
}

const shortName = (component) => withoutJavaClutter(components[component].name);
const functionName = ({ owner }) => (owner < 0 ? "" : withoutJavaClutter(data.functions[owner]).replace(/\(.+\)$/, "(…)"));

function searchText(component) {
  const place = components[component];
  return `${place.name} ${shortName(component)} ${fileName(place)}:${place.line} ${functionName(place)}`;
}

class Ranking {
  constructor(formula, dedup) {
    this.counts = data.dedups[dedup];
    this.view = this.counts.views[formula];
    this.notes = new Map(this.view.notes);
    const ties = components.map((_, component) => this.tieOf(component));
    this.order = [...components.keys()].sort((a, b) => ties[a] - ties[b] || a - b);
  }

  /* -1 if no test failed. */
  tieOf(component) {
    const { ties, tieOfComponent, tieOfClass } = this.view;
    if (!ties.length) return -1;
    return tieOfComponent ? tieOfComponent[component] : tieOfClass[this.counts.classOf[component]];
  }

  /* `heat` is from 0 to 100, or -1 if no failing test ran it. */
  standing(component) {
    const kind = this.counts.classOf[component], tie = this.tieOf(component), { ties, scoreOfClass } = this.view;
    const [score, best, worst, heat] = ties[tie] || [], [ef, ep] = this.counts.counts.slice(2 * kind, 2 * kind + 2);
    const rank = best === worst ? number(best) : `${best}–${worst}`;
    return { tie, score: scoreOfClass.length ? scoreOfClass[kind] : score, best, rank, ef, ep, heat: ef ? heat : -1 };
  }

  /* The components in order, gathered by a key. Those whose key is false are left out. */
  groupedBy(keyOf, order = this.order) {
    const groups = new Map();
    for (const component of order) {
      const key = keyOf(components[component], component);
      if (key !== false) groups.set(key, groups.get(key) || []).get(key).push(component);
    }
    return [...groups.values()];
  }
}
