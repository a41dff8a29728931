/* The interactive segment map. */

import { addressText, roundingOf, blockName, stopName } from "../model/queries.js";
import { SELECTION } from "../shell/session.js";
import { bindKeys, element } from "../widgets/dom.js";
import { Figure } from "../widgets/figure.js";
import { counted, sizeText } from "../widgets/format.js";
import { SegmentMap } from "./map.js";

/** @typedef {import("../shell/session.js").Session} Session */

/**
 * @param {SegmentMap} map
 * @param {import("../widgets/figure.js").Point} point
 */
function segmentTip(map, point) {
  const hit = map.find(point);
  if (!hit) return null;
  const { model, stop } = map.session;
  const { span, block, hole } = hit;
  const { first, end, free } = map.layout;
  const address = addressText(model, model.spans.address[span]);
  const lines = [`in a segment of ${sizeText(model.spans.size[span])} at ${address}`];
  if (map.isComplete) {
    const blocks = counted(end[span] - first[span], "block");
    lines.push(`which has ${blocks}, and ${sizeText(free[span])} free in all`);
  }
  if (block < 0) return [`${sizeText(hole)} free${map.isComplete ? "" : " or merged"}`, ...lines];
  const state = model.blocks.freed[block] <= stop ? ", pending free" : "";
  return [`${sizeText(model.blocks.size[block])}${state}: ${blockName(model, block)}`, ...lines];
}

/**
 * @param {Session} session
 * @param {import("./layout.js").SegmentLayout} layout
 */
function totalsText({ model, stop, holdings }, { lanes, missing }) {
  const { reserved, allocated } = model.totals;
  if (reserved[stop] === 0) return `No memory is reserved at ${stopName(model, stop)}.`;
  const count = lanes.reduce((sum, lane) => sum + lane.spans.length, 0);
  const whole = `${sizeText(reserved[stop])} reserved`;
  if (missing.segments > 0) {
    return `${whole}; ${sizeText(missing.segments)} of it is in segments that this page leaves out.`;
  }
  const segments = `${whole} in ${counted(count, "segment")}`;
  if (missing.blocks > 0) {
    return `${segments}. Here the page cannot place its merged blocks, so it cannot show the holes.`;
  }
  const largest = lanes.reduce((most, lane) => Math.max(most, lane.largestFree), 0);
  const used = sizeText(allocated[stop] - roundingOf(model, holdings));
  return `${segments}, of which ${used} is used; the largest free block is ${sizeText(largest)}.`;
}

/**
 * At an OOM, the headline counts what the device had free too.
 * @param {Session} session
 */
function freeAtOomText({ model, stop }) {
  const failure = model.oomStops.indexOf(stop);
  const [cached, device] = [model.failures.cachedFree[failure], model.failures.deviceFree[failure]];
  if (!(cached >= 0 && device >= 0)) return "";
  const places = `${sizeText(cached)} in these segments and ${sizeText(device)} on the device`;
  return ` At this OOM ${sizeText(cached + device)} was free: ${places}.`;
}

/**
 * @param {HTMLElement} section
 * @param {Session} session
 */
export function segmentsView(section, session) {
  const map = new SegmentMap(session);
  const figure = new Figure(section, {
    description: "Segment map. Left and right arrows step through events.",
    redraw: draw,
    tipAt: (point) => segmentTip(map, point),
  });
  const totals = element("p", { class: "sv-totals" });
  section.insertBefore(totals, figure.body);

  function draw() {
    map.drawInto(figure.node, figure.width);
    totals.textContent = totalsText(session, map.layout) + freeAtOomText(session);
    figure.tip.refresh();
  }

  figure.node.addEventListener("click", (event) => {
    session.store.set({ pin: map.find(figure.pointOf(event))?.block ?? -1 });
  });
  bindKeys(figure.node, {
    ArrowLeft: () => session.moveTo(session.stop - 1),
    ArrowRight: () => session.moveTo(session.stop + 1),
  });
  session.store.watch(["at", "by", ...SELECTION, "pin"], draw);
}
