"use strict";
/* A map of the project. Each file is a tile, as large as its code and as hot as its best line. */
/* global element, plural, components, fileName, baseName, heated */
/* exported Overview */

class Overview {
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.tiles = new Map();
    this.map = element("div", { class: "map" });
    this.summary = element("summary");
    this.node = element("details", { id: "overview", open: "" }, this.summary, this.map);
  }

  tile(ranking, { members }, box) {
    const place = components[members[0]], { rank, best, heat } = ranking.standing(members[0]);
    const name = element("span", {}, element("b", {}, String(best)), " ", baseName(fileName(place)).replace(/\.java$/, ""));
    const tile = heated("button", best === 1 ? "tile first" : "tile", heat, name);
    tile.title = `${fileName(place)}: rank ${rank} at best`;
    for (const [side, percent] of Object.entries(box)) tile.style[side] = `${percent}%`;
    tile.addEventListener("click", () => this.onChoose(members[0]));
    this.tiles.set(place.file, tile);
    return tile;
  }

  /* Halves the files by their area, again and again, across whichever side is the longer. */
  divide(ranking, files, box) {
    if (files.length === 1) return [this.tile(ranking, files[0], box)];
    const total = files.reduce((sum, { area }) => sum + area, 0);
    let count = 1, area = files[0].area;
    while (count < files.length - 1 && area + files[count].area / 2 < total / 2) area += files[count++].area;
    const [start, size] = box.width * Overview.ASPECT > box.height ? ["left", "width"] : ["top", "height"], part = (box[size] * area) / total;
    return [...this.divide(ranking, files.slice(0, count), { ...box, [size]: part }),
      ...this.divide(ranking, files.slice(count), { ...box, [start]: box[start] + part, [size]: box[size] - part })];
  }

  /* Areas go by the square root, and the first files get more, or the one that matters could be too small to read. */
  show(ranking) {
    const all = ranking.groupedBy(({ file }) => file >= 0 && file), run = all.filter(([best]) => ranking.standing(best).ef);
    const files = run.slice(0, Overview.FILES).map((members) => ({ members, area: Math.sqrt(members.length) }));
    const total = files.reduce((sum, { area }) => sum + area, 0);
    files.slice(0, 5).forEach((file) => Object.assign(file, { area: Math.max(file.area, total / 10) }));
    this.node.hidden = all.length < 4 || run.length < 2;
    this.tiles.clear();
    this.map.replaceChildren(...(this.node.hidden ? [] : this.divide(ranking, files, { left: 0, top: 0, width: 100, height: 100 })));
    this.summary.textContent = `Overview: the failing tests ran ${run.length} of ${plural(all.length, "file")}, each with its best rank`;
  }

  select(chosen) {
    for (const [file, tile] of this.tiles) tile.setAttribute("aria-current", file === chosen);
  }
}
/* A tile is best about four times as wide as high, for its name, and the map is about five. */
Object.assign(Overview, { FILES: 150, ASPECT: 1.3 });
