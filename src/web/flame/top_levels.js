/* The rows that a flamegraph can have above its stacks, as src/view/flame.c adds them. */

import { nameBelow, OUTSIDE_MODULES } from "../model/modules.js";
import { addressText, bandsOf, MERGED_NAME } from "../model/queries.js";
import { SegmentLayout } from "../segments/layout.js";

/**
 * @typedef {import("../shell/session.js").Session} Session
 * @typedef {import("../model/model.js").Model} Model
 */

/**
 * @typedef {object} Held bytes that are drawn alike
 * @property {number} kind -1 for bytes that have no stack
 * @property {number[]} groups the rows above the stack, outermost first
 * @property {number} bytes
 * @property {number} matched
 * @property {string} [color] if it is not that of the kind's band
 */

/**
 * @typedef {object} TopLevel
 * @property {() => Held[]} held at the cursor
 * @property {(group: number) => string} nameOf
 */

export const NO_TOP_LEVEL = "stack";
/** The first groups of a flamegraph by segment. The pools follow, and then the segments. */
const BLOCK_STATES = ["active_allocated", "active_pending_free", "inactive"];

/**
 * @param {Session} session
 * @param {(kind: number) => number[]} groupsOf
 * @returns {Held[]}
 */
function heldByKind({ holdings }, groupsOf) {
  return holdings.kinds.map((kind) => ({
    kind,
    groups: groupsOf(kind),
    bytes: holdings.bytes[kind],
    matched: holdings.matched[kind],
  }));
}

/**
 * @param {Session} session
 * @param {number} block
 * @param {number[]} groups
 * @returns {Held}
 */
function heldBlock({ model, matches }, block, groups) {
  const bytes = model.blocks.size[block];
  return {
    kind: model.blocks.kind[block],
    groups,
    bytes,
    matched: matches?.blocks[block] ? bytes : 0,
  };
}

/**
 * Its groups are folds, each within its parent.
 * @param {Session} session
 * @returns {TopLevel}
 */
function byModule(session) {
  const { moduleTree: tree, kinds, header } = session.model;
  const { modules } = header;
  const memberOfFold = new Map(modules.map(({ fold }, id) => [fold, id]));
  const groupsOf = (/** @type {number} */ kind) => {
    const path = tree.pathTo(kinds.module[kind]);
    return path.length > 0 ? path.map((id) => modules[id].fold) : [0];
  };
  const nameOf = (/** @type {number} */ fold) => {
    const id = memberOfFold.get(fold);
    return id ? nameBelow(modules[id].folded, modules[tree.parents[id]].folded) : OUTSIDE_MODULES;
  };
  return { held: () => heldByKind(session, groupsOf), nameOf };
}

/**
 * @param {Session} session
 * @returns {TopLevel}
 */
function byAllocation(session) {
  const { model } = session;
  const { born, freed, keptCount, address } = model.blocks;
  const held = () => {
    const { stop } = session;
    const live = [...born.keys()].filter((block) => born[block] <= stop && stop < freed[block]);
    return live.map((block) => heldBlock(session, block, [Math.min(block, keptCount)]));
  };
  const nameOf = (/** @type {number} */ block) =>
    block < keptCount ? `block ${addressText(model, address[block])}` : MERGED_NAME;
  return { held, nameOf };
}

/**
 * @param {Session} session
 * @param {SegmentLayout} layout
 * @param {number} span
 * @param {number[]} groups those of the segment
 * @returns {Held[]}
 */
function heldInSegment(session, layout, span, groups) {
  const { model, stop } = session;
  const { pending, free } = model.header.colors;
  const blocks = Array.from(
    layout.active.subarray(layout.first[span], layout.end[span]),
    (block) =>
      model.blocks.freed[block] > stop
        ? heldBlock(session, block, [...groups, 0])
        : { ...heldBlock(session, block, [...groups, 1]), color: pending },
  );
  const holes = { kind: -1, groups: [...groups, 2], bytes: layout.free[span], matched: 0 };
  return holes.bytes > 0 ? [...blocks, { ...holes, color: free }] : blocks;
}

/**
 * @param {Session} session
 * @returns {TopLevel}
 */
function bySegment(session) {
  const { model } = session;
  const { spans, header } = model;
  const layout = new SegmentLayout(model);
  const names = [...BLOCK_STATES, ...header.lanes];
  const held = () => {
    layout.moveTo(session.stop);
    const groupsOf = (/** @type {number} */ span) => [
      BLOCK_STATES.length + spans.lane[span],
      names.length + span,
    ];
    const live = layout.lanes.flatMap((lane) => lane.spans);
    return live.flatMap((span) => heldInSegment(session, layout, span, groupsOf(span)));
  };
  const nameOf = (/** @type {number} */ group) => {
    if (group === 2 && layout.missing.blocks > 0) return "inactive, or merged allocations";
    const address = spans.address[group - names.length];
    return names[group] ?? (address === undefined ? "" : `segment ${addressText(model, address)}`);
  };
  return { held, nameOf };
}

/**
 * @param {Model} model
 * @returns {string[]}
 */
export function topLevelNames({ header }) {
  return [NO_TOP_LEVEL, ...header.groupings, ...(header.hasSegments ? ["segment"] : [])];
}

/**
 * @param {Session} session
 * @param {string} name one of topLevelNames()
 * @returns {TopLevel}
 */
export function topLevelNamed(session, name) {
  const { model } = session;
  if (name === "module") return byModule(session);
  if (name === "allocation") return byAllocation(session);
  if (name === "segment") return bySegment(session);
  if (name === NO_TOP_LEVEL || name === "site") {
    return {
      held: () => heldByKind(session, (kind) => (name === "site" ? [model.kinds.site[kind]] : [])),
      nameOf: (site) => model.header.labels[site] ?? "",
    };
  }
  const { bands, ofKind } = bandsOf(model, name);
  return {
    held: () => heldByKind(session, (kind) => [ofKind[kind]]),
    nameOf: (band) => bands[band]?.name ?? "",
  };
}
