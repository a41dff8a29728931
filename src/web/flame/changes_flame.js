/* The differential flamegraph, from the data of src/render/payload/comparison_payload.c. */

import { element, toolsOf } from "../widgets/dom.js";
import { FlameView } from "./flame.js";
import { changeText } from "../widgets/format.js";
import { FRAME_MODES } from "../shell/session.js";
import { Store } from "../shell/store.js";

/**
 * The columns hold totals that include descendants; an entry is what a node has of its own.
 * @param {import("../model/payload.js").Payload} payload
 * @param {{ frames: string, q: string }} state
 */
function changeEntries({ header, columns }, { frames, q }) {
  const { nodeMode, nodeParent, nodeLabel } = columns;
  const query = q.trim().toLowerCase();
  const sides = [
    { totals: columns.nodeAdded, color: header.colors.added },
    { totals: columns.nodeFreed, color: header.colors.removed },
  ];
  /** @type {import("./flame_tree.js").FlameEntry[]} */
  const entries = [];
  for (const { totals, color } of sides) {
    const own = totals.slice();
    nodeParent.forEach((parent, node) => {
      if (parent > 0) own[parent - 1] -= totals[node];
    });
    own.forEach((bytes, leaf) => {
      if (bytes === 0 || FRAME_MODES[nodeMode[leaf]] !== frames) return;
      const path = [];
      for (let node = leaf; nodeParent[node] > 0; node = nodeParent[node] - 1) {
        path.push(nodeLabel[node]);
      }
      const matches = path.some((label) => header.labels[label].toLowerCase().includes(query));
      entries.push({ path, bytes, color, matched: matches ? bytes : 0 });
    });
  }
  return entries;
}

/**
 * @param {number} added
 * @param {number} freed
 */
function changeFigure(added, freed) {
  return added && freed ? `${changeText(added)}, ${changeText(-freed)}` : changeText(added - freed);
}

/**
 * @param {HTMLElement} section
 * @param {import("../model/payload.js").Payload} payload
 * @param {URLSearchParams} linked
 */
export function changesFlame(section, payload, linked) {
  const { colors, labels } = payload.header;
  const defaults = { frames: String(payload.header.frames), invert: false, root: "", q: "" };
  const store = new Store(
    defaults,
    linked,
    (key, v) => key !== "frames" || FRAME_MODES.includes(`${v}`),
  );
  const hint = "Search function or file";
  const search = element("input", { type: "search", placeholder: hint, "aria-label": hint });
  const total = element("output", { class: "sv-matches" });
  search.addEventListener("input", () => store.set({ q: search.value }));
  toolsOf(section).append(total, search);
  const view = new FlameView(section, store, {
    rootName: "all changes",
    colors,
    labelText: (label) => labels[label],
    entries: () => changeEntries(payload, store.state),
    legend: () => [
      { name: "more after", color: colors.added },
      { name: "less after", color: colors.removed },
      { name: "some of each", color: colors.mixed },
    ],
    figure: (node) => {
      const added = node.bytesByColor().get(colors.added) ?? 0;
      return changeFigure(added, node.bytes - added);
    },
  });
  store.watch(null, () => {
    view.draw();
    const { entries, matched } = view.boxes[0].node;
    const added = entries.reduce((sum, e) => sum + (e.color === colors.added ? e.matched : 0), 0);
    if (search.value !== store.state.q) search.value = store.state.q;
    total.textContent = store.state.q ? `${changeFigure(added, matched - added)} in matches` : "";
  });
  return store;
}
