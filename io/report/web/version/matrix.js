"use strict";
/* Which test ran which component. The layout is that of the engine's tiles (engine/spectrum/tile.h): a
 * bitmap of the components whose column differs from the one before, and then those columns. */
/* exported Matrix */

class Matrix {
  static async unpack({ packed, tiles, rowOfTest }) {
    const deflated = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Matrix(new Uint8Array(await new Response(stream).arrayBuffer()), tiles, rowOfTest);
  }

  constructor(bytes, tiles, rowOfTest) {
    const padded = (bits) => 8 * Math.ceil(bits / 64);
    let offset = 0;
    Object.assign(this, { bytes, rowOfTest });
    this.tiles = tiles.map(([firstRow, rows, first, components, columns]) => {
      const tile = { firstRow, rows, first, components, bitmap: offset, stride: padded(rows) };
      tile.columns = offset + padded(components);
      offset = tile.columns + columns * tile.stride;
      return tile;
    });
  }

  bit(offset, index) {
    return (this.bytes[offset + (index >> 3)] >> (index & 7)) & 1;
  }

  has(test) {
    return this.rowOfTest[test] >= 0;
  }

  /* A flag for each component. */
  pathOf(test, components) {
    const ran = new Uint8Array(components), row = this.rowOfTest[test];
    for (const tile of this.tiles.filter((t) => row >= t.firstRow && row < t.firstRow + t.rows)) {
      for (let c = 0, column = -1; c < tile.components; c++) {
        column += this.bit(tile.bitmap, c);
        ran[tile.first + c] = this.bit(tile.columns + column * tile.stride, row - tile.firstRow);
      }
    }
    return ran;
  }

  testsOf(component) {
    const rows = new Set();
    for (const tile of this.tiles.filter((t) => component >= t.first && component < t.first + t.components)) {
      let column = -1;
      for (let c = 0; c <= component - tile.first; c++) column += this.bit(tile.bitmap, c);
      for (let row = 0; row < tile.rows; row++)
        if (this.bit(tile.columns + column * tile.stride, row)) rows.add(tile.firstRow + row);
    }
    return [...this.rowOfTest.keys()].filter((test) => rows.has(this.rowOfTest[test]));
  }
}
