/* The view model of one device, as src/render/payload/device_payload.c writes it.

   A stop is a moment at which the cursor can stand. Stop 0 is the start. On most pages every event is
   a stop; one that has had to merge allocations skips some, which leaves a gap after a stop.
   Lifetimes are counted in stops, and one that ends at `stopCount` outlasts the page.

   A block is an allocation; what many blocks share is their kind. After the kept blocks come two sorts
   of stand-in, so that every view can treat them alike: the failed requests, which are never live,
   and the bundles of merged allocations (src/view/bundles.h), which have no address. */

import { readBlocks } from "./blocks.js";
import { positionOfTime } from "./clock.js";
import { ModuleTree } from "./modules.js";
import { slicePeriods } from "./periods.js";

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
 * @property {number} oomCount
 * @property {boolean} hasTimes
 * @property {boolean} opensByTime
 * @property {number} lastOfWork the event after which a run that died only tears down, or -1
 * @property {{ from: number, to: number }[]} pauses times between which nothing happens
 * @property {number} pauseWidth how long each is drawn
 * @property {boolean} hasAddresses
 * @property {boolean} hasSegments
 * @property {boolean} categoriesInferred
 * @property {boolean} stacksShortened
 * @property {Record<Measure, number | null>} peaks null for a measure that is not recorded
 * @property {number} peakStop
 * @property {number} focusStop where the page opens
 * @property {number} mergedAllocations
 * @property {boolean} mergedInPart the bundles lack some merged allocations, or their stacks
 * @property {number} droppedSpans
 * @property {string} command makes this page again
 * @property {string} pageStem starts the name of a page that the command makes
 * @property {string} grouping
 * @property {string[]} groupings those that the file records
 * @property {string} topLevel the grouping that the flamegraph opens with, or empty
 * @property {string} frames
 * @property {string[]} actions
 * @property {string[]} causes of an OOM
 * @property {string[]} labels the names of frames and sites
 * @property {string[]} files
 * @property {Record<number, string>} fxNodes by label
 * @property {Record<number, string>} sourceLines by label
 * @property {Record<number, string>} packages by the label of a site
 * @property {Context[]} contexts
 * @property {import("./modules.js").Module[]} modules the first stands for none
 * @property {string[]} tensorTexts
 * @property {Band[]} shares the columns of the model's table
 * @property {number[]} shareOfCategory by the category's band
 * @property {string[]} lanes the names of pools with their streams
 * @property {Record<string, Band[]>} bands by grouping, from the bottom up
 * @property {Range[]} ranges
 * @property {import("./periods.js").PeriodKind[]} periodKinds
 * @property {number} stepCount how many of the periods are steps; the phases follow
 * @property {import("./forecasts.js").ForecastEntry[]} forecasts
 * @property {import("./forecasts.js").Completion} [completion]
 * @property {Colors} colors
 */

/**
 * @typedef {object} Blocks
 * @property {number} keptCount
 * @property {number} firstBundle
 * @property {Int32Array} born
 * @property {Int32Array} freed
 * @property {Int32Array} released
 * @property {Int32Array} kind
 * @property {Float64Array} size
 * @property {Uint32Array} count the allocations that it stands for
 * @property {Float64Array} address this and the rest are for the kept blocks only
 * @property {Float64Array} bornEvent
 * @property {Float64Array} freedEvent Infinity for never
 * @property {Float64Array} releasedEvent
 */

