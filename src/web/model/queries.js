/* Questions that several views ask of the model. */

import { countText } from "../widgets/format.js";

/** @typedef {import("./model.js").Model} Model */

export const MERGED_NAME = "other merged allocations";

/**
 * The position of the first item that is at least `value`.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
export function lowerBound(sorted, value) {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The last stop at or before an event.
 * @param {Model} model
 * @param {number} event
 */
export function stopOfEvent(model, event) {
  return Math.max(lowerBound(model.stops.event, event + 1) - 1, 0);
}

/**
 * Whether a stop comes after the OOM that the run died of.
 * @param {Model} model
 * @param {number} stop
 */
export function isInTeardown({ header, stops }, stop) {
  return header.lastOfWork >= 0 && stops.event[stop] > header.lastOfWork;
}

/**
 * @param {Model} model
 * @param {number} stop
 */
export function stopName(model, stop) {
  const { eventCount, peakStop } = model.header;
  const event = model.stops.event[stop];
  if (eventCount === 0) return "the time of the snapshot";
  const place = event === eventCount ? "the end" : `event ${countText(event)}`;
  const name = event < 0 ? "the start" : place;
  if (stop === peakStop) return `the peak (${name})`;
  return failureOf(model, blockOfStop(model, stop)) >= 0 ? `the OOM (${name})` : name;
}

/**
 * @param {Model} model
 * @param {Measure} measure
 * @param {number} stop
 * @typedef {import("./model.js").Measure} Measure
 */
export function totalAt(model, measure, stop) {
  return model.header.peaks[measure] === null ? null : model.totals[measure][stop];
}

/**
 * The bands that colour a grouping. Single allocations take the colours of their sites.
 * @param {Model} model
 * @param {string} grouping
 */
export function bandsOf(model, grouping) {
  const name = grouping === "allocation" ? "site" : grouping;
  return { bands: model.header.bands[name], ofKind: model.bandOfKind(name) };
}

/**
 * @typedef {object} Holdings what is allocated at one stop
 * @property {number[]} kinds those that hold anything
 * @property {Float64Array} bytes by kind
 * @property {Uint32Array} counts by kind
 * @property {Float64Array} matched by kind: the bytes that are selected
 * @property {number} merged bytes of which the page knows only the total
 */

/**
 * @param {Model} model
 * @param {number} stop
 * @param {import("./search.js").Matches | null} matches
 * @returns {Holdings}
 */
export function holdingsAt(model, stop, matches) {
  const { born, freed, kind: kindOf, size, count } = model.blocks;
  const kindCount = model.kinds.site.length;
  const bytes = new Float64Array(kindCount);
  const matched = new Float64Array(kindCount);
  const counts = new Uint32Array(kindCount);
  for (let block = 0; block < born.length; block++) {
    if (born[block] > stop || freed[block] <= stop) continue;
    bytes[kindOf[block]] += size[block];
    counts[kindOf[block]] += count[block];
    if (matches?.blocks[block]) matched[kindOf[block]] += size[block];
  }
  const kinds = [];
  let merged = model.totals.allocated[stop];
  for (let kind = 0; kind < kindCount; kind++) {
    if (bytes[kind] > 0) kinds.push(kind);
    merged -= bytes[kind];
  }
  return { kinds, bytes, counts, matched, merged };
}

/**
 * The allocated bytes beyond what was asked for.
 * @param {Model} model
 * @param {Holdings} holdings
 */
export function roundingOf(model, { kinds, counts }) {
  return kinds.reduce((sum, kind) => sum + model.kinds.rounding[kind] * counts[kind], 0);
}

/**
 * The bands, each with the bytes that it holds and those of them that are selected.
 * @param {Model} model
 * @param {Holdings} holdings
 * @param {string} grouping
 */
export function bandTotals(model, holdings, grouping) {
  const { bands, ofKind } = bandsOf(model, grouping);
  const totals = bands.map((band) => ({ ...band, bytes: 0, matched: 0 }));
  for (const kind of holdings.kinds) {
    totals[ofKind[kind]].bytes += holdings.bytes[kind];
    totals[ofKind[kind]].matched += holdings.matched[kind];
  }
  if (model.header.mergedInPart) {
    const color = model.header.colors.mixed;
    totals.push({ name: MERGED_NAME, color, bytes: holdings.merged, matched: 0 });
  }
  return totals;
}

/**
 * The labels of a stack, innermost first.
 * @param {Model} model
 * @param {number} stack
 * @param {string} frames
 */
export function stackLabels(model, stack, frames) {
  const labels = [];
  let node = model.leafOfStack(frames)[stack];
  for (; node > 0; node = model.nodes.parent[node - 1]) labels.push(model.nodes.label[node - 1]);
  return labels;
}

/**
 * @param {Model} model
 * @param {number} address its index
 */
export function addressText(model, address) {
  const high = model.addresses.high[address];
  const low = model.addresses.low[address].toString(16);
  return high > 0 ? `0x${high.toString(16)}${low.padStart(8, "0")}` : `0x${low}`;
}

/**
 * The bytes from one address up to another, each given by its index.
 * @param {Model} model
 * @param {number} from
 * @param {number} to
 */
export function addressDistance({ addresses }, from, to) {
  const high = addresses.high[to] - addresses.high[from];
  return high * 2 ** 32 + (addresses.low[to] - addresses.low[from]);
}

/**
 * @param {Model} model
 * @param {number} block
 */
export function siteOfBlock(model, block) {
  return model.header.labels[model.kinds.site[model.blocks.kind[block]]];
}

/**
 * The block or failed request that a stop's event is about, or -1.
 * @param {Model} model
 * @param {number} stop
 */
export function blockOfStop(model, stop) {
  return model.stops.block[stop];
}

/**
 * The index of the failed request that a block stands for, or -1.
 * @param {Model} model
 * @param {number} block
 */
export function failureOf({ blocks }, block) {
  return block >= blocks.keptCount && block < blocks.firstBundle ? block - blocks.keptCount : -1;
}

/**
 * What `snapviz record` saw a block to be. Each text is empty where it is unknown.
 * @param {Model} model
 * @param {number} block
 */
export function tensorOfBlock({ header, tensors, kinds, blocks }, block) {
  const row = lowerBound(tensors.block, block);
  const [name, shape, holder] = [tensors.name, tensors.shape, tensors.holder].map((column) =>
    tensors.block[row] === block ? header.tensorTexts[column[row]] : "",
  );
  const module = header.modules[kinds.module[blocks.kind[block]]];
  /** @type {(owner: string) => string} */
  const within = (owner) => (name && owner ? `${owner}.${name}` : name);
  return { name: within(module.name), folded: within(module.folded), shape, holder };
}

/**
 * The name that tells most about a block: its tensor's, else its module's and its site.
 * @param {Model} model
 * @param {number} block
 */
export function blockName(model, block) {
  const module = model.header.modules[model.kinds.module[model.blocks.kind[block]]];
  const place = [module.name, siteOfBlock(model, block)].filter(Boolean).join(", ");
  return tensorOfBlock(model, block).name || place;
}
