"use strict";
/* A list that draws only the rows in sight, so its length does not matter. */
/* global element, fill */
/* exported VirtualList */

class VirtualList {
  /* onChoose(index, isByKey) */
  constructor(id, label, drawRow, onChoose) {
    Object.assign(this, { id, drawRow, onChoose, count: 0, selected: -1, drawn: new Map() });
    this.rows = element("div");
    this.empty = element("p", { class: "empty" });
    this.node = element("div", { id, class: "list", role: "listbox", tabindex: 0, "aria-label": label }, this.rows, this.empty);
    this.node.addEventListener("scroll", () => this.draw());
    this.node.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(this.node);
  }

  /* It stays scrolled as it was. */
  show(count, ifEmpty = "") {
    this.count = count;
    this.drawn.clear();
    this.rows.replaceChildren();
    this.rows.style.height = `${Math.min(count * VirtualList.ROW, VirtualList.TALLEST)}px`;
    Object.assign(this.empty, { textContent: ifEmpty, hidden: count > 0 });
    this.draw();
  }

  /* Past the height that browsers allow, a pixel of scrolling stands for more than one. */
  get scale() {
    const hidden = (height) => Math.max(height - this.node.clientHeight, 1);
    return hidden(this.count * VirtualList.ROW) / hidden(Math.min(this.count * VirtualList.ROW, VirtualList.TALLEST));
  }

  get hasSelectedText() {
    const selection = window.getSelection();
    return !selection.isCollapsed && this.node.contains(selection.anchorNode);
  }

  isInSight(index) {
    const top = index * VirtualList.ROW - this.node.scrollTop * this.scale;
    return index >= 0 && top >= 0 && top + VirtualList.ROW <= this.node.clientHeight;
  }

  select(index, reveals = true) {
    this.selected = index;
    if (reveals && index >= 0 && !this.isInSight(index)) this.node.scrollTop = (index * VirtualList.ROW - this.node.clientHeight / 3) / this.scale;
    this.draw();
  }

  press(event) {
    const page = Math.floor(this.node.clientHeight / VirtualList.ROW), all = this.count;
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -all, End: all, Enter: 0 };
    if (!(event.key in steps) || !all) return;
    event.preventDefault();
    this.onChoose(Math.max(0, Math.min(all - 1, this.selected + steps[event.key])), true);
  }

  /* A row stays the same node while it is in sight or text is selected, since a new one would end the selection. */
  draw() {
    const view = this.node.scrollTop * this.scale, first = Math.floor(view / VirtualList.ROW), keepsAll = this.hasSelectedText;
    const end = Math.min(this.count, first + Math.ceil(this.node.clientHeight / VirtualList.ROW) + 1);
    for (const [index, row] of this.drawn) {
      if (keepsAll || (index >= first && index < end)) continue;
      row.remove();
      this.drawn.delete(index);
    }
    for (let index = first; index < end; index++) if (!this.drawn.has(index)) this.add(index);
    for (const [index, row] of this.drawn) {
      row.style.top = `${this.node.scrollTop + index * VirtualList.ROW - view}px`;
      row.setAttribute("aria-selected", index === this.selected);
    }
    this.node.setAttribute("aria-activedescendant", `${this.id}-${this.selected}`);
  }

  add(index) {
    const onclick = () => this.hasSelectedText || this.onChoose(index, false);
    const position = { id: `${this.id}-${index}`, "aria-posinset": index + 1, "aria-setsize": this.count };
    const row = fill(this.drawRow(index), { ...position, role: "option", onclick }, []);
    const next = [...this.drawn.keys()].reduce((least, other) => (other > index ? Math.min(least, other) : least), Infinity);
    this.rows.insertBefore(row, this.drawn.get(next) || null);
    this.drawn.set(index, row);
  }
}
VirtualList.ROW = 24;
VirtualList.TALLEST = 15000000;
