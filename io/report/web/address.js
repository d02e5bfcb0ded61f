"use strict";
/* The view's state is kept after the # of the page's address, so that Back works and a view can be shared. */
/* exported Address */

class Address {
  /* A field is {usual}, and may have `names` for its values, or `count` if it is a position among so many. Others are text.
   * show(state, before) brings the page up to date. */
  constructor(fields, show) {
    Object.assign(this, { fields, show, state: {} });
  }

  start() {
    const restore = () => this.enter(this.read());
    window.addEventListener("popstate", restore);
    window.addEventListener("pageshow", restore);
    restore();
  }

  /* Anyone may have typed the address, so a value that does not fit is the usual one. */
  read() {
    const given = new URLSearchParams(location.hash.slice(1));
    return Object.fromEntries(Object.entries(this.fields).map(([key, { usual, names, count }]) => {
      const text = given.get(key);
      if (text === null || (!names && count === undefined)) return [key, text === null ? usual : text];
      const position = names ? names.indexOf(text) : Number(text);
      return [key, Number.isInteger(position) && position >= 0 && position < (names ? names.length : count) ? position : usual];
    }));
  }

  write() {
    const changed = Object.entries(this.fields).filter(([key, { usual }]) => this.state[key] !== usual);
    return `#${new URLSearchParams(changed.map(([key, { names }]) => [key, names ? names[this.state[key]] : this.state[key]]))}`;
  }

  enter(state) {
    const before = this.state;
    this.state = state;
    this.show(state, before);
  }

  /* A small step, such as a key, is not worth a press of Back. Browsers limit how often those may be recorded. */
  go(changes, isSmallStep = false) {
    const record = (method) => this.write() !== (location.hash || "#") && history[method](null, "", this.write());
    clearTimeout(this.timer);
    if (!isSmallStep) record("replaceState");
    this.enter({ ...this.state, ...changes });
    if (isSmallStep) this.timer = setTimeout(() => record("replaceState"), 100);
    else record("pushState");
  }
}
