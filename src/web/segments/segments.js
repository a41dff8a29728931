/* The interactive segment map. */

import { bindKeys, element } from "../widgets/dom.js";
import { Figure } from "../widgets/figure.js";
import { counted, sizeText } from "../widgets/format.js";
import { addressText, roundingOf, siteOfBlock } from "../model/queries.js";
import { lanesAt, orderByAddress } from "./segment_layout.js";
import { SegmentMap } from "./segment_map.js";

/** @typedef {import("../shell/session.js").Session} Session */

/**
 * @param {Session} session
 * @param {{ segment: import("./segment_layout.js").LaidSegment, block: number }} hit
 */
function segmentTip({ model, stop }, { segment, block }) {
  const address = addressText(model, model.spans.address[segment.span]);
  const lines = [
    `segment of ${sizeText(segment.size)} at ${address}`,
    `${counted(segment.blocks.length, "block")}, ${sizeText(segment.free)} free`,
  ];
  if (block < 0) return ["free", ...lines];
  const state = model.blocks.freed[block] <= stop ? ", pending free" : "";
  return [`${sizeText(model.blocks.size[block])}${state}: ${siteOfBlock(model, block)}`, ...lines];
}

/**
 * @param {Session} session
 * @param {import("./segment_layout.js").Lane[]} lanes
 */
function undrawnNote({ model, stop }, lanes) {
  const reserved = lanes.reduce((sum, lane) => sum + lane.reserved, 0);
  const inUse = reserved - lanes.reduce((sum, lane) => sum + lane.free, 0);
  const missing = model.totals.active[stop] - inUse;
  const isPartial = model.header.mergedAllocations > 0 || model.header.droppedSpans > 0;
  if (!isPartial || (missing <= 0 && reserved === model.totals.reserved[stop])) return "";
  const segments = sizeText(model.totals.reserved[stop] - reserved);
  return (
    `Not drawn at this event: ${sizeText(missing)} of merged allocations, which look free here, ` +
    `and ${segments} of segments. The free bytes in the legend are exact.`
  );
}

/**
 * @param {Session} session
 * @param {import("./segment_layout.js").Lane[]} lanes
 */
function totalsText({ model, stop, holdings }, lanes) {
  const count = lanes.reduce((sum, lane) => sum + lane.segments.length, 0);
  const largest = lanes.reduce((most, lane) => Math.max(most, lane.largestFree), 0);
  const used = model.totals.allocated[stop] - roundingOf(model, holdings);
  return (
    `${sizeText(model.totals.reserved[stop])} reserved in ${counted(count, "segment")}, ` +
    `of which ${sizeText(used)} is used; the largest free block is ${sizeText(largest)}.`
  );
}

/**
 * @param {HTMLElement} section
 * @param {Session} session
 */
export function segmentsView(section, session) {
  const { model, store } = session;
  const byAddress = {
    blocks: orderByAddress(model, model.blocks.address),
    spans: orderByAddress(model, model.spans.address),
  };
  const figure = new Figure(
    section,
    "Segment map. Left and right arrows step through events.",
    draw,
  );
  const note = figure.body.appendChild(element("p", { class: "sv-note" }));
  const totals = element("p", { class: "sv-totals" });
  section.insertBefore(totals, figure.body);
  /** @type {SegmentMap} */
  let map;

  function draw() {
    const lanes = lanesAt(model, session.stop, byAddress);
    map = new SegmentMap(session, lanes, figure.width);
    figure.node.innerHTML = map.draw();
    totals.textContent = totalsText(session, lanes);
    note.textContent = undrawnNote(session, lanes);
  }

  figure.node.addEventListener("pointermove", (event) => {
    const hit = map.find(figure.pointOf(event));
    if (hit) figure.showTip(figure.pointOf(event), segmentTip(session, hit));
    else figure.hideTip();
  });
  figure.node.addEventListener("click", (event) => {
    store.set({ pin: map.find(figure.pointOf(event))?.block ?? -1 });
  });
  bindKeys(figure.node, {
    ArrowLeft: () => session.moveTo(session.stop - 1),
    ArrowRight: () => session.moveTo(session.stop + 1),
    Escape: () => store.set({ pin: -1 }),
  });
  store.watch(["at", "by", "q", "pin"], draw);
}
