/* The flamegraph of what is allocated at the cursor. */

import { FlameView } from "./flame.js";
import { sizeText } from "../widgets/format.js";
import { bandsOf, bandTotals, MERGED_NAME, stackLabels } from "../model/queries.js";

const MERGED_LABEL = -2;

/** @param {import("../shell/session.js").Session} session */
function flameEntries({ model, holdings, state }) {
  const { bands, ofKind } = bandsOf(model, state.by);
  const entries = holdings.kinds.map((kind) => {
    const path = stackLabels(model, model.kinds.stack[kind], state.frames);
    // Bytes with no block to show for them come from a checkpoint's remainders.
    if (holdings.counts[kind] === 0) path.push(MERGED_LABEL);
    const { color } = bands[ofKind[kind]];
    return { path, color, bytes: holdings.bytes[kind], matched: holdings.matched[kind] };
  });
  const merged = { path: [MERGED_LABEL], color: model.header.colors.mixed, matched: 0 };
  return holdings.merged > 0 ? [...entries, { ...merged, bytes: holdings.merged }] : entries;
}

/**
 * @param {HTMLElement} section
 * @param {import("../shell/session.js").Session} session
 */
export function deviceFlame(section, session) {
  const { model, store, state } = session;
  const view = new FlameView(section, store, {
    rootName: "all allocated memory",
    colors: model.header.colors,
    labelText: (label) => model.header.labels[label] ?? MERGED_NAME,
    entries: () => flameEntries(session),
    legend: () => bandTotals(model, session.holdings, state.by).filter((band) => band.bytes > 0),
    figure: (node) => sizeText(node.bytes),
  });
  store.watch(["at", "by", "q", "frames", "invert", "root"], () => view.draw());
}
