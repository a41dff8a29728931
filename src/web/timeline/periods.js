/* The lanes of steps and phases, as src/render/picture/period_lanes.c draws them. */

import { periodName } from "../model/periods.js";
import { lowerBound } from "../model/queries.js";
import { clamp } from "../widgets/dom.js";
import { countText } from "../widgets/format.js";
import { FAINT, svgRect, svgText, swatch, textWidth } from "../widgets/svg.js";
import { PLOT } from "./geometry.js";
import { marginLabel, roundStep } from "./scales.js";

/**
 * @typedef {import("./geometry.js").Geometry} Geometry
 * @typedef {{ index: number, left: number, right: number }} PlacedPeriod
 */

export const LANE_HEIGHT = 17;
/** Narrower steps are drawn several to a box. */
const NARROWEST_STEP = 6;
const LABEL_INSET = 4;
const PHASE_OPACITY = 0.5;

/**
 * Those in view, in pixels.
 * @param {Geometry} geometry
 * @param {import("../model/periods.js").Periods} periods
 * @returns {PlacedPeriod[]}
 */
export function placePeriods(geometry, periods) {
  const { axis, model } = geometry;
  const earliest = model.stops.event[axis.stopBefore(axis.from)];
  const placed = [];
  let index = Math.max(lowerBound(periods.event, earliest) - 1, 0);
  for (; index < periods.event.length; index++) {
    const [from, to] = axis.rangeOfPeriod(periods, index);
    if (from >= axis.to) break;
    const [left, right] = [from, to].map((end) =>
      clamp(geometry.xOf(end), PLOT.left, geometry.right),
    );
    if (to > axis.from) placed.push({ index, left, right });
  }
  return placed;
}

/**
 * @param {{ left: number, right: number }} extent
 * @param {number} top
 * @param {string} attributes
 */
function periodBox({ left, right }, top, attributes) {
  return svgRect(left, top, Math.max(right - left - 0.5, 1), LANE_HEIGHT - 2, attributes);
}

/**
 * @param {string} label
 * @param {number} room
 */
function labelFits(label, room) {
  return textWidth(label) + LABEL_INSET <= room;
}

/**
 * Steps are numbered at every 1st, 2nd, 5th, 10th or so, whichever leaves room for the numbers.
 * @param {Geometry} geometry
 * @param {PlacedPeriod[]} placed
 * @param {number} top
 */
function labelSteps({ model, right: edge }, placed, top) {
  const { steps } = model;
  const span = placed[placed.length - 1].right - placed[0].left;
  const widest = textWidth(countText(steps.event.length)) + 3 * LABEL_INSET;
  const stride = roundStep((widest * placed.length) / Math.max(span, 1));
  let markup = "";
  let labelledTo = 0;
  for (const { index, left, right } of placed) {
    if (steps.number[index] % stride !== 0) continue;
    const room = Math.min((right - left) * stride, edge - left);
    const named = periodName(model, steps, index);
    const label = stride === 1 && labelFits(named, room) ? named : countText(steps.number[index]);
    if (left < labelledTo || !labelFits(label, room)) continue;
    markup += svgText(left + LABEL_INSET, top + 11.5, label);
    labelledTo = left + textWidth(label) + LABEL_INSET;
  }
  return markup;
}

/**
 * @param {Geometry} geometry
 * @param {number} top
 */
export function drawSteps(geometry, top) {
  const { steps } = geometry.model;
  const placed = placePeriods(geometry, steps);
  /** @type {{ left: number, right: number }[]} */
  const boxes = [];
  for (const { index, left, right } of placed) {
    const open = boxes.at(-1);
    const joins = open && open.right - open.left < NARROWEST_STEP && steps.number[index] > 1;
    if (joins) open.right = right;
    else boxes.push({ left, right });
  }
  const shade = (/** @type {number} */ i) => `class="sv-step" opacity="${i % 2 ? 0.1 : 0.2}"`;
  return (
    boxes.map((box, i) => periodBox(box, top, shade(i))).join("") +
    (placed.length > 0 ? labelSteps(geometry, placed, top) : "") +
    marginLabel(top + 11.5, "steps")
  );
}

/**
 * @param {Geometry} geometry
 * @param {number} top
 */
export function drawPhases(geometry, top) {
  const { header, phases } = geometry.model;
  const placed = placePeriods(geometry, phases);
  const title = marginLabel(top + 11.5, "phases");
  if (placed.length > geometry.columns / 2) {
    return title + svgText(PLOT.left + LABEL_INSET, top + 11.5, "zoom in to see them", FAINT);
  }
  const boxes = placed.map((period) => {
    const { name, color } = header.periodKinds[phases.kind[period.index]];
    const label = labelFits(name, period.right - period.left) ? name : "";
    return (
      periodBox(period, top, `class="sv-phase" fill="${color}" opacity="${PHASE_OPACITY}"`) +
      svgText(period.left + LABEL_INSET, top + 11.5, label)
    );
  });
  return boxes.join("") + title;
}

/**
 * A row of the legend, which says what the phases' colours are.
 * @param {import("../model/model.js").Model} model
 * @param {number} left
 * @param {number} y
 */
export function phaseKey({ header, phases }, left, y) {
  let x = left;
  let markup = "";
  header.periodKinds.forEach(({ name, color, hasOwnColor }, kind) => {
    if (!hasOwnColor || !phases.kind.includes(kind)) return;
    markup += swatch(x, y, { name, color, opacity: PHASE_OPACITY }) + svgText(x + 17, y, name);
    x += textWidth(name) + 30;
  });
  return markup;
}