/**
 * @typedef {object} Model
 * @property {Header} header
 * @property {number} stopCount
 * @property {{ event: Float64Array, time: Float64Array, position: Float64Array,
 *   action: Float64Array, block: Int32Array }} stops `position` is the time as it is drawn
 * @property {Record<Measure, Float64Array>} totals by stop; exact, whatever has been merged
 * @property {Blocks} blocks
 * @property {{ size: Float64Array, rounding: Float64Array, stack: Float64Array,
 *   freeStack: Float64Array, context: Float64Array, site: Float64Array, isAmount: Float64Array,
 *   module: Float64Array, forecasts: Float64Array }} kinds
 *   `forecasts` has a bit for each that frees it sooner or shrinks it
 * @property {(grouping: string) => Float64Array} bandOfKind
 * @property {{ operator: Float64Array, caller: Float64Array }} stacks labels, or -1
 * @property {(frames: string) => Float64Array} leafOfStack
 * @property {{ parent: Float64Array, label: Float64Array }} nodes node N is at index N - 1
 * @property {{ file: Float64Array, isUsers: Float64Array }} labels
 * @property {{ high: Float64Array, low: Float64Array }} addresses 32 bits each, sorted
 * @property {{ born: Float64Array, freed: Float64Array, address: Float64Array,
 *   size: Float64Array, lane: Float64Array }} spans segments
 * @property {{ stop: Float64Array, size: Float64Array, address: Float64Array, site: Float64Array,
 *   context: Float64Array, block: Float64Array }} extras events that no kept block accounts for
 * @property {{ stop: Float64Array, allocated: Float64Array, reserved: Float64Array }} gaps
 *   each with the highest totals within it
 * @property {{ kind: Float64Array, count: Float64Array }} families all the merged allocations
 * @property {{ stop: Float64Array, deviceFree: Float64Array, cachedFree: Float64Array,
 *   largestFree: Float64Array, cause: Float64Array }} failures -1 where not recorded
 * @property {number[]} oomStops
 * @property {ModuleTree} moduleTree
 * @property {{ block: Float64Array, name: Float64Array, shape: Float64Array,
 *   holder: Float64Array }} tensors the blocks that the recorder saw, in order, with their tensorTexts
 * @property {import("./periods.js").Periods} steps
 * @property {import("./periods.js").Periods} phases
 * @property {{ distance: Float64Array, bytes: Float64Array }} shifts where each forecast's
 *   difference from the recorded total changes, in stops from the last such place, and by how much
 * @property {Float64Array} forecastGapHighest by forecast, then by gap
 */

/**
 * The running total of the kept blocks, each from its birth until `ends`, plus what is merged.
 * @param {Blocks} blocks
 * @param {Float64Array} sizes
 * @param {Int32Array} ends
 * @param {Float64Array} merged
 */
function runningTotal(blocks, sizes, ends, merged) {
  const totals = new Float64Array(merged.length + 1);
  for (let block = 0; block < blocks.keptCount; block++) {
    totals[blocks.born[block]] += sizes[block];
    totals[ends[block]] -= sizes[block];
  }
  for (let stop = 0, sum = 0; stop < merged.length; stop++) {
    sum += totals[stop];
    totals[stop] = sum + merged[stop];
  }
  return totals.subarray(0, merged.length);
}

/**
 * For each stop, the block that its event is about, or -1.
 * @param {Record<string, Float64Array>} columns
 * @param {Blocks} blocks
 */
function findOwners({ stopEvent, kindIsAmount, extraStop, extraBlock, failureStop }, blocks) {
  const owners = new Int32Array(stopEvent.length).fill(-1);
  for (let block = 0; block < blocks.keptCount; block++) {
    const { born, freed, released } = blocks;
    if (kindIsAmount[blocks.kind[block]]) continue;
    if (stopEvent[born[block]] === blocks.bornEvent[block]) owners[born[block]] = block;
    if (stopEvent[freed[block]] === blocks.freedEvent[block]) owners[freed[block]] = block;
    if (stopEvent[released[block]] === blocks.releasedEvent[block]) owners[released[block]] = block;
  }
  extraStop.forEach((stop, i) => (owners[stop] = extraBlock[i]));
  failureStop.forEach((stop, i) => (owners[stop] = blocks.keptCount + i));
  owners[0] = -1;
  return owners;
}

/**
 * Each measure's merged bytes are stored as the difference from those of the one before.
 * @param {Record<string, Float64Array>} columns
 * @param {Blocks} blocks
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
  const periods = columnGroup(columns, "period");
  const position = columns.stopTime.map((time) => positionOfTime(header, time));
  return {
    header,
    stopCount: columns.stopEvent.length,
    stops: { ...columnGroup(columns, "stop"), position, block: findOwners(columns, blocks) },
    totals: readTotals(columns, blocks),
    blocks,
    kinds: columnGroup(columns, "kind"),
    bandOfKind: (grouping) => columns[`kindBand.${grouping}`],
    leafOfStack: (frames) => columns[`stackLeaf.${frames}`],
    stacks: columnGroup(columns, "stack"),
    nodes: columnGroup(columns, "node"),
    labels: columnGroup(columns, "label"),
    addresses: columnGroup(columns, "address"),
    spans: columnGroup(columns, "span"),
    extras: columnGroup(columns, "extra"),
    gaps: columnGroup(columns, "gap"),
    families: columnGroup(columns, "family"),
    failures: columnGroup(columns, "failure"),
    moduleTree: new ModuleTree(header.modules),
    tensors: columnGroup(columns, "tensor"),
    oomStops: [...columns.failureStop],
    steps: slicePeriods(periods, 0, header.stepCount),
    phases: slicePeriods(periods, header.stepCount),
    shifts: columnGroup(columns, "shift"),
    forecastGapHighest: columns.forecastGapHighest,
  };
}
