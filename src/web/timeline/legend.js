/* The timeline's legend, which gives each band's bytes at the cursor. */

import { hedgeOf } from "../model/forecasts.js";
import { bandTotals, stopName, totalAt } from "../model/queries.js";
import { sizeText } from "../widgets/format.js";
import { ALIGN_END, BOLD, FAINT, LINE_HEIGHT } from "../widgets/svg.js";
import { fitName, svgLine, svgRect, svgText, swatch, textWidth } from "../widgets/svg.js";
import { FORECAST_LINE } from "./forecast.js";
import { PLOT } from "./geometry.js";
import { HATCHED } from "./marks.js";
import { phaseKey } from "./periods.js";

/**
 * @param {import("./geometry.js").Geometry} geometry
 * @param {{ periodsBottom: number, bottom: number }} lanes
 */
export function drawLegend(geometry, lanes) {
  const { model, session, width } = geometry;
  const left = geometry.hasSideLegend ? geometry.edge + 22 : 0;
  const right = geometry.hasSideLegend ? width - 2 : Math.min(width - 2, 460);
  let y = geometry.hasSideLegend ? PLOT.top + 4 : lanes.bottom + LINE_HEIGHT;
  let markup = svgText(left, y, `At ${stopName(model, session.stop)}`, FAINT);
  /** @type {(name: string, bytes: number, attributes?: string, hedge?: string) => void} */
  const addRow = (name, bytes, attributes = "", hedge = "") => {
    y += LINE_HEIGHT;
    markup += svgText(
      left + 17,
      y,
      fitName(name, right - left - 78 - textWidth(hedge)),
      attributes,
    );
    markup += svgText(right, y, hedge + sizeText(bytes), `${attributes} ${ALIGN_END}`);
  };
  const reserved = totalAt(model, "reserved", session.stop);
  if (reserved !== null) {
    addRow("reserved", reserved);
    markup += svgLine(`M${left} ${y - 4.5}h12`, 'stroke-dasharray="5 2"');
  }
  addRow("allocated", model.totals.allocated[session.stop], BOLD);
  const { forecast } = geometry;
  if (forecast) {
    addRow(`with ${forecast.name}`, forecast.allocated[session.stop], BOLD, hedgeOf(forecast));
    markup += svgLine(`M${left} ${y - 4.5}h12`, FORECAST_LINE);
  }
  for (const band of bandTotals(model, session.holdings, session.state.by).reverse()) {
    addRow(band.name, band.bytes);
    markup += swatch(left, y, band);
  }
  if (geometry.samples.inGap.includes(1)) {
    y += LINE_HEIGHT;
    markup += svgRect(left, y - 10, 11, 11, HATCHED);
    markup += svgText(left + 17, y, "skipped events: the total was in here");
  }
  const keyY = Math.max(y + LINE_HEIGHT + 4, lanes.periodsBottom - 5);
  const key = phaseKey(model, left, keyY);
  markup += key;
  y = key ? keyY : y;
  return { markup: `<g class="sv-legend">${markup}</g>`, bottom: y + 8 };
}
