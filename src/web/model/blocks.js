/* Puts together the table of blocks that model.js describes. */

import { lowerBound } from "./queries.js";

/**
 * @typedef {Record<string, Float64Array>} Columns
 * @typedef {import("./model.js").Blocks} Blocks
 */

/**
 * Returns a function that gives the first stop at or after an event.
 * @param {Float64Array} events by stop
 * @returns {(event: number) => number}
 */
function stopFinder(events) {
  const [first] = events;
  const hasEvery = events[events.length - 1] - first + 1 === events.length;
  return hasEvery
    ? (event) => Math.min(Math.max(event - first, 0), events.length)
    : (event) => lowerBound(events, event);
}

/**
 * @param {Blocks} blocks
 * @param {Columns} columns
 */
function addKept(blocks, { stopEvent, blockBorn, blockLife, blockWait, blockKind, kindSize }) {
  const stopOf = stopFinder(stopEvent);
  for (let block = 0; block < blocks.keptCount; block++) {
    const freed = blockLife[block] < 0 ? Infinity : blockBorn[block] + blockLife[block];
    blocks.freedEvent[block] = freed;
    blocks.releasedEvent[block] = blockWait[block] < 0 ? Infinity : freed + blockWait[block];
    blocks.born[block] = stopOf(blockBorn[block]);
    blocks.freed[block] = stopOf(freed);
    blocks.released[block] = stopOf(blocks.releasedEvent[block]);
    blocks.kind[block] = blockKind[block];
    blocks.size[block] = kindSize[blockKind[block]];
    blocks.count[block] = 1;
  }
}

/**
 * @param {Blocks} blocks
 * @param {Columns} columns
 */
function addFailures(blocks, { failureStop, failureKind, kindSize }) {
  failureStop.forEach((stop, i) => {
    const block = blocks.keptCount + i;
    blocks.born[block] = blocks.freed[block] = blocks.released[block] = stop;
    blocks.kind[block] = failureKind[i];
    blocks.size[block] = kindSize[failureKind[i]];
  });
}

/**
 * @param {Blocks} blocks
 * @param {Columns} columns
 */
function addBundles(blocks, columns) {
  columns.bundleBorn.forEach((stop, i) => {
    const block = blocks.firstBundle + i;
    blocks.born[block] = stop;
    blocks.freed[block] = blocks.released[block] = stop + columns.bundleLife[i];
    blocks.kind[block] = columns.familyKind[columns.bundleFamily[i]];
    blocks.size[block] = columns.bundleBytes[i];
    blocks.count[block] = columns.bundleCount[i];
  });
}

/**
 * @param {Columns} columns
 * @returns {Blocks}
 */
export function readBlocks(columns) {
  const keptCount = columns.blockBorn.length;
  const firstBundle = keptCount + columns.failureStop.length;
  const length = firstBundle + columns.bundleBorn.length;
  const blocks = {
    keptCount,
    firstBundle,
    born: new Int32Array(length),
    freed: new Int32Array(length),
    released: new Int32Array(length),
    kind: new Int32Array(length),
    size: new Float64Array(length),
    count: new Uint32Array(length),
    address: columns.blockAddress,
    bornEvent: columns.blockBorn,
    freedEvent: new Float64Array(keptCount),
    releasedEvent: new Float64Array(keptCount),
  };
  addKept(blocks, columns);
  addFailures(blocks, columns);
  addBundles(blocks, columns);
  return blocks;
}
