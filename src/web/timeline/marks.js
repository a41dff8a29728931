/* What the timeline draws over its bands. Each function takes the geometry and returns markup. */

import { positionOfTime } from "../model/clock.js";
import { failureOf } from "../model/queries.js";
import { clamp } from "../widgets/dom.js";
import { counted, roughDurationText, sizeText } from "../widgets/format.js";
import { ALIGN_END, ALIGN_MIDDLE, BOLD, FAINT, HALO, OOM_COLOR } from "../widgets/svg.js";
import { fitText, px, svgLine, svgRect, svgText, textWidth } from "../widgets/svg.js";
import { PLOT } from "./geometry.js";

/** @typedef {import("./geometry.js").Geometry} Geometry */

/** A mask needs no id, which two fragments on one page would both claim. */
export const HATCHED =
  'opacity="0.55" style="mask:repeating-linear-gradient(135deg,#000 0 1px,#0002 0 5px)"';
const NARROWEST_LABELLED_PAUSE = 12;
const NARROWEST_WITH_BOTH_LABELS = 320;
/** How near the pointer must come to an OOM's line, in pixels. */
const OOM_REACH = 4;
/** More would hide the plot, so then all but the last are ticks at its top. */
const MOST_OOM_LINES = 24;

/** @param {Geometry} geometry */
export function drawReserved(geometry) {
  const path = `M${geometry.staircase(geometry.samples.reserved, 0, 1)}`;
  const look = 'class="sv-reserved" stroke-dasharray="5 3" opacity="0.8"';
  return geometry.showsReserved ? svgLine(path, look) : "";
}

/**
 * Where events are skipped, the total stayed somewhere within a hatched area.
 * @param {Geometry} geometry
 */
export function drawGaps(geometry) {
  const { inGap, allocated } = geometry.samples;
  if (!inGap.includes(1)) return "";
  const path = geometry.outline({ tops: allocated, bottoms: geometry.stack.filled, first: 0 });
  return `<path class="sv-gaps" ${HATCHED} shape-rendering="crispEdges" d="${path}"/>`;
}

/**
 * The pauses in view, in pixels.
 * @param {Geometry} geometry
 */
export function pausesInView(geometry) {
  const { header } = geometry.model;
  const xOf = (/** @type {number} */ time) =>
    clamp(geometry.xOf(positionOfTime(header, time)), PLOT.left, geometry.right);
  return (geometry.axis.byTime ? header.pauses : [])
    .map(({ from, to }) => ({
      left: xOf(from),
      right: xOf(to),
      length: roughDurationText(to - from),
    }))
    .filter(({ left, right }) => right > left);
}

/** @param {Geometry} geometry */
export function drawPauses(geometry) {
  const look =
    'class="sv-pause" fill-opacity="0.1" stroke="currentColor" stroke-opacity="0.5" ' +
    'stroke-dasharray="2 3"';
  const marks = pausesInView(geometry).map(({ left, right, length }) => {
    const path = `M${px(left)} ${PLOT.top}V${PLOT.bottom}H${px(right)}V${PLOT.top}`;
    const label = right - left >= NARROWEST_LABELLED_PAUSE ? `${length} idle` : "";
    const upright = `${HALO} ${ALIGN_END} writing-mode="vertical-rl"`;
    const text = svgText((left + right) / 2, PLOT.bottom - 8, label, upright);
    return `<path ${look} d="${path}"/>${text}`;
  });
  return marks.join("");
}

/** @param {Geometry} geometry */
function oomsInView(geometry) {
  return geometry.model.oomStops.flatMap((stop) => {
    const x = geometry.xOfStop(stop);
    return x === null ? [] : [{ stop, x }];
  });
}

/**
 * The label of the OOMs in view, which stands above the last of them.
 * @param {Geometry} geometry
 */
function oomLabel(geometry) {
  const ooms = oomsInView(geometry);
  const last = ooms.at(-1);
  if (!last) return null;
  const { model, axis } = geometry;
  // A page that skips events may skip OOMs too.
  const isComplete = model.oomStops.length === model.header.oomCount;
  const times = counted(axis.isZoomed ? ooms.length : model.header.oomCount, "time");
  const count = isComplete || !axis.isZoomed ? times : `at least ${times}`;
  const text = ooms.length > 1 ? `out of memory, ${count}` : "out of memory";
  const half = textWidth(text) / 2;
  const x = clamp(last.x, PLOT.left + half, geometry.right - half);
  return { text, x, half, stop: last.stop };
}

/**
 * The stop of the OOM whose line or label is at a point, or -1.
 * @param {Geometry} geometry
 * @param {import("../widgets/figure.js").Point} point
 */
