/* Which blocks are in which segments at one stop. */

import { addressDistance } from "../model/queries.js";

/** @typedef {import("../model/model.js").Model} Model */

/**
 * @typedef {object} LaidSegment
 * @property {number} span
 * @property {number} size
 * @property {number} free
 * @property {number} largestFree
 * @property {number} first its blocks, as positions in the layout's lists
 * @property {number} end
 */

/**
 * @typedef {{ name: string, segments: LaidSegment[], reserved: number, free: number,
 *   largestFree: number }} Lane its largest segment is first
 */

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
    /** @type {LaidSegment[]} by span */
    this.segments = Array.from(spans.size, (size, span) => {
      return { span, size, free: 0, largestFree: 0, first: 0, end: 0 };
    });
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
   * @param {LaidSegment} segment
   * @param {number} first the first active block that no lower segment holds
   * @param {number} count of active blocks
   */
  fill(segment, first, count) {
    const { model, active, offsets } = this;
    const start = model.spans.address[segment.span];
    let filledTo = 0;
    segment.first = first;
    segment.free = segment.largestFree = 0;
    for (segment.end = first; segment.end < count; segment.end++) {
      const block = active[segment.end];
      const offset = addressDistance(model, start, model.blocks.address[block]);
      if (offset >= segment.size) break;
      if (offset < 0) {
        segment.first++;
        continue;
      }
      offsets[segment.end] = offset;
      segment.free += Math.max(offset - filledTo, 0);
      segment.largestFree = Math.max(segment.largestFree, offset - filledTo);
      filledTo = Math.max(filledTo, offset + model.blocks.size[block]);
    }
    segment.free += Math.max(segment.size - filledTo, 0);
    segment.largestFree = Math.max(segment.largestFree, segment.size - filledTo);
  }

  /** @param {number} stop */
  groupLanes(stop) {
    const { spans, header } = this.model;
    /** @type {Lane[]} */
    const lanes = header.lanes.map((name) => {
      return { name, segments: [], reserved: 0, free: 0, largestFree: 0 };
    });
    for (const span of this.spansBySize) {
      if (spans.born[span] > stop || spans.freed[span] <= stop) continue;
      const segment = this.segments[span];
      const lane = lanes[spans.lane[span]];
      lane.segments.push(segment);
      lane.reserved += segment.size;
      lane.free += segment.free;
      lane.largestFree = Math.max(lane.largestFree, segment.largestFree);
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
      this.fill(this.segments[span], next, active.count);
      next = this.segments[span].end;
    }
    this.lanes = this.groupLanes(stop);
    const reserved = this.lanes.reduce((sum, lane) => sum + lane.reserved, 0);
    this.missing = {
      blocks: totals.active[stop] - active.bytes,
      segments: totals.reserved[stop] - reserved,
    };
  }

  /**
   * The bytes of the hole in a segment that ends at one of its blocks, or at its own end.
   * @param {LaidSegment} segment
   * @param {number} next that block's position, or the segment's `end`
   */
  holeBefore(segment, next) {
    const { active, offsets, model } = this;
    const from = next > segment.first ? offsets[next - 1] + model.blocks.size[active[next - 1]] : 0;
    return (next < segment.end ? offsets[next] : segment.size) - from;
  }
}
