/* The view model of one device, as src/render/payload/device_payload.c writes it.

   A stop is a moment at which the cursor can stand: every event, unless the page has had to merge
   allocations. Stop 0 is the start. Lifetimes are counted in stops, and one that ends at
   `stopCount` never ends. A block is an allocation; what many blocks share is their kind. */

/**
 * @typedef {{ name: string, color: string }} Band
 * @typedef {{ stream: string, metadata: string, compileContext: string, forwardFrames: string }} Context
 * @typedef {{ name: string, fromTime: number, toTime: number, fromEvent: number, toEvent: number }} Range
 * @typedef {"allocated" | "active" | "requested" | "reserved"} Measure
 * @typedef {Record<"other" | "mixed" | "pending" | "rounding" | "free" | "added" | "removed", string>} Colors
 */

/**
 * @typedef {object} Header
 * @property {number} eventCount
 * @property {boolean} hasTimes
 * @property {boolean} hasAddresses
 * @property {boolean} hasSegments
 * @property {boolean} categoriesInferred
 * @property {boolean} stacksShortened
 * @property {Record<Measure, number | null>} peaks null for a measure that is not recorded
 * @property {number} peakStop
 * @property {number} focusStop where the page opens
 * @property {number} mergedAllocations
 * @property {number} droppedSpans
 * @property {string} command makes this page again
 * @property {string} grouping
 * @property {string} frames
 * @property {string[]} actions
 * @property {string[]} labels the names of frames and sites
 * @property {string[]} files
 * @property {Record<number, string>} fxNodes by label
 * @property {Context[]} contexts
 * @property {string[]} lanes the names of pools with their streams
 * @property {Record<string, Band[]>} bands by grouping, from the bottom up
 * @property {Range[]} ranges
 * @property {Colors} colors
 */

/**
 * @typedef {object} Model
 * @property {Header} header
 * @property {number} stopCount
 * @property {{ event: Float64Array, time: Float64Array, action: Float64Array }} stops
 * @property {Record<Measure, Float64Array>} totals by stop; exact, whatever has been merged
 * @property {{ born: Float64Array, freed: Float64Array, released: Float64Array,
 *   kind: Float64Array, address: Float64Array, size: Float64Array }} blocks
 * @property {{ rounding: Float64Array, stack: Float64Array, freeStack: Float64Array,
 *   context: Float64Array, site: Float64Array, isAmount: Float64Array }} kinds
 * @property {(grouping: string) => Float64Array} bandOfKind
 * @property {(frames: string) => Float64Array} leafOfStack
 * @property {{ parent: Float64Array, label: Float64Array }} nodes node N is at index N - 1
 * @property {{ file: Float64Array, isUsers: Float64Array }} labels
 * @property {{ high: Float64Array, low: Float64Array }} addresses 32 bits each, sorted
 * @property {{ born: Float64Array, freed: Float64Array, address: Float64Array,
 *   size: Float64Array, lane: Float64Array }} spans segments
 * @property {{ stop: Float64Array, size: Float64Array, address: Float64Array, site: Float64Array,
 *   context: Float64Array, block: Float64Array }} extras events that no kept block accounts for
 * @property {Float64Array} checkpoints the stops at which merged bytes are known by site
 * @property {{ stop: Float64Array, kind: Float64Array, bytes: Float64Array }} remainders
 * @property {number[]} oomStops
 */

/**
 * The running total of blocks that each count from their birth until `ends`, plus what is merged.
 * @param {Model["blocks"]} blocks
 * @param {Float64Array} sizes
 * @param {Float64Array} ends
 * @param {Float64Array} merged
 */
function runningTotal(blocks, sizes, ends, merged) {
  const totals = new Float64Array(merged.length + 1);
  for (let block = 0; block < sizes.length; block++) {
    totals[blocks.born[block]] += sizes[block];
    totals[ends[block]] -= sizes[block];
  }
  for (let stop = 0, sum = 0; stop < merged.length; stop++) {
    sum += totals[stop];
    totals[stop] = sum + merged[stop];
  }
  return totals.subarray(0, merged.length);
}

/** @param {Record<string, Float64Array>} columns */
function readBlocks(columns) {
  const freed = columns.blockLife.map((life, i) => columns.blockBorn[i] + life);
  return {
    born: columns.blockBorn,
    freed,
    released: columns.blockWait.map((wait, i) => freed[i] + wait),
    kind: columns.blockKind,
    address: columns.blockAddress,
    size: columns.blockKind.map((kind) => columns.kindSize[kind]),
  };
}

/**
 * Each measure's merged bytes are stored as the difference from those of the one before.
 * @param {Record<string, Float64Array>} columns
 * @param {Model["blocks"]} blocks
 */
function readTotals(columns, blocks) {
  const mergedActive = columns.stopMergedActive.map((v, i) => v + columns.stopMergedAllocated[i]);
  const mergedRequested = columns.stopMergedRequested.map((v, i) => v + mergedActive[i]);
  const requested = blocks.size.map((size, i) => size - columns.kindRounding[blocks.kind[i]]);
  return {
    allocated: runningTotal(blocks, blocks.size, blocks.freed, columns.stopMergedAllocated),
    active: runningTotal(blocks, blocks.size, blocks.released, mergedActive),
    requested: runningTotal(blocks, requested, blocks.released, mergedRequested),
    reserved: columns.stopReserved,
  };
}

/**
 * Gathers the columns whose names start with a prefix: kindFreeStack becomes `freeStack`.
 * @param {Record<string, Float64Array>} columns
 * @param {string} prefix
 * @returns {any}
 */
function columnGroup(columns, prefix) {
  const names = Object.keys(columns).filter((name) => name.startsWith(prefix));
  const shortName = (/** @type {string} */ name) =>
    name[prefix.length].toLowerCase() + name.slice(prefix.length + 1);
  return Object.fromEntries(names.map((name) => [shortName(name), columns[name]]));
}

/**
 * @param {import("./payload.js").Payload} payload
 * @returns {Model}
 */
export function buildModel({ header, columns }) {
  const blocks = readBlocks(columns);
  const oom = header.actions.indexOf("oom");
  return {
    header,
    stopCount: columns.stopEvent.length,
    stops: columnGroup(columns, "stop"),
    totals: readTotals(columns, blocks),
    blocks,
    kinds: columnGroup(columns, "kind"),
    bandOfKind: (grouping) => columns[`kindBand.${grouping}`],
    leafOfStack: (frames) => columns[`stackLeaf.${frames}`],
    nodes: columnGroup(columns, "node"),
    labels: columnGroup(columns, "label"),
    addresses: columnGroup(columns, "address"),
    spans: columnGroup(columns, "span"),
    extras: columnGroup(columns, "extra"),
    checkpoints: columns.checkpointStop,
    remainders: columnGroup(columns, "remainder"),
    oomStops: [...columns.extraStop.filter((stop) => columns.stopAction[stop] === oom)],
  };
}
