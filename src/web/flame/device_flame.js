/* The flamegraph of what is allocated at the cursor. */

import { FlameView } from "./flame.js";
import { SELECTION } from "../shell/session.js";
import { topLevelNamed, topLevelNames } from "./top_levels.js";
import { chooser, toolsOf } from "../widgets/dom.js";
import { sizeText } from "../widgets/format.js";
import { bandsOf, bandTotals, MERGED_NAME, stackLabels, stopName } from "../model/queries.js";

const MERGED_LABEL = -2;
/** The groups of the top level have the labels from this one down. */
const FIRST_GROUP_LABEL = -3;
/** Deeper stacks make the picture grow when they come. */
const MOST_RESERVED_ROWS = 10;

/**
 * @param {import("../shell/session.js").Session} session
 * @param {import("./top_levels.js").TopLevel} topLevel
 * @returns {import("./tree.js").FlameEntry[]}
 */
function flameEntries({ model, holdings, state }, topLevel) {
  const { bands, ofKind } = bandsOf(model, state.by);
  const entries = topLevel.held().map(({ kind, groups, bytes, matched, color }) => ({
    head: groups.map((group) => FIRST_GROUP_LABEL - group),
    path: kind < 0 ? [] : stackLabels(model, model.kinds.stack[kind], state.frames),
    color: color ?? bands[ofKind[kind]].color,
    bytes,
    matched,
  }));
  const merged = { head: [], path: [MERGED_LABEL], color: model.header.colors.mixed, matched: 0 };
  // By segment, what is merged lies within the holes.
  const addsMerged = holdings.merged > 0 && state.top !== "segment";
  return addsMerged ? [...entries, { ...merged, bytes: holdings.merged }] : entries;
}

/**
 * The rows that the deepest stack of any moment needs, so that the height need not follow the cursor.
 * @param {import("../model/model.js").Model} model
 * @param {string} frames
 */
function rowsToReserve(model, frames) {
  let rows = 0;
  for (const stack of model.kinds.stack) {
    rows = Math.max(rows, stackLabels(model, stack, frames).length + 1);
    if (rows >= MOST_RESERVED_ROWS) return MOST_RESERVED_ROWS;
  }
  return rows;
}

/**
 * @param {HTMLElement} section
 * @param {import("../shell/session.js").Session} session
 */
export function deviceFlame(section, session) {
  const { model, store, state } = session;
  let rows = 0;
  store.watch(["frames"], () => (rows = rowsToReserve(model, state.frames)));
  let topLevel = topLevelNamed(session, state.top);
  const groups = chooser("Group", topLevelNames(model), (top) => store.set({ top, root: "" }));
  toolsOf(section).append(groups.node);
  store.watch(["top"], () => {
    topLevel = topLevelNamed(session, state.top);
    groups.select.value = state.top;
  });
  const view = new FlameView(section, store, {
    rootName: () => `all ${state.top === "segment" ? "reserved" : "allocated"} memory`,
    colors: model.header.colors,
    labelText: (label) =>
      label <= FIRST_GROUP_LABEL
        ? topLevel.nameOf(FIRST_GROUP_LABEL - label)
        : (model.header.labels[label] ?? MERGED_NAME),
    sourceLine: (label) => model.header.sourceLines[label],
    moment: () => `at ${stopName(model, session.stop)}`,
    rows: () => rows,
    entries: () => flameEntries(session, topLevel),
    isDimming: () => session.matches !== null,
    legend: () => bandTotals(model, session.holdings, state.by),
    figure: (node) => sizeText(node.bytes),
  });
  store.watch(["at", "by", ...SELECTION, "top", "frames", "invert", "root"], () => view.draw());
}
