/* What lies under the pointer in the timeline, and what the tooltip says of it. */

import { hedgeOf } from "../model/forecasts.js";
import { bandTotals, blockOfStop, holdingsAt, blockName, stopName } from "../model/queries.js";
import { countText, durationText, sizeText } from "../widgets/format.js";
import { PLOT } from "./geometry.js";
import { laneNamesAt, laneNamesOfStop } from "./lanes.js";
import { oomAt, pausesInView } from "./marks.js";

/**
 * @typedef {import("./geometry.js").Geometry} Geometry
 * @typedef {{ column: number, stop: number, block: number, inGap: boolean,
 *   layer?: import("./layers.js").Layer }} TimelineHit
 */

/**
 * @param {import("./plot.js").TimelinePlot} plot
 * @param {import("../widgets/figure.js").Point} point
 * @returns {TimelineHit | null} null outside the plot
 */
export function timelineHit({ geometry, lanes }, point) {
  const column = Math.floor(point.x - PLOT.left);
  if (column < 0 || column >= geometry.columns || point.y > lanes.bottom) return null;
  const { stops, inGap } = geometry.samples;
  const found = geometry.stack.find(column, geometry.bytesAt(point.y));
  // Among the bands, the line of an OOM gives way to the blocks behind it.
  const oom = found.layer || point.y > PLOT.bottom ? -1 : oomAt(geometry, point);
  if (oom >= 0) return { column, stop: oom, block: blockOfStop(geometry.model, oom), inGap: false };
  return { column, stop: stops[column], inGap: inGap[column] === 1, ...found };
}

/**
 * @param {Geometry} geometry
 * @param {TimelineHit} hit
 */
function gapLines({ model, samples }, { column, stop }) {
  const [before, after] = [stop, stop + 1].map((side) => model.stops.event[side]);
  return [
    `at most ${sizeText(samples.allocated[column])} allocated`,
    `events ${countText(before + 1)} to ${countText(after - 1)} are not in this page`,
    "only what lives through them all is drawn",
  ];
}

/**
 * A band is given whole, though a zoom or a selection may draw it in pieces.
 * @param {Geometry} geometry
 * @param {TimelineHit} hit
 */
function stopLines({ model, session }, { stop, layer }) {
  const time = model.header.hasTimes ? `, ${durationText(model.stops.time[stop])}` : "";
  const lines = [
    `${sizeText(model.totals.allocated[stop])} allocated`,
    `at ${stopName(model, stop)}${time}`,
  ];
  if (!layer) return lines;
  const holdings = holdingsAt(model, stop, session.matches);
  const { name, bytes, matched } = bandTotals(model, holdings, session.state.by)[layer.band];
  const selected = session.matches ? `, of which ${sizeText(matched)} is highlighted` : "";
  return [...lines, `${name}: ${sizeText(bytes)}${selected}`];
}

/**
 * In the plot, all of it is about the event that the column shows, which may lie further left. In
 * the lanes, all of it is about what is drawn under the pointer.
 * @param {Geometry} geometry
 * @param {TimelineHit} hit
 * @param {import("../widgets/figure.js").Point} point
 */
export function timelineTip(geometry, hit, { x, y }) {
  if (y > PLOT.bottom) {
    const names = laneNamesAt(geometry, x);
    return names.length > 0 ? names : null;
  }
  const { model } = geometry;
  const lines = hit.inGap ? gapLines(geometry, hit) : stopLines(geometry, hit);
  const { forecast } = geometry;
  if (forecast) {
    const bytes = hit.inGap
      ? geometry.samples.predicted?.[hit.column]
      : forecast.allocated[hit.stop];
    const hedge = `${hit.inGap ? "at most " : ""}${hedgeOf(forecast)}`;
    lines.splice(1, 0, `${hedge}${sizeText(bytes ?? null)} with ${forecast.name}`);
  }
  if (hit.block >= 0) {
    const what = hit.block < model.blocks.keptCount ? "block" : "request that failed";
    lines.push(`${sizeText(model.blocks.size[hit.block])} ${what}, ${blockName(model, hit.block)}`);
  }
  const pause = pausesInView(geometry).find(({ left, right }) => left <= x && x <= right);
  if (pause) lines.push(`${pause.length} with no events, drawn short`);
  const places = hit.inGap ? laneNamesAt(geometry, x) : laneNamesOfStop(model, hit.stop);
  return [...lines, ...places.map((name) => `in ${name}`)];
}
