"use strict";
/* A table that can be sorted, and that keeps its place when its rows change. Long ones grow as they are scrolled. */
/* global element, number */
/* exported SortableTable */

class SortableTable {
  /* A column is {title}, with `decimals` for numbers, and `isHighBetter` if they are. An order is a column's title, with a - before
   * it for the worst first. */
  constructor(id, columns, onSort) {
    this.columns = columns;
    this.rows = [];
    this.titles = columns.map((column) => {
      const onclick = () => onSort(this.order === column.title ? `-${column.title}` : column.title);
      return element("th", { class: SortableTable.kindOf(column), scope: "col" }, element("button", { onclick }, column.title));
    });
    this.body = element("tbody");
    this.empty = element("p", { class: "empty" }, "Nothing matches the filter.");
    const onscroll = ({ target }) => target.scrollHeight - target.scrollTop < 2000 && this.extend(SortableTable.BATCH);
    this.node = element("div", { class: "scroll", tabindex: 0, onscroll },
      element("table", { id }, element("thead", {}, element("tr", {}, this.titles)), this.body), this.empty);
  }

  static kindOf({ decimals }) {
    return decimals === undefined && "text";
  }

  extend(count) {
    const cell = (value, i) => {
      const kind = SortableTable.kindOf(this.columns[i]);
      return element("td", { class: kind }, kind ? value : number(value, this.columns[i].decimals));
    };
    const first = this.body.children.length;
    for (const row of this.rows.slice(first, first + count)) this.body.append(element("tr", {}, row.map(cell)));
  }

  show(rows, order) {
    const isReversed = order.startsWith("-"), texts = new Intl.Collator("en", { numeric: true });
    const at = Math.max(this.columns.findIndex(({ title }) => title === order.slice(Number(isReversed))), 0), column = this.columns[at];
    const sign = isReversed === Boolean(column.isHighBetter) ? 1 : -1;
    const compare = (a, b) => (SortableTable.kindOf(column) ? texts.compare(a, b) : a - b);
    const { scrollTop, scrollLeft } = this.node, keepsPlace = order === this.order && rows.length === this.rows.length;
    const count = Math.max(keepsPlace ? this.body.children.length : 0, SortableTable.BATCH);

    this.order = order;
    this.rows = [...rows].sort((a, b) => (a[at] === null) - (b[at] === null) || sign * compare(a[at], b[at]));
    this.titles.forEach((title) => title.removeAttribute("aria-sort"));
    this.titles[at].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    this.body.replaceChildren();
    this.extend(count);
    this.empty.hidden = rows.length > 0;
    this.node.scrollTo(scrollLeft, keepsPlace ? scrollTop : 0);
  }
}
SortableTable.BATCH = 300;
