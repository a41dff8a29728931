/* The differential flamegraph, from the data of src/render/payload/comparison_payload.c. */

import { changeText } from "../widgets/format.js";
import { FRAME_MODES } from "../shell/session.js";
import { FlameView } from "../flame/flame.js";

/** @typedef {import("../flame/flame.js").FlameState} FlameState */

/**
 * The columns hold totals that include descendants; an entry is what a node has of its own.
 * @param {import("../model/payload.js").Payload} payload
 * @param {FlameState} state
 */
function changeEntries({ header, columns }, { frames, q, site }) {
  const { nodeMode, nodeParent, nodeLabel } = columns;
  const query = q.trim().toLowerCase();
  const isSelected = (/** @type {number} */ label) =>
    site
      ? header.labels[label] === site
      : `${header.labels[label]}\n${header.sourceLines[label] ?? ""}`.toLowerCase().includes(query);
  const sides = [
    { totals: columns.nodeAdded, color: header.colors.added },
    { totals: columns.nodeFreed, color: header.colors.removed },
  ];
  /** @type {import("../flame/tree.js").FlameEntry[]} */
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
      entries.push({ head: [], path, bytes, color, matched: path.some(isSelected) ? bytes : 0 });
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
 * The selected bytes that were added and freed, in words.
 * @param {import("../model/payload.js").Payload} payload
 * @param {FlameState} state
 */
export function selectedChange(payload, state) {
  const entries = changeEntries(payload, state);
  const sum = (/** @type {string} */ color) =>
    entries.reduce((total, entry) => total + (entry.color === color ? entry.matched : 0), 0);
  const { added, removed } = payload.header.colors;
  return changeFigure(sum(added), sum(removed));
}

/**
 * @param {HTMLElement} section
 * @param {import("../model/payload.js").Payload} payload
 * @param {import("../shell/store.js").Store<FlameState>} store
 */
export function changesFlame(section, payload, store) {
  const { colors, labels, sourceLines } = payload.header;
  const view = new FlameView(section, store, {
    rootName: () => "all changes",
    colors,
    labelText: (label) => labels[label],
    sourceLine: (label) => sourceLines[label],
    moment: () => "that differs between the two",
    rows: () => 0,
    entries: () => changeEntries(payload, store.state),
    isDimming: () => Boolean(store.state.site || store.state.q.trim()),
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
  store.watch(null, () => view.draw());
}
