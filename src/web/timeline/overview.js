/* The strip under the timeline: the whole trace, with the zoomed range as a window to drag. */

import { element } from "../widgets/dom.js";
import { svgPicture, svgRect } from "../widgets/svg.js";
import { TimelineAxis } from "./axis.js";
import { PLOT } from "./geometry.js";
import { marginLabel } from "./scales.js";

const STRIP_HEIGHT = 30;

/**
 * @param {import("../shell/session.js").Session} session
 * @param {() => import("./geometry.js").Geometry} currentGeometry
 */
export function overviewStrip(session, currentGeometry) {
  const node = element("div", { class: "sv-strip", title: "Drag to pan" });
  const wholeAxis = () => new TimelineAxis(session.model, { ...session.state, from: 0, to: 0 });

  const draw = () => {
    const { columns, width, axis } = currentGeometry();
    const whole = wholeAxis();
    const scale = (STRIP_HEIGHT - 2) / Math.max(session.model.header.peaks.allocated ?? 0, 1);
    const heights = Array.from(whole.sample(columns).allocated, (bytes) => bytes * scale);
    const steps = heights.map((height) => `V${Math.round(STRIP_HEIGHT - height)}h1`).join("");
    const left = PLOT.left + whole.shareOf(axis.from) * columns;
    const right = PLOT.left + whole.shareOf(axis.to) * columns;
    const frame = 'class="sv-window" fill-opacity="0.1" stroke="currentColor" rx="2"';
    const content = [
      marginLabel(20, "whole"),
      `<path opacity="0.22" d="M${PLOT.left} ${STRIP_HEIGHT}${steps}V${STRIP_HEIGHT}z"/>`,
      axis.isZoomed ? svgRect(left, 0.5, Math.max(right - left, 2), STRIP_HEIGHT - 1, frame) : "",
    ];
    node.innerHTML = svgPicture(width, STRIP_HEIGHT, content.join(""));
  };

  /** @param {PointerEvent} event */
  const centreOn = (event) => {
    const { columns, axis } = currentGeometry();
    const x = event.clientX - node.getBoundingClientRect().left - PLOT.left;
    const centre = wholeAxis().positionOf(x / columns);
    const half = (axis.to - axis.from) / (axis.isZoomed ? 2 : 16);
    session.store.set(axis.zoomedTo(centre - half, centre + half));
  };
  node.addEventListener("pointerdown", (event) => {
    node.setPointerCapture(event.pointerId);
    centreOn(event);
  });
  node.addEventListener("pointermove", (event) => {
    if (node.hasPointerCapture(event.pointerId)) centreOn(event);
  });
  return { node, draw };
}
