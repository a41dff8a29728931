/* Puts the timeline's picture together. What follows the cursor changes more often, and is a separate
   piece of markup. */

import { DIMMED, svgPicture, svgRect } from "../widgets/svg.js";
import { drawCompletion, drawNeed } from "./completion.js";
import { drawForecast } from "./forecast.js";
import { PLOT } from "./geometry.js";
import { drawLanes } from "./lanes.js";
import { drawLegend } from "./legend.js";
import { drawCursorLine, drawFloorNote, drawGaps, drawOoms } from "./marks.js";
import { drawPauses, drawPeak, drawPinned, drawReserved } from "./marks.js";
import { drawXAxis, drawYAxis } from "./scales.js";

/** @typedef {import("./geometry.js").Geometry} Geometry */

/** @param {Geometry} geometry */
function drawLayers(geometry) {
  const paths = geometry.stack.layers.map((layer) => {
    const isThick = (layer.tops[0] - layer.bottoms[0]) / geometry.bytesPerPixel > 3;
    const edge = layer.block >= 0 && isThick ? 'stroke="#fff" stroke-opacity="0.55"' : "";
    const paint = `fill="${layer.color}" opacity="${layer.isDimmed ? DIMMED : 1}" ${edge}`;
    const block = layer.block >= 0 ? `data-block="${layer.block}"` : "";
    return `<path ${paint} ${block} d="${geometry.outline(layer)}"/>`;
  });
  return `<g class="sv-layers" shape-rendering="crispEdges">${paths.join("")}</g>`;
}

/** From the back to the front. */
const PLOT_PARTS = [
  drawYAxis,
  drawLayers,
  drawGaps,
  drawCompletion,
  drawReserved,
  drawPauses,
  drawXAxis,
  drawOoms,
  drawFloorNote,
  drawForecast,
  drawPeak,
  drawNeed,
];
const CURSOR_PARTS = [drawCursorLine, drawPinned];

export class TimelinePlot {
  /** @param {Geometry} geometry */
  constructor(geometry) {
    this.geometry = geometry;
    this.lanes = drawLanes(geometry);
  }

  drawCursor() {
    const marks = CURSOR_PARTS.map((drawPart) => drawPart(this.geometry));
    return marks.join("") + drawLegend(this.geometry, this.lanes).markup;
  }

  draw() {
    const content = [
      ...PLOT_PARTS.map((drawPart) => drawPart(this.geometry)),
      this.lanes.markup,
      '<g class="sv-cursor"></g>',
      svgRect(0, PLOT.top, 0, PLOT.height, 'class="sv-brush" opacity="0.15"'),
    ];
    const { bottom } = drawLegend(this.geometry, this.lanes);
    return svgPicture(this.geometry.width, Math.max(this.lanes.bottom, bottom), content.join(""));
  }
}