export function oomAt(geometry, { x, y }) {
  const label = oomLabel(geometry);
  if (label && y < PLOT.top && Math.abs(x - label.x) < label.half) return label.stop;
  const distance = (/** @type {{ x: number }} */ oom) => Math.abs(oom.x - x);
  const near = oomsInView(geometry).filter((oom) => distance(oom) <= OOM_REACH);
  return near.sort((a, b) => distance(a) - distance(b))[0]?.stop ?? -1;
}

/** @param {Geometry} geometry */
export function drawOoms(geometry) {
  const label = oomLabel(geometry);
  if (!label) return "";
  const ooms = oomsInView(geometry);
  const xs = [...new Set(ooms.map(({ x }) => Math.round(x)))];
  const isFull = (/** @type {number} */ i) => ooms.length <= MOST_OOM_LINES || i === xs.length - 1;
  const lines = xs.map((x, i) => `M${x} ${PLOT.top - 4}V${isFull(i) ? PLOT.bottom : PLOT.top + 2}`);
  return (
    `<path stroke="${OOM_COLOR}" stroke-width="1.5" d="${lines.join("")}"/>` +
    svgText(label.x, PLOT.top - 9, label.text, `${BOLD} ${ALIGN_MIDDLE} fill="${OOM_COLOR}"`)
  );
}

/**
 * Says what lies below the axis, on whichever side of the OOMs' label has more room.
 * @param {Geometry} geometry
 */
export function drawFloorNote(geometry) {
  const { floor } = geometry.stack;
  if (floor === 0) return "";
  const label = oomLabel(geometry);
  const leftRoom = label ? label.x - label.half - 12 : geometry.right;
  const rightRoom = label ? geometry.right - label.x - label.half - 12 : 0;
  const room = Math.max(leftRoom - PLOT.left, rightRoom);
  const long = `${sizeText(floor)} is live throughout and lies below the axis`;
  const note = fitText(textWidth(long) <= room ? long : `${sizeText(floor)} below the axis`, room);
  return room === rightRoom
    ? svgText(geometry.right, PLOT.top - 9, note, `${FAINT} ${ALIGN_END}`)
    : svgText(PLOT.left, PLOT.top - 9, note, FAINT);
}

/** @param {Geometry} geometry */
export function drawPeak(geometry) {
  const { header, totals } = geometry.model;
  const x = geometry.xOfStop(header.peakStop);
  if (x === null) return "";
  const bytes = totals.allocated[header.peakStop];
  const y = geometry.yOf(bytes);
  // In a narrow plot, the capacity's label has this place.
  const hasRoom = !geometry.completion?.capacity || geometry.columns >= NARROWEST_WITH_BOTH_LABELS;
  const label = hasRoom ? `peak ${sizeText(bytes)}` : "";
  const reservedY = geometry.yOf(totals.reserved[header.peakStop]);
  const isCrowded = geometry.showsReserved && y - reservedY > 0 && y - reservedY < 18;
  const labelY = isCrowded ? reservedY - 5 : y - 4;
  const text =
    x + 12 + textWidth(label) < geometry.right
      ? svgText(x + 9, labelY, label, `${HALO} ${BOLD}`)
      : svgText(x - 9, labelY, label, `${HALO} ${BOLD} ${ALIGN_END}`);
  return `<path d="M${px(x)} ${px(y - 1)}l-5 -8h10z"/>${text}`;
}

/** @param {Geometry} geometry */
export function drawCursorLine(geometry) {
  const { stop } = geometry.session;
  // The first column may show a state that began further left.
  const x = geometry.xOfStop(stop) ?? (stop === geometry.samples.stops[0] ? PLOT.left : null);
  return x === null ? "" : svgLine(`M${px(x)} ${PLOT.top}V${PLOT.bottom + 5}`);
}

/**
 * A failed request stands on what was allocated, as far as the plot has room for it.
 * @param {Geometry} geometry
 */
export function drawPinned(geometry) {
  const { model, session } = geometry;
  const { pin } = session.state;
  if (failureOf(model, pin) < 0) {
    const layer = geometry.stack.layers.find(({ block }) => pin >= 0 && block === pin);
    return layer ? svgLine(geometry.outline(layer), 'stroke-width="2"') : "";
  }
  const stop = model.blocks.born[pin];
  const x = geometry.xOfStop(stop);
  if (x === null) return "";
  const bottom = geometry.yOf(model.totals.allocated[stop]);
  const height = clamp(model.blocks.size[pin] / geometry.bytesPerPixel, 2, bottom - PLOT.top);
  const look = `class="sv-failed" fill="${OOM_COLOR}" fill-opacity="0.35" stroke="${OOM_COLOR}"`;
  return svgRect(x - 6, bottom - height, 12, height, look);
}
