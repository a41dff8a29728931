/* What the timeline stacks up, from the bottom: bands, and within them single allocations. In a
   gap it stacks only what is live from one side to the other. */

import { bandsOf, MERGED_NAME } from "../model/queries.js";

/** @typedef {import("../shell/session.js").Session} Session */

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {string} color
 * @property {number} band its index among the totals of bandTotals()
 * @property {boolean} isDimmed
 * @property {number} block the one allocation that it is, or -1
 * @property {number} group the index of the shared layer that it is, or is drawn just above
 * @property {number} first its first column
 * @property {Float64Array} bottoms in bytes, from `first` on
 * @property {Float64Array} tops
 */

/** Zoomed in to this many events or fewer, single allocations show. */
const MOST_EVENTS_FOR_DETAIL = 2500;
const MOST_STRIPES = 500;

/**
 * For each stop, the first column that shows it or what comes later.
 * @param {number} stopCount
 * @param {Int32Array} stops by column
 */
function firstColumns(stopCount, stops) {
  const columnOfStop = new Int32Array(stopCount + 1).fill(stops.length);
  for (let column = 0, next = 0; column < stops.length; column++) {
    columnOfStop.fill(column, next, stops[column] + 1);
    next = stops[column] + 1;
  }
  return columnOfStop;
}

export class Layers {
  /**
   * @param {Session} session
   * @param {import("./axis.js").Samples} samples
   * @param {boolean} isZoomed
   * @param {number} height in pixels
   */
  constructor(session, samples, isZoomed, height) {
    const { model, state } = session;
    const { stops, inGap } = samples;
    this.session = session;
    this.blocks = model.blocks;
    this.samples = samples;
    this.columns = stops.length;
    this.byAllocation = state.by === "allocation";
    this.bands = bandsOf(model, state.by);
    this.highest = Math.max(1, ...samples.allocated);
    this.columnOfBirth = firstColumns(model.stopCount, stops);
    // What is gone by the stop after a gap may have gone anywhere within it.
    const reached = stops.map((stop, column) => stop + inGap[column]);
    this.columnOfFree = firstColumns(model.stopCount, reached);
    const events = model.stops.event[reached[this.columns - 1]] - model.stops.event[stops[0]];
    const isClose = isZoomed && events <= MOST_EVENTS_FOR_DETAIL;
    // Close up, what is live throughout is left below the axis, which makes room for the rest.
    // A forecast may free that too.
    const steady = isClose && !session.forecast ? this.steadyBytes() : 0;
    this.floor = steady > this.highest / 2 && steady < this.highest ? steady : 0;
    const thinnest = ((this.highest - this.floor) / height) * (this.byAllocation ? 0.3 : 2);
    this.stripes = new Set(isClose || this.byAllocation ? this.chooseStripes(thinnest) : []);
    /** The top of all that has been stacked. */
    this.filled = new Float64Array(this.columns).fill(this.floor);
    /** @type {Layer[]} */
    this.layers = [];
    this.stack(this.addUpGroups());
  }

  /** @param {number} block */
  firstColumn(block) {
    return this.columnOfBirth[this.blocks.born[block]];
  }

  /** @param {number} block */
  endColumn(block) {
    return this.columnOfFree[this.blocks.freed[block]];
  }

  /** @param {number} block */
  columnCount(block) {
    return this.endColumn(block) - this.firstColumn(block);
  }

  /** @param {number} block */
  isDrawn(block) {
    const count = this.columnCount(block);
    return count > 0 && (this.floor === 0 || count < this.columns);
  }

  steadyBytes() {
    const isSteady = (/** @type {number} */ block) => this.columnCount(block) === this.columns;
    return this.blocks.size.reduce((sum, size, i) => sum + (isSteady(i) ? size : 0), 0);
  }

  /** @param {number} thinnest in bytes */
  chooseStripes(thinnest) {
    const { size, keptCount } = this.blocks;
    const blocks = [];
    for (let block = 0; block < keptCount; block++) {
      if (size[block] >= thinnest && this.isDrawn(block)) blocks.push(block);
    }
    const area = (/** @type {number} */ block) => size[block] * this.columnCount(block);
    return blocks.sort((a, b) => area(b) - area(a)).slice(0, MOST_STRIPES);
  }

  /**
   * Each band has two groups: what is selected, and the rest.
   * @param {number} block
   */
  groupOf(block) {
    const isSelected = this.session.matches?.blocks[block];
    return this.bands.ofKind[this.blocks.kind[block]] * 2 + (isSelected ? 0 : 1);
  }

  addUpGroups() {
    const { size } = this.blocks;
    const length = this.bands.bands.length * 2;
    const groups = Array.from({ length }, () => new Float64Array(this.columns + 1));
    for (let block = 0; block < size.length; block++) {
      if (!this.isDrawn(block) || this.stripes.has(block)) continue;
      const changes = groups[this.groupOf(block)];
      changes[this.firstColumn(block)] += size[block];
      changes[this.endColumn(block)] -= size[block];
    }
    for (const bytes of groups) {
      for (let column = 1; column <= this.columns; column++) bytes[column] += bytes[column - 1];
    }
    return groups;
  }

  /**
   * @param {number} group
   * @param {number} block
   * @param {(column: number) => number} bytes
   */
  add(group, block, bytes) {
    const { model, matches } = this.session;
    const first = block < 0 ? 0 : this.firstColumn(block);
    const end = block < 0 ? this.columns : this.endColumn(block);
    const bottoms = this.filled.slice(first, end);
    for (let column = first; column < end; column++) this.filled[column] += bytes(column);
    const tops = this.filled.slice(first, end);
    const band = group >> 1;
    const look = this.bands.bands[band] ?? { name: MERGED_NAME, color: model.header.colors.mixed };
    const isDimmed = matches !== null && group % 2 === 1;
    this.layers.push({ ...look, band, isDimmed, block, group, first, bottoms, tops });
  }

  /** @param {Float64Array[]} groups */
  stack(groups) {
    const { born, freed, size } = this.blocks;
    const addStripe = (/** @type {number} */ block) =>
      this.add(this.groupOf(block), block, () => size[block]);
    const stripes = [...this.stripes].sort((a, b) => born[a] - born[b] || freed[b] - freed[a]);
    groups.forEach((bytes, group) => {
      if (bytes.some((value) => value > 0)) this.add(group, -1, (column) => bytes[column]);
      if (!this.byAllocation) stripes.filter((b) => this.groupOf(b) === group).forEach(addStripe);
    });
    if (this.byAllocation) stripes.forEach(addStripe);
    if (this.session.model.header.mergedInPart) {
      const { allocated, inGap } = this.samples;
      this.add(groups.length + 1, -1, (i) => (inGap[i] ? 0 : allocated[i] - this.filled[i]));
    }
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
    let top = layer.bottoms[column];
    for (let block = 0; block < this.blocks.keptCount; block++) {
      if (this.firstColumn(block) > column || this.endColumn(block) <= column) continue;
      if (!this.isDrawn(block) || this.stripes.has(block)) continue;
      if (this.groupOf(block) === layer.group) top += this.blocks.size[block];
      if (bytes < top) return { layer, block };
    }
    return { layer, block: -1 };
  }
}
