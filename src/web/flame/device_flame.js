/* The flamegraph of what is allocated at the cursor. */

import { FlameView } from "./flame.js";
import { SELECTION } from "../shell/session.js";
import { sizeText } from "../widgets/format.js";
import { bandsOf, bandTotals, MERGED_NAME, stackLabels, stopName } from "../model/queries.js";

const MERGED_LABEL = -2;
/** Deeper stacks make the picture grow when they come. */
const MOST_RESERVED_ROWS = 10;

/** @param {import("../shell/session.js").Session} session */
function flameEntries({ model, holdings, state }) {
  const { bands, ofKind } = bandsOf(model, state.by);
  const entries = holdings.kinds.map((kind) => {
    const path = stackLabels(model, model.kinds.stack[kind], state.frames);
    const { color } = bands[ofKind[kind]];
    return { path, color, bytes: holdings.bytes[kind], matched: holdings.matched[kind] };
  });
  const merged = { path: [MERGED_LABEL], color: model.header.colors.mixed, matched: 0 };
  return holdings.merged > 0 ? [...entries, { ...merged, bytes: holdings.merged }] : entries;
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
  const view = new FlameView(section, store, {
    rootName: "all allocated memory",
    colors: model.header.colors,
    labelText: (label) => model.header.labels[label] ?? MERGED_NAME,
    sourceLine: (label) => model.header.sourceLines[label],
    moment: () => `at ${stopName(model, session.stop)}`,
    rows: () => rows,
    entries: () => flameEntries(session),
    legend: () => bandTotals(model, session.holdings, state.by),
    figure: (node) => sizeText(node.bytes),
  });
  store.watch(["at", "by", ...SELECTION, "frames", "invert", "root"], () => view.draw());
}
