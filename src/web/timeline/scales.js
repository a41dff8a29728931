/* The timeline's two axes, as src/render/picture/plot.c draws them. */

import { positionOfTime, timeOfPosition } from "../model/clock.js";
import { countText, durationText, tickText } from "../widgets/format.js";
import { ALIGN_END, ALIGN_MIDDLE, FAINT, px, svgLine, svgText, textWidth } from "../widgets/svg.js";
import { PLOT } from "./geometry.js";

/** @typedef {import("./geometry.js").Geometry} Geometry */

/** @param {Geometry} geometry */
export function drawYAxis(geometry) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(geometry.bytesPerPixel * 36)), 0);
  let markup = "";
  let bytes = Math.ceil(geometry.stack.floor / step) * step;
  for (; geometry.yOf(bytes) >= PLOT.top; bytes += step) {
    const y = Math.round(geometry.yOf(bytes));
    markup += svgLine(`M${PLOT.left} ${y + 0.5}H${geometry.edge}`, 'opacity="0.1"');
    markup += svgText(PLOT.left - 7, y + 4, tickText(bytes, step), `${FAINT} ${ALIGN_END}`);
  }
  return markup;
}

/**
 * 1, 2 or 5 times a power of ten.
 * @param {number} rough
 */
export function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
  return power * ([1, 2, 5].find((factor) => rough <= power * factor) ?? 10);
}

/**
 * The round times or events in view, outside any pause.
 * @param {Geometry} geometry
 * @param {number} step
 */
function tickValues({ axis, model }, step) {
  const { header } = model;
  const [from, to] = [axis.from, axis.to].map((end) =>
    axis.byTime ? timeOfPosition(header, end) : end,
  );
  const values = [];
  for (let value = Math.ceil(Math.max(from, 0) / step) * step; value < to; value += step) {
    const pause = axis.byTime && header.pauses.find((p) => p.from < value && value < p.to);
    if (pause) value = (Math.ceil(pause.to / step) - 1) * step;
    else values.push(value);
  }
  return values;
}

/** @param {Geometry} geometry */
export function drawXAxis(geometry) {
  const { from, to, byTime } = geometry.axis;
  const step = roundStep(((to - from) * 100) / geometry.columns);
  let markup = svgLine(`M${PLOT.left} ${PLOT.bottom + 0.5}H${geometry.edge}`, 'opacity="0.5"');
  let labelledTo = PLOT.left - 18;
  for (const value of tickValues(geometry, step)) {
    const label = byTime && value > 0 ? durationText(value, step) : countText(value);
    const x = geometry.xOf(byTime ? positionOfTime(geometry.model.header, value) : value);
    const half = textWidth(label) / 2;
    if (x - half <= labelledTo || x + half >= geometry.width) continue;
    markup += svgLine(`M${px(x)} ${PLOT.bottom}v4`, 'opacity="0.5"');
    markup += svgText(x, PLOT.bottom + 17, label, `class="sv-tick" ${FAINT} ${ALIGN_MIDDLE}`);
    labelledTo = x + half;
  }
  return markup + marginLabel(PLOT.bottom + 17, byTime ? "time" : "event");
}

/**
 * The name of a row below the plot.
 * @param {number} y
 * @param {string} name
 */
export function marginLabel(y, name) {
  return svgText(PLOT.left - 24, y, name, `${FAINT} ${ALIGN_END}`);
}
