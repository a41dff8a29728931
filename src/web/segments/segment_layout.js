/* Which blocks are in which segments at one stop. */

import { addressDistance } from "../model/queries.js";

/** @typedef {import("../model/model.js").Model} Model */

/**
 * @typedef {{ span: number, size: number, blocks: number[], free: number,
 *   largestFree: number }} LaidSegment
 * @typedef {{ name: string, segments: LaidSegment[], reserved: number, free: number,
 *   largestFree: number }} Lane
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

/**
 * @param {Model} model
 * @param {LaidSegment} segment
 */
function measureHoles(model, segment) {
  const start = model.spans.address[segment.span];
  let filledTo = 0;
  const addHole = (/** @type {number} */ end) => {
    segment.free += Math.max(end - filledTo, 0);
    segment.largestFree = Math.max(segment.largestFree, end - filledTo);
  };
  for (const block of segment.blocks) {
    const offset = addressDistance(model, start, model.blocks.address[block]);
    addHole(offset);
    filledTo = Math.max(filledTo, offset + model.blocks.size[block]);
  }
  addHole(segment.size);
}

/**
 * @param {Model} model
 * @param {number} stop
 * @param {{ blocks: Uint32Array, spans: Uint32Array }} byAddress
 * @returns {Lane[]} most reserved first, each with its largest segment first
 */
export function lanesAt(model, stop, byAddress) {
  const { blocks, spans } = model;
  const active = byAddress.blocks.filter(
    (b) => blocks.born[b] <= stop && stop < blocks.released[b],
  );
  /** @type {Lane[]} */
  const lanes = model.header.lanes.map((name) => ({
    name,
    segments: [],
    reserved: 0,
    free: 0,
    largestFree: 0,
  }));
  let next = 0;
  for (const span of byAddress.spans) {
    if (spans.born[span] > stop || spans.freed[span] <= stop) continue;
    /** @type {LaidSegment} */
    const segment = { span, size: spans.size[span], blocks: [], free: 0, largestFree: 0 };
    for (; next < active.length; next++) {
      const offset = addressDistance(model, spans.address[span], blocks.address[active[next]]);
      if (offset >= segment.size) break;
      if (offset >= 0) segment.blocks.push(active[next]);
    }
    measureHoles(model, segment);
    const lane = lanes[spans.lane[span]];
    lane.segments.push(segment);
    lane.reserved += segment.size;
    lane.free += segment.free;
    lane.largestFree = Math.max(lane.largestFree, segment.largestFree);
  }
  for (const lane of lanes) lane.segments.sort((a, b) => b.size - a.size);
  return lanes.filter((lane) => lane.reserved > 0).sort((a, b) => b.reserved - a.reserved);
}
