/* Which blocks a query matches: by function, file, metadata or address. */

import { addressText } from "./queries.js";

/** @typedef {import("./model.js").Model} Model */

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
      contains(model.header.fxNodes[label] ?? ""),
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
 * @param {Model} model
 * @param {boolean[]} labels
 * @param {boolean[]} contexts
 */
function matchKinds(model, labels, contexts) {
  const { nodes, kinds } = model;
  const inPath = new Uint8Array(nodes.label.length + 1);
  for (let i = 0; i < nodes.label.length; i++) {
    inPath[i + 1] = inPath[nodes.parent[i]] || Number(labels[nodes.label[i]]);
  }
  const leaves = [model.leafOfStack("user"), model.leafOfStack("all")];
  return kinds.stack.map((stack, kind) =>
    Number(contexts[kinds.context[kind]] || leaves.some((leaf) => inPath[leaf[stack]])),
  );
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
  for (let block = 0; block < matches.length; block++) {
    const address = blocks.address[block];
    const offset = (high - addresses.high[address]) * 2 ** 32 + (low - addresses.low[address]);
    matches[block] |= starts[address] || Number(offset >= 0 && offset < blocks.size[block]);
  }
}

/**
 * @param {Model} model
 * @param {string} text
 * @returns {Uint8Array | null} by block, or null for an empty query
 */
export function matchBlocks(model, text) {
  const query = text.trim().toLowerCase();
  if (!query) return null;
  const contains = (/** @type {string} */ candidate) => candidate.toLowerCase().includes(query);
  const contexts = matchContexts(model, contains);
  const kinds = matchKinds(model, matchLabels(model, contains), contexts);
  const matches = Uint8Array.from(model.blocks.kind, (kind) => kinds[kind]);
  model.extras.block.forEach((block, i) => {
    if (block >= 0 && contexts[model.extras.context[i]]) matches[block] = 1;
  });
  if (model.header.hasAddresses && /^0x[0-9a-f]+$/.test(query)) {
    matchAddresses(model, query, matches);
  }
  return matches;
}
