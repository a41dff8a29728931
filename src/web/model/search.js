/* Which blocks are selected: those of a line of code or a module, those that a change takes away,
   or those that a query matches by any name, by source text, by metadata or by address. */

import { groupOfKey } from "./modules.js";
import { addressText, tensorOfBlock } from "./queries.js";

/** @typedef {import("./model.js").Model} Model */

/**
 * @typedef {object} Matches
 * @property {Uint8Array} blocks by block
 * @property {number} count of allocations, merged ones included
 * @property {number} freedCount those of them that match only by the stack that freed them
 * @property {boolean} isPartial the page lacks what it would take to find them all
 */

/**
 * @param {Model} model
 * @param {(text: string) => boolean} contains
 */
function matchLabels(model, contains) {
  const files = model.header.files.map(contains);
  return model.header.labels.map(
    (text, label) =>
      contains(text) ||
      files[model.labels.file[label]] ||
      contains(model.header.fxNodes[label] ?? "") ||
      contains(model.header.sourceLines[label] ?? ""),
  );
}

/**
 * @param {Model} model
 * @param {(text: string) => boolean} contains
 */
function matchContexts(model, contains) {
  return model.header.contexts.map((context) =>
    [context.metadata, context.compileContext, context.forwardFrames].some(contains),
  );
}

/**
 * Returns a test of whether a stack has any of some labels.
 * @param {Model} model
 * @param {boolean[]} labels
 * @returns {(stack: number) => boolean}
 */
function stackTest(model, labels) {
  const { nodes } = model;
  const inPath = new Uint8Array(nodes.label.length + 1);
  for (let i = 0; i < nodes.label.length; i++) {
    inPath[i + 1] = inPath[nodes.parent[i]] || Number(labels[nodes.label[i]]);
  }
  const leaves = [model.leafOfStack("user"), model.leafOfStack("all")];
  return (stack) => stack >= 0 && leaves.some((leaf) => inPath[leaf[stack]]);
}

/**
 * @param {Model} model
 * @param {(text: string) => boolean} contains
 * @param {boolean[]} contexts
 */
function matchKinds(model, contains, contexts) {
  const { kinds } = model;
  const inStack = stackTest(model, matchLabels(model, contains));
  const modules = model.moduleTree.within(({ name, folded, className }) =>
    [name, folded, className].some(contains),
  );
  const byBirth = kinds.stack.map((stack, kind) =>
    Number(contexts[kinds.context[kind]] || modules[kinds.module[kind]] || inStack(stack)),
  );
  const byFreeAlone = kinds.freeStack.map((stack, kind) =>
    Number(!byBirth[kind] && inStack(stack)),
  );
  return { kinds: byBirth.map((match, kind) => match + byFreeAlone[kind]), byFreeAlone };
}

/**
 * A query that starts with 0x matches the blocks whose address starts so, or that contain it.
 * @param {Model} model
 * @param {string} query
 * @param {Uint8Array} matches
 */
function matchAddresses(model, query, matches) {
  const { blocks, addresses } = model;
  const wanted = BigInt(query);
  const high = Number(wanted >> 32n);
  const low = Number(wanted & 0xffffffffn);
  const starts = addresses.low.map((_, i) => Number(addressText(model, i).startsWith(query)));
  for (let block = 0; block < blocks.keptCount; block++) {
    const address = blocks.address[block];
    const offset = (high - addresses.high[address]) * 2 ** 32 + (low - addresses.low[address]);
    matches[block] |= starts[address] || Number(offset >= 0 && offset < blocks.size[block]);
  }
}

/**
 * @param {Model} model
 * @param {Float64Array} kinds whether each matches
 */
function blocksOfKinds(model, kinds) {
  const blocks = new Uint8Array(model.blocks.kind.length);
  model.blocks.kind.forEach((kind, block) => (blocks[block] = kinds[kind]));
  return blocks;
}

/**
 * @param {Model} model
 * @param {Float64Array} kinds
 * @param {Uint8Array} blocks
 */
function countMatches({ families, blocks: { keptCount } }, kinds, blocks) {
  const kept = blocks.subarray(0, keptCount).reduce((sum, match) => sum + match, 0);
  return families.kind.reduce((sum, kind, i) => sum + kinds[kind] * families.count[i], kept);
}

/**
 * @param {Model} model
 * @param {Float64Array} kinds whether each matches
 * @returns {Matches}
 */
function matchesOfKinds(model, kinds) {
  const blocks = blocksOfKinds(model, kinds);
  return {
    blocks,
    count: countMatches(model, kinds, blocks),
    freedCount: 0,
    isPartial: model.header.mergedInPart,
  };
}

/**
 * A line has the blocks that it allocates, itself or in what it calls. One that only frees, as
 * zero_grad() does, has those that it frees.
 * @param {Model} model
 * @param {string} site
 * @returns {Matches}
 */
export function matchSite(model, site) {
  const { header, kinds } = model;
  const labels = header.labels.map((text) => text === site);
  const inStack = stackTest(model, labels);
  const made = kinds.stack.map((stack, kind) => Number(labels[kinds.site[kind]] || inStack(stack)));
  if (made.includes(1)) return matchesOfKinds(model, made);
  const freed = matchesOfKinds(
    model,
    kinds.freeStack.map((stack) => Number(inStack(stack))),
  );
  return { ...freed, freedCount: freed.count };
}

/**
 * @param {Model} model
 * @param {string} key a ModuleGroup's
 */
export function matchModule(model, key) {
  const modules = model.moduleTree.flagsOf(groupOfKey(key));
  return matchesOfKinds(
    model,
    model.kinds.module.map((module) => modules[module]),
  );
}

/**
 * @param {Model} model
 * @param {import("./forecasts.js").Forecast} forecast
 */
export function matchForecast(model, { index }) {
  const kinds = model.kinds.forecasts.map((set) => (set >> index) & 1);
  return matchesOfKinds(model, kinds);
}

/**
 * @param {Model} model
 * @param {string} text
 * @returns {Matches | null} null for an empty query
 */
export function matchQuery(model, text) {
  const { header, extras } = model;
  const query = text.trim().toLowerCase();
  if (!query) return null;
  const contains = (/** @type {string} */ candidate) => candidate.toLowerCase().includes(query);
  const contexts = matchContexts(model, contains);
  const { kinds, byFreeAlone } = matchKinds(model, contains, contexts);
  const blocks = blocksOfKinds(model, kinds);
  extras.block.forEach((block, i) => {
    if (block >= 0 && contexts[extras.context[i]]) blocks[block] = 1;
  });
  for (const block of model.tensors.block) {
    const { name, folded, holder } = tensorOfBlock(model, block);
    if ([name, folded, holder].some(contains)) blocks[block] = 1;
  }
  const isAddress = header.hasAddresses && /^0x[0-9a-f]+$/.test(query);
  if (isAddress) matchAddresses(model, query, blocks);
  const isPartial = isAddress
    ? header.mergedAllocations > 0
    : header.mergedInPart || header.stacksShortened;
  const freedCount = countMatches(model, byFreeAlone, blocksOfKinds(model, byFreeAlone));
  return { blocks, count: countMatches(model, kinds, blocks), freedCount, isPartial };
}
