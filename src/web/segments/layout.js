/* Which blocks are in which segments at one stop. */

import { addressDistance } from "../model/queries.js";

/** @typedef {import("../model/model.js").Model} Model */

/**
 * @typedef {{ name: string, spans: number[], reserved: number, free: number,
 *   largestFree: number }} Lane its largest segment is first
 */

/** @typedef {{ span: number, offset: number, size: number }} Hole free bytes in a row */

/**
 * The indexes of a column of addresses, in order of address. A counting sort, since an address is
 * itself an index.
 * @param {Model} model
 * @param {Float64Array} addresses
 */
export function orderByAddress(model, addresses) {
  const starts = new Uint32Array(model.addresses.low.length + 1);
  for (const address of addresses) starts[address + 1]++;
  for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
  const order = new Uint32Array(addresses.length);
  addresses.forEach((address, index) => (order[starts[address]++] = index));
  return order;
}

/** All sorting is done once, so that moving to another stop takes only a pass over the blocks. */
export class SegmentLayout {
  /** @param {Model} model */
  constructor(model) {
    const { blocks, spans } = model;
    this.model = model;
    this.blocksByAddress = orderByAddress(model, blocks.address);
    this.spansByAddress = orderByAddress(model, spans.address);
    this.spansBySize = [...this.spansByAddress].sort((a, b) => spans.size[b] - spans.size[a]);
    /** By span. Its blocks are those from `first` up to `end` in the lists below. */
    this.first = new Uint32Array(spans.size.length);
    this.end = new Uint32Array(spans.size.length);
    this.free = new Float64Array(spans.size.length);
    this.largestFree = new Float64Array(spans.size.length);
    /** The active blocks by address, and where each begins in its segment. */
    this.active = new Uint32Array(blocks.keptCount);
    this.offsets = new Float64Array(blocks.keptCount);
    /** @type {Lane[]} most reserved first */
    this.lanes = [];
    /** Bytes that the totals have and the page cannot place, since it has merged or dropped them. */
    this.missing = { blocks: 0, segments: 0 };
  }

  /**
   * Lists the active blocks, and returns their number and bytes.
   * @param {number} stop
   */
  findActive(stop) {
    const { born, released, size } = this.model.blocks;
    const { blocksByAddress, active } = this;
    let count = 0;
    let bytes = 0;
    for (let i = 0; i < blocksByAddress.length; i++) {
      const block = blocksByAddress[i];
      if (born[block] > stop || released[block] <= stop) continue;
      active[count++] = block;
      bytes += size[block];
    }
    return { count, bytes };
  }

  /**
   * @param {number} span
   * @param {number} first the first active block that no lower segment holds
   * @param {number} count of active blocks
   */
  fill(span, first, count) {
    const { model, active, offsets } = this;
    const start = model.spans.address[span];
    const size = model.spans.size[span];
    let filledTo = 0;
    let free = 0;
    let largest = 0;
    let next = (this.first[span] = first);
    for (; next < count; next++) {
      const offset = addressDistance(model, start, model.blocks.address[active[next]]);
      if (offset >= size) break;
      if (offset < 0) {
        this.first[span]++;
        continue;
      }
      offsets[next] = offset;
      free += Math.max(offset - filledTo, 0);
      largest = Math.max(largest, offset - filledTo);
      filledTo = Math.max(filledTo, offset + model.blocks.size[active[next]]);
    }
    this.end[span] = next;
    this.free[span] = free + Math.max(size - filledTo, 0);
    this.largestFree[span] = Math.max(largest, size - filledTo);
  }

  /** @param {number} stop */
  groupLanes(stop) {
    const { spans, header } = this.model;
    /** @type {Lane[]} */
    const lanes = header.lanes.map((name) => {
      return { name, spans: [], reserved: 0, free: 0, largestFree: 0 };
    });
    for (const span of this.spansBySize) {
      if (spans.born[span] > stop || spans.freed[span] <= stop) continue;
      const lane = lanes[spans.lane[span]];
      lane.spans.push(span);
      lane.reserved += spans.size[span];
      lane.free += this.free[span];
      lane.largestFree = Math.max(lane.largestFree, this.largestFree[span]);
    }
    return lanes.filter((lane) => lane.reserved > 0).sort((a, b) => b.reserved - a.reserved);
  }

  /** @param {number} stop */
  moveTo(stop) {
    const { spans, totals } = this.model;
    const active = this.findActive(stop);
    let next = 0;
    for (const span of this.spansByAddress) {
      if (spans.born[span] > stop || spans.freed[span] <= stop) continue;
      this.fill(span, next, active.count);
      next = this.end[span];
    }
    this.lanes = this.groupLanes(stop);
    const reserved = this.lanes.reduce((sum, lane) => sum + lane.reserved, 0);
    this.missing = {
      blocks: totals.active[stop] - active.bytes,
      segments: totals.reserved[stop] - reserved,
    };
  }

  /** @returns {Hole | null} null if nothing is free */
  largestHole() {
    const size = Math.max(0, ...this.lanes.map((lane) => lane.largestFree));
    const spans = this.lanes.flatMap((lane) => lane.spans);
    const span = spans.find((candidate) => this.largestFree[candidate] === size);
    if (size === 0 || span === undefined) return null;
    let next = this.first[span];
    while (next < this.end[span] && this.holeBefore(span, next) !== size) next++;
    const end = next < this.end[span] ? this.offsets[next] : this.model.spans.size[span];
    return { span, offset: end - size, size };
  }

  /**
   * The bytes of the hole in a segment that ends at one of its blocks, or at its own end.
   * @param {number} span
   * @param {number} next that block's position, or the segment's `end`
   */
  holeBefore(span, next) {
    const { active, offsets, model } = this;
    const from =
      next > this.first[span] ? offsets[next - 1] + model.blocks.size[active[next - 1]] : 0;
    return (next < this.end[span] ? offsets[next] : model.spans.size[span]) - from;
  }
}
