/* What the pinned card says of a block, or of a request that failed. */

import { addressText, bandsOf, failureOf, tensorOfBlock } from "../model/queries.js";
import { countText, durationText, exactText, sizeText } from "../widgets/format.js";

/** @typedef {import("../model/model.js").Model} Model */

/**
 * @param {Model} model
 * @param {number} event
 */
function lifetimeEnd({ stops, stopCount, header }, event) {
  if (event < 0) return "before the start";
  // No event frees it, yet the final state lacks it.
  if (event === header.eventCount) return "the end";
  const name = `event ${countText(event)}`;
  if (event <= stops.event[0]) return `${name} (before this excerpt)`;
  return event > stops.event[stopCount - 1] ? `${name} (after this excerpt)` : name;
}

/**
 * @param {Model} model
 * @param {number} block
 */
function lifetimeText(model, block) {
  const { event, time } = model.stops;
  const { born, freed, bornEvent, freedEvent } = model.blocks;
  const from = `from ${lifetimeEnd(model, bornEvent[block])}`;
  if (freedEvent[block] === Infinity) return `${from}, not freed`;
  const hasBothStops =
    born[block] > 0 &&
    event[born[block]] === bornEvent[block] &&
    event[freed[block]] === freedEvent[block];
  const isTimed = model.header.hasTimes && hasBothStops;
  const duration = isTimed ? ` (${durationText(time[freed[block]] - time[born[block]])})` : "";
  return `${from} to ${lifetimeEnd(model, freedEvent[block])}${duration}`;
}

/**
 * Its own metadata, and any that was attached to it later.
 * @param {Model} model
 * @param {number} block
 */
function metadataText(model, block) {
  const { contexts } = model.header;
  const texts = [contexts[model.kinds.context[model.blocks.kind[block]]].metadata];
  model.extras.block.forEach((owner, i) => {
    if (owner === block) texts.push(contexts[model.extras.context[i]].metadata);
  });
  return texts.filter(Boolean).join("; ");
}

/**
 * @param {Model} model
 * @param {number} block
 * @param {string} stream
 */
function blockFacts(model, block, stream) {
  const { header, kinds, blocks } = model;
  const kind = blocks.kind[block];
  const bandName = (/** @type {string} */ grouping) => {
    const { bands, ofKind } = bandsOf(model, grouping);
    return bands[ofKind[kind]].name;
  };
  const rounding = kinds.rounding[kind];
  const isInferred = header.categoriesInferred && !tensorOfBlock(model, block).name;
  const hasAddress = header.hasAddresses && !kinds.isAmount[kind];
  return {
    Requested: rounding > 0 ? exactText(blocks.size[block] - rounding) : "",
    Address: hasAddress ? addressText(model, blocks.address[block]) : "not recorded",
    Stream: header.hasSegments ? `${stream}, ${bandName("pool")}` : "",
    Category: bandName("category") + (isInferred ? " (inferred)" : ""),
    Lifetime: lifetimeText(model, block),
  };
}

/**
 * @param {Model} model
 * @param {number} failure
 * @param {string} stream
 */
function failureFacts({ header, failures, stops }, failure, stream) {
  const known = (/** @type {Float64Array} */ column) =>
    sizeText(column[failure] < 0 ? null : column[failure]);
  return {
    "Failed at": `event ${countText(stops.event[failures.stop[failure]])}`,
    Cause: header.causes[failures.cause[failure]] ?? "",
    Stream: header.hasSegments ? stream : "",
    "Free on the device": known(failures.deviceFree),
    "Free in the cache": known(failures.cachedFree),
    "Largest free block": known(failures.largestFree),
  };
}

/**
 * @param {Model} model
 * @param {number} block
 */
function moduleText({ header, kinds, blocks }, block) {
  const { name, className } = header.modules[kinds.module[blocks.kind[block]]];
  return className && className !== name ? `${name} (${className})` : name;
}

/**
 * @param {Model} model
 * @param {number} block
 * @returns {string[][]} names and values
 */
export function cardFacts(model, block) {
  const context = model.header.contexts[model.kinds.context[model.blocks.kind[block]]];
  const size = model.blocks.size[block];
  const failure = failureOf(model, block);
  const tensor = tensorOfBlock(model, block);
  const facts = {
    Tensor: tensor.name,
    Shape: tensor.shape,
    "Held by": tensor.holder,
    Module: moduleText(model, block),
    Size: `${sizeText(size)} (${exactText(size)})`,
    ...(failure < 0
      ? blockFacts(model, block, context.stream)
      : failureFacts(model, failure, context.stream)),
    Metadata: metadataText(model, block),
    Compiled: context.compileContext,
  };
  return Object.entries(facts).filter(([, value]) => value);
}
