/* The chosen change's predicted curve, over the recorded one. */

import { hedgeOf } from "../model/forecasts.js";
import { sizeText } from "../widgets/format.js";
import { ALIGN_END, BOLD, HALO, px, svgLine, svgText, textWidth } from "../widgets/svg.js";
import { completionColumns } from "./completion.js";
import { PLOT } from "./geometry.js";

/** @typedef {import("./geometry.js").Geometry} Geometry */

export const FORECAST_LINE = 'stroke-width="2" stroke-linejoin="round"';

/**
 * @param {Geometry} geometry
 * @param {import("../model/forecasts.js").Forecast} forecast
 * @param {Float64Array} bytes by column
 */
function drawForecastPeak(geometry, forecast, bytes) {
  const column = bytes.indexOf(forecast.peak);
  if (column < 0) return "";
  const [x, y] = [PLOT.left + column + 0.5, geometry.yOf(forecast.peak)];
  const figure = hedgeOf(forecast) + sizeText(forecast.peak);
  const isPlan = forecast.name === geometry.model.header.completion?.plan;
  const label = `${isPlan ? "with the plan:" : "new peak"} ${figure}`;
  const fitsRight = x + 12 + textWidth(label) < geometry.edge;
  const look = `${HALO} ${BOLD} ${fitsRight ? "" : ALIGN_END}`;
  // The recorded peak has its label above.
  const isNearRecorded =
    Math.abs(geometry.stack.highest - forecast.peak) / geometry.bytesPerPixel < 28;
  const level = `M${PLOT.left} ${px(y)}H${geometry.edge}`;
  return (
    svgLine(level, 'stroke-dasharray="1 3" opacity="0.7"') +
    `<circle cx="${px(x)}" cy="${px(y)}" r="3.5"/>` +
    svgText(x + (fitsRight ? 9 : -9), isNearRecorded ? y + 17 : y - 6, label, look)
  );
}

/** @param {Geometry} geometry */
export function drawForecast(geometry) {
  const { forecast } = geometry;
  const { allocated, predicted, inGap } = geometry.samples;
  if (!forecast || !predicted) return "";
  // The bands are dimmed, so the recorded total needs an edge.
  let markup = svgLine(`M${geometry.staircase(allocated, 0, 1)}`, 'opacity="0.35"');
  // Within a gap the page knows only the most, which is drawn as a bound.
  for (let first = 0, end = 0; first < predicted.length; first = end) {
    while (end < predicted.length && inGap[end] === inGap[first]) end++;
    const path = `M${geometry.staircase(predicted.subarray(first, end), first, 1)}`;
    const bound = inGap[first] ? 'stroke-dasharray="2 3"' : "";
    markup += svgLine(path, `class="sv-forecast" ${FORECAST_LINE} ${bound}`);
  }
  const pastOom = completionColumns(geometry, geometry.completion ? forecast.pastOom : []);
  const whole = Float64Array.of(...predicted, ...pastOom);
  if (pastOom.length > 0) {
    const last = geometry.columns - 1;
    const path = `M${geometry.staircase(whole.subarray(last), last, 1)}`;
    markup += svgLine(path, `class="sv-forecast" ${FORECAST_LINE}`);
  }
  return markup + drawForecastPeak(geometry, forecast, whole);
}
