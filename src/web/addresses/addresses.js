/* Puts the cursor and the selection on the address picture, which C has drawn. */

import { addressDistance, bandsOf } from "../model/queries.js";
import { orderByAddress } from "../segments/layout.js";
import { SELECTION } from "../shell/session.js";
import { TimelineAxis } from "../timeline/axis.js";
import { element, part } from "../widgets/dom.js";
import { Patches } from "../widgets/patches.js";
import { appendGroup, DIMMED, px, svgLine } from "../widgets/svg.js";

/**
 * @typedef {import("../shell/session.js").Session} Session
 * @typedef {import("../widgets/fixed_plot.js").FixedPlot} FixedPlot
 */

/**
 * For each address, the bytes below it that any segment ever covered.
 * @param {import("../model/model.js").Model} model
 */
function coveredBelow(model) {
  const { spans, addresses } = model;
  const starts = orderByAddress(model, spans.address);
  const below = new Float64Array(addresses.low.length);
  let ahead = 0;
  for (let address = 0, next = 0; address < below.length; address++) {
    if (address > 0) {
      const covered = Math.min(ahead, addressDistance(model, address - 1, address));
      below[address] = below[address - 1] + covered;
      ahead -= covered;
    }
    for (; spans.address[starts[next]] === address; next++) {
      ahead = Math.max(ahead, spans.size[starts[next]]);
    }
  }
  return { below, total: below[below.length - 1] + ahead };
}

/**
 * The selected blocks, each at least a pixel in size.
 * @param {Session} session
 * @param {FixedPlot} plot
 * @param {TimelineAxis} axis
 * @param {Patches} patches
 */
function patchSelected({ model, matches, store }, plot, axis, patches) {
  const { blocks } = model;
  const { bands, ofKind } = bandsOf(model, store.defaults.by);
  patches.begin(bands.map(({ color }) => ({ color, opacity: 1 })));
  if (!matches) return;
  const { below, total } = coveredBelow(model);
  const xOf = (/** @type {number} */ stop) =>
    plot.left + (stop < model.stopCount ? axis.shareOf(axis.positionOfStop(stop)) : 1) * plot.width;
  for (let block = 0; block < blocks.keptCount; block++) {
    if (!matches.blocks[block]) continue;
    const x = xOf(blocks.born[block]);
    const height = Math.max((blocks.size[block] / total) * plot.height, 1);
    const bottom = plot.top + (1 - below[blocks.address[block]] / total) * plot.height;
    const width = Math.max(xOf(blocks.freed[block]) - x, 1);
    patches.add(ofKind[blocks.kind[block]], x, bottom - height, width, height);
  }
}

/**
 * @param {HTMLElement} section
 * @param {Session} session
 * @param {FixedPlot} plot
 */
export function addressesView(section, session, plot) {
  const { model, store } = session;
  const axis = new TimelineAxis(model, store.defaults);
  const [selection, cursor] = [appendGroup(plot.overlay), appendGroup(plot.overlay)];
  const patches = new Patches();
  selection.classList.add("sv-selection");
  const note = part(section, ".sv-body").appendChild(element("p", { class: "sv-note" }));
  plot.svg.addEventListener("click", (event) => {
    const share = plot.shareAt(event);
    if (share !== null) session.moveTo(axis.stopBefore(axis.positionOf(share)));
  });
  store.watch(["at"], () => {
    const x = plot.left + axis.shareOf(axis.positionOfStop(session.stop)) * plot.width;
    const path = `M${px(x)} ${plot.top}v${plot.height + 5}`;
    cursor.innerHTML = svgLine(path, 'vector-effect="non-scaling-stroke"');
  });
  store.watch([...SELECTION], () => {
    if (model.gaps.stop.length > 0 || model.header.droppedSpans > 0) {
      const why = "Nothing is highlighted here, since this page lacks some blocks' addresses.";
      note.textContent = session.matches ? why : "";
      return;
    }
    plot.fade(session.matches ? DIMMED : 1);
    patchSelected(session, plot, axis, patches);
    patches.drawInto(selection, plot.left + plot.width, plot.top + plot.height);
  });
}
