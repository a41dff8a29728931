/* What the timeline stacks up, from the bottom: bands, and within them single allocations. */

import { bandsOf, lowerBound, MERGED_NAME } from "../model/queries.js";

/** @typedef {import("../shell/session.js").Session} Session */

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {string} color
 * @property {boolean} isDimmed
 * @property {number} block the one allocation that it is, or -1
 * @property {number} group the index of the shared layer that it is, or is drawn just above
 * @property {number} first its columns
 * @property {number} end
 * @property {Float64Array} bottoms in bytes, from `first` on
 * @property {Float64Array} tops
 */

/** Zoomed in to this many events or fewer, single allocations show. */
const MOST_STOPS_FOR_DETAIL = 2500;
const MOST_STRIPES = 500;

export class Layers {
  /**
   * @param {Session} session
   * @param {import("./timeline_axis.js").TimelineAxis} axis
   * @param {number} columns
   * @param {number} height in pixels
   */
  constructor(session, axis, columns, height) {
    const { model, state } = session;
    const { stops, onCheckpoints } = axis.sample(columns);
    this.session = session;
    this.stops = stops;
    this.byAllocation = state.by === "allocation";
    this.bands = bandsOf(model, state.by);
    this.highest = stops.reduce((most, stop) => Math.max(most, model.totals.allocated[stop]), 1);
    this.columnOfStop = this.mapStops();
    const isClose = stops[columns - 1] - stops[0] <= MOST_STOPS_FOR_DETAIL && axis.isZoomed;
    // Close up, what is live throughout is left below the axis, which makes room for the rest.
    const steady = isClose ? this.steadyBytes() : 0;
    this.floor = steady > this.highest / 2 && steady < this.highest ? steady : 0;
    const thinnest = ((this.highest - this.floor) / height) * (this.byAllocation ? 0.3 : 2);
    this.stripes = new Set(isClose || this.byAllocation ? this.chooseStripes(thinnest) : []);
    this.layers = this.stack(this.addUpGroups(onCheckpoints));
  }

  /** For each stop, the first column that shows it or a later one. */
  mapStops() {
    const { stops } = this;
    const columnOfStop = new Int32Array(this.session.model.stopCount + 1).fill(stops.length);
    for (let column = 0, next = 0; column < stops.length; column++) {
      columnOfStop.fill(column, next, stops[column] + 1);
      next = stops[column] + 1;
    }
    return columnOfStop;
  }

  /** @param {number} block */
  columnCount(block) {
    const { born, freed } = this.session.model.blocks;
    return this.columnOfStop[freed[block]] - this.columnOfStop[born[block]];
  }

  /** @param {number} block */
  isDrawn(block) {
    const count = this.columnCount(block);
    return count > 0 && (this.floor === 0 || count < this.stops.length);
  }

  steadyBytes() {
    const isSteady = (/** @type {number} */ block) => this.columnCount(block) === this.stops.length;
    return this.session.model.blocks.size.reduce(
      (sum, size, i) => sum + (isSteady(i) ? size : 0),
      0,
    );
  }

  /** @param {number} thinnest in bytes */
  chooseStripes(thinnest) {
    const { size } = this.session.model.blocks;
    const blocks = [];
    for (let block = 0; block < size.length; block++) {
      if (size[block] >= thinnest && this.isDrawn(block)) blocks.push(block);
    }
    const area = (/** @type {number} */ block) => size[block] * this.columnCount(block);
    return blocks.sort((a, b) => area(b) - area(a)).slice(0, MOST_STRIPES);
  }

  /**
   * Each band has two groups: what the search matches, and the rest.
   * @param {number} block
   */
  groupOf(block) {
    const { model, matches } = this.session;
    return this.bands.ofKind[model.blocks.kind[block]] * 2 + (matches?.[block] ? 0 : 1);
  }

  /** @param {boolean} onCheckpoints */
  addUpGroups(onCheckpoints) {
    const { blocks, remainders } = this.session.model;
    const { stops, columnOfStop } = this;
    const length = this.bands.bands.length * 2;
    const groups = Array.from({ length }, () => new Float64Array(stops.length + 1));
    for (let block = 0; block < blocks.size.length; block++) {
      if (!this.isDrawn(block) || this.stripes.has(block)) continue;
      const changes = groups[this.groupOf(block)];
      changes[columnOfStop[blocks.born[block]]] += blocks.size[block];
      changes[columnOfStop[blocks.freed[block]]] -= blocks.size[block];
    }
    for (const bytes of groups) {
      for (let column = 1; column < stops.length; column++) bytes[column] += bytes[column - 1];
    }
    for (let column = 0; onCheckpoints && column < stops.length; column++) {
      let i = lowerBound(remainders.stop, stops[column]);
      for (; remainders.stop[i] === stops[column]; i++) {
        groups[this.bands.ofKind[remainders.kind[i]] * 2 + 1][column] += remainders.bytes[i];
      }
    }
    return groups;
  }

  /** @param {Float64Array[]} groups */
  stack(groups) {
    const { model, matches } = this.session;
    const { born, freed, size } = model.blocks;
    const filled = new Float64Array(this.stops.length).fill(this.floor);
    /** @type {Layer[]} */
    const layers = [];
    /** @type {(group: number, block: number, bytes: (column: number) => number) => void} */
    const add = (group, block, bytes) => {
      const first = block < 0 ? 0 : this.columnOfStop[born[block]];
      const end = block < 0 ? filled.length : this.columnOfStop[freed[block]];
      const bottoms = filled.slice(first, end);
      for (let column = first; column < end; column++) filled[column] += bytes(column);
      const merged = { name: MERGED_NAME, color: model.header.colors.mixed };
      const band = this.bands.bands[group >> 1] ?? merged;
      const isDimmed = matches !== null && group % 2 === 1;
      const tops = filled.slice(first, end);
      layers.push({ ...band, isDimmed, block, group, first, end, bottoms, tops });
    };
    const addStripe = (/** @type {number} */ block) =>
      add(this.groupOf(block), block, () => size[block]);
    const stripes = [...this.stripes].sort((a, b) => born[a] - born[b] || freed[b] - freed[a]);
    groups.forEach((bytes, group) => {
      if (bytes.some((value, i) => value > 0 && i < filled.length)) add(group, -1, (i) => bytes[i]);
      if (!this.byAllocation) stripes.filter((b) => this.groupOf(b) === group).forEach(addStripe);
    });
    if (this.byAllocation) stripes.forEach(addStripe);
    if (model.header.mergedAllocations > 0) {
      add(groups.length + 1, -1, (i) => model.totals.allocated[this.stops[i]] - filled[i]);
    }
    return layers;
  }

  /**
   * The layer at a point and, unless it has been merged, the allocation there.
   * @param {number} column
   * @param {number} bytes
   */
  find(column, bytes) {
    const layer = this.layers.find(
      ({ first, bottoms, tops }) =>
        bottoms[column - first] <= bytes && bytes < tops[column - first],
    );
    if (!layer || layer.block >= 0) return { layer, block: layer?.block ?? -1 };
    const { born, freed, size } = this.session.model.blocks;
    const stop = this.stops[column];
    let top = layer.bottoms[column];
    for (let block = 0; block < size.length; block++) {
      if (born[block] > stop || freed[block] <= stop || !this.isDrawn(block)) continue;
      if (this.groupOf(block) === layer.group && !this.stripes.has(block)) top += size[block];
      if (bytes < top) return { layer, block };
    }
    return { layer, block: -1 };
  }
}
