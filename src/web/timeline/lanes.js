/* The lanes under the timeline's x axis, which name stretches of the run. */

import { positionOfTime } from "../model/clock.js";
import { fitText, svgRect, svgText } from "../widgets/svg.js";
import { PLOT } from "./geometry.js";
import { marginLabel } from "./scales.js";

/**
 * @typedef {import("./geometry.js").Geometry} Geometry
 * @typedef {import("../model/model.js").Range} Range
 * @typedef {{ name: string, ranges: Range[], mostRows: number }} RangeLane
 */

const RANGE_ROW = 17;

/**
 * @param {import("../model/model.js").Model} model
 * @returns {RangeLane[]} from the top down
 */
function rangeLanes({ header }) {
  return [{ name: "ranges", ranges: header.ranges, mostRows: 3 }];
}

/**
 * Those in view, in pixels, from left to right.
 * @param {Geometry} geometry
 * @param {Range[]} ranges
 */
function placeRanges(geometry, ranges) {
  /** @type {(time: number, event: number) => number} */
  const xOf = (time, event) =>
    geometry.xOf(geometry.axis.byTime ? positionOfTime(geometry.model.header, time) : event);
  return ranges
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
 * @param {RangeLane} lane
 * @param {number} top
 */
function drawRangeLane(geometry, lane, top) {
  const rowEnds = new Array(lane.mostRows).fill(0);
  let rows = 0;
  let markup = "";
  for (const range of placeRanges(geometry, lane.ranges)) {
    const left = Math.max(range.left, PLOT.left);
    const width = Math.max(Math.min(range.right, geometry.right) - left, 2);
    const row = rowEnds.findIndex((end) => end <= left + 1);
    // A sliver that merely crowds its neighbour does not earn a row.
    if (row < 0 || (row > 0 && width < 4 && rowEnds[row - 1] < left + 4)) continue;
    rowEnds[row] = left + width;
    rows = Math.max(rows, row + 1);
    const y = top + row * RANGE_ROW;
    markup += svgRect(left, y, Math.max(width - 1, 2), RANGE_ROW - 2, 'opacity="0.2"');
    markup += svgText(left + 4, y + 11.5, fitText(range.name, width - 6));
  }
  return { markup: markup && markup + marginLabel(top + 11.5, lane.name), rows };
}

/** @param {Geometry} geometry */
export function drawLanes(geometry) {
  let markup = "";
  let bottom = PLOT.bottom + 24;
  for (const lane of rangeLanes(geometry.model)) {
    const drawn = drawRangeLane(geometry, lane, bottom);
    markup += drawn.markup;
    bottom += drawn.rows * RANGE_ROW;
  }
  return { markup, bottom };
}

/**
 * The names of the innermost ranges at an x, lane by lane.
 * @param {Geometry} geometry
 * @param {number} x
 */
export function rangesAt(geometry, x) {
  return rangeLanes(geometry.model).flatMap(({ ranges, mostRows }) =>
    placeRanges(geometry, ranges)
      .filter(({ left, right }) => left - 1 <= x && x <= right + 2)
      .slice(-mostRows)
      .map(({ name }) => name),
  );
}
