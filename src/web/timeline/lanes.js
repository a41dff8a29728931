/* The lanes under the timeline's x axis, which name stretches of the run. */

import { positionOfTime } from "../model/clock.js";
import { periodName, stageName } from "../model/periods.js";
import { fitText, svgRect, svgText } from "../widgets/svg.js";
import { PLOT } from "./geometry.js";
import { drawPhases, drawSteps, LANE_HEIGHT, placePeriods } from "./periods.js";
import { marginLabel } from "./scales.js";

/** @typedef {import("./geometry.js").Geometry} Geometry */

const MOST_RANGE_ROWS = 3;

/**
 * The annotated ranges in view, in pixels, from left to right.
 * @param {Geometry} geometry
 */
function placeRanges(geometry) {
  /** @type {(time: number, event: number) => number} */
  const xOf = (time, event) =>
    geometry.xOf(geometry.axis.byTime ? positionOfTime(geometry.model.header, time) : event);
  const lastEvent = geometry.model.stops.event[geometry.axis.lastStop];
  return geometry.model.header.ranges
    .filter(({ fromEvent }) => fromEvent <= lastEvent + 1)
    .map(({ name, fromTime, fromEvent, toTime, toEvent }) => ({
      name,
      left: xOf(fromTime, fromEvent),
      right: xOf(toTime, toEvent),
    }))
    .filter(({ left, right }) => right >= PLOT.left && left < geometry.right)
    .sort((a, b) => a.left - b.left || b.right - a.right);
}

/**
 * Nested and overlapping ranges go in further rows.
 * @param {Geometry} geometry
 * @param {number} top
 */
function drawRanges(geometry, top) {
  const rowEnds = new Array(MOST_RANGE_ROWS).fill(0);
  let rows = 0;
  let markup = "";
  for (const range of placeRanges(geometry)) {
    const left = Math.max(range.left, PLOT.left);
    const width = Math.max(Math.min(range.right, geometry.right) - left, 2);
    const row = rowEnds.findIndex((end) => end <= left + 1);
    // A sliver that merely crowds its neighbour does not earn a row.
    if (row < 0 || (row > 0 && width < 4 && rowEnds[row - 1] < left + 4)) continue;
    rowEnds[row] = left + width;
    rows = Math.max(rows, row + 1);
    const y = top + row * LANE_HEIGHT;
    markup += svgRect(left, y, Math.max(width - 1, 2), LANE_HEIGHT - 2, 'opacity="0.2"');
    markup += svgText(left + 4, y + 11.5, fitText(range.name, width - 6));
  }
  return { markup: markup && markup + marginLabel(top + 11.5, "ranges"), rows };
}

/** @param {Geometry} geometry */
export function drawLanes(geometry) {
  const { steps, phases } = geometry.model;
  const lanes = [
    ...(steps.event.length > 0 ? [drawSteps] : []),
    ...(phases.event.length > 0 ? [drawPhases] : []),
  ];
  const top = PLOT.bottom + 24;
  const periodsBottom = top + lanes.length * LANE_HEIGHT;
  const ranges = drawRanges(geometry, periodsBottom);
  const periods = lanes.map((draw, i) => draw(geometry, top + i * LANE_HEIGHT));
  const bottom = periodsBottom + ranges.rows * LANE_HEIGHT;
  return { markup: periods.join("") + ranges.markup, periodsBottom, bottom };
}

/**
 * The names of the step, the phase and the innermost ranges that the lanes have at an x.
 * @param {Geometry} geometry
 * @param {number} x
 */
export function laneNamesAt(geometry, x) {
  const { model } = geometry;
  /** @param {{ left: number, right: number }} extent */
  const isAtX = ({ left, right }) => left <= x && x <= Math.max(right, left + 2);
  const periods = [model.steps, model.phases].map((lane) =>
    periodName(model, lane, placePeriods(geometry, lane).find(isAtX)?.index ?? -1),
  );
  const ranges = placeRanges(geometry).filter(isAtX).slice(-MOST_RANGE_ROWS);
  return [periods.filter(Boolean).join(", "), ...ranges.map(({ name }) => name)].filter(Boolean);
}

/**
 * The same for the event of a stop, wherever that is drawn.
 * @param {import("../model/model.js").Model} model
 * @param {number} stop
 */
export function laneNamesOfStop(model, stop) {
  const event = model.stops.event[stop];
  const ranges = model.header.ranges
    .filter(({ fromEvent, toEvent }) => fromEvent <= event && event < toEvent)
    .sort((a, b) => a.fromTime - b.fromTime || b.toTime - a.toTime)
    .slice(-MOST_RANGE_ROWS);
  return [stageName(model, stop), ...ranges.map(({ name }) => name)].filter(Boolean);
}
