/* What a run that died would have gone on to do, drawn past its OOM and marked as an estimate. */

import { completionText, hedgeOf } from "../model/forecasts.js";
import { clamp } from "../widgets/dom.js";
import { sizeText } from "../widgets/format.js";
import { ALIGN_MIDDLE, BOLD, FAINT, HALO, LINE_HEIGHT, OOM_COLOR } from "../widgets/svg.js";
import { px, svgLine, svgRect, svgText, textWidth } from "../widgets/svg.js";
import { PLOT } from "./geometry.js";

/** @typedef {import("./geometry.js").Geometry} Geometry */

/**
 * One of the completion's curves, with a value for each pixel. No spike is lost.
 * @param {Geometry} geometry
 * @param {number[]} curve
 */
export function completionColumns({ right, edge }, curve) {
  const scale = curve.length / (edge - right);
  return Float64Array.from({ length: curve.length > 0 ? edge - right : 0 }, (_, column) =>
    Math.max(...curve.slice(Math.floor(column * scale), Math.ceil((column + 1) * scale))),
  );
}

/**
 * @param {Geometry} geometry
 * @param {number} y
 * @param {string[]} choices the first that fits is drawn, or else the last
 * @param {string} look
 */
function centredLabel({ right, edge }, y, choices, look) {
  const fits = (/** @type {string} */ choice) => textWidth(choice) + 24 <= edge - right;
  const text = choices.find(fits) ?? choices[choices.length - 1];
  return svgText((right + edge) / 2, y, text, `${ALIGN_MIDDLE} ${look}`);
}

/** @param {Geometry} geometry */
export function drawCompletion(geometry) {
  const { completion, right, edge } = geometry;
  if (!completion) return "";
  const top = `M${geometry.staircase(completionColumns(geometry, completion.allocated), geometry.columns, 1)}`;
  const title = completion.isLowerBound ? "lower bound" : "estimate";
  return (
    svgRect(right, PLOT.top, edge - right, PLOT.height, 'opacity="0.04"') +
    `<path class="sv-completion" opacity="0.2" d="${top}V${PLOT.bottom}H${right}z"/>` +
    svgLine(top, 'stroke-dasharray="3 2" opacity="0.7"') +
    centredLabel(geometry, PLOT.top - 9, [`${title} of what was to come`, title], BOLD) +
    centredLabel(geometry, PLOT.bottom + 17, ["not recorded", ""], FAINT)
  );
}

/**
 * What the run needs, and what it could have had. These go over the other marks.
 * @param {Geometry} geometry
 */
export function drawNeed(geometry) {
  const { completion, right, edge } = geometry;
  if (!completion) return "";
  const bytes = completionColumns(geometry, completion.allocated);
  const label = `needs ${completionText(completion, completion.needed)}`;
  const half = textWidth(label) / 2 + 2;
  const x = clamp(right + bytes.indexOf(Math.max(...bytes)), right + half, edge - half);
  const [top, y] = [completion.needed, completion.capacity].map((level) => geometry.yOf(level));
  const isCrossed = y < top && y > top - LINE_HEIGHT;
  const need = svgText(x, (isCrossed ? y : top) - 6, label, `${HALO} ${BOLD} ${ALIGN_MIDDLE}`);
  if (completion.capacity === 0) return need;
  const reach = `PyTorch can reach ${sizeText(completion.capacity)}`;
  return (
    `<path class="sv-capacity" stroke="${OOM_COLOR}" d="M${PLOT.left} ${px(y)}H${edge}"/>` +
    svgText(PLOT.left + 4, y - 5, reach, `${HALO} ${BOLD} fill="${OOM_COLOR}"`) +
    need
  );
}

/**
 * @param {Geometry} geometry
 * @param {import("../widgets/figure.js").Point} point
 * @returns {string[] | null} null outside the completion
 */
export function completionTip(geometry, { x, y }) {
  const { completion, forecast, right, edge } = geometry;
  if (!completion || x < right || x >= edge || y > PLOT.bottom) return null;
  const at = (/** @type {number[]} */ curve) =>
    completionColumns(geometry, curve)[Math.floor(x - right)];
  const planned = forecast
    ? [`${hedgeOf(forecast)}${sizeText(at(forecast.pastOom))} with ${forecast.name}`]
    : [];
  return [
    `${completionText(completion, at(completion.allocated))} allocated`,
    ...planned,
    "The run never got here: this is worked out from what it had done.",
  ];
}
