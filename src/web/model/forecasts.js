/* The predicted runs of src/view/forecasts.h. Each is added up only when it is chosen. */

import { sizeText } from "../widgets/format.js";

/** @typedef {import("./model.js").Model} Model */

/**
 * @typedef {object} ForecastEntry
 * @property {string} name the change's
 * @property {string} label a few plain words, or else the name again
 * @property {string[]} lines what to type
 * @property {string} assumption a clause, or empty
 * @property {boolean} isEstimate
 * @property {number[]} [pastOom] its curve over the completion
 * @property {number} shiftCount how many of the model's shifts are its own
 */

/**
 * What a run that died would have gone on to do; see src/view/completion.h.
 * @typedef {object} Completion
 * @property {number} needed
 * @property {boolean} isLowerBound
 * @property {number} capacity 0 where it is unknown
 * @property {number[]} allocated
 * @property {string} plan the name of its forecast, or empty
 */

/**
 * @typedef {ForecastEntry & { index: number, allocated: Float64Array, inGaps: Float64Array,
 *   pastOom: number[], peak: number }} Forecast
 *   `allocated` is by stop, and `inGaps` has the most within each gap.
 */

/**
 * The recorded totals, with a forecast's differences.
 * @param {Model} model
 * @param {number} index
 */
function forecastTotals({ header, shifts, totals }, index) {
  const first = header.forecasts.slice(0, index).reduce((sum, f) => sum + f.shiftCount, 0);
  const allocated = new Float64Array(totals.allocated.length);
  for (let i = first, stop = 0; i < first + header.forecasts[index].shiftCount; i++) {
    stop += shifts.distance[i];
    allocated[stop] = shifts.bytes[i];
  }
  for (let stop = 0, difference = 0; stop < allocated.length; stop++) {
    difference += allocated[stop];
    allocated[stop] = totals.allocated[stop] + difference;
  }
  return allocated;
}

/**
 * @param {Model} model
 * @param {string} name
 * @returns {Forecast | null}
 */
export function forecastNamed(model, name) {
  const { header, gaps } = model;
  const index = header.forecasts.findIndex((entry) => entry.name === name);
  if (index < 0) return null;
  const allocated = forecastTotals(model, index);
  const inGaps = gaps.stop.map((stop, gap) =>
    Math.max(allocated[stop], model.forecastGapHighest[index * gaps.stop.length + gap]),
  );
  const pastOom = header.forecasts[index].pastOom ?? [];
  const highest = (/** @type {Iterable<number>} */ curve) => {
    let most = 0;
    for (const bytes of curve) most = Math.max(most, bytes);
    return most;
  };
  const peak = Math.max(...[allocated, inGaps, pastOom].map(highest));
  return { ...header.forecasts[index], index, allocated, inGaps, pastOom, peak };
}

/**
 * "about 49 GiB"
 * @param {Completion} completion
 * @param {number} bytes one of its figures
 */
export function completionText({ isLowerBound }, bytes) {
  return `${isLowerBound ? "at least" : "about"} ${sizeText(bytes)}`;
}

/**
 * What goes before a forecast's figure.
 * @param {ForecastEntry} forecast
 */
export function hedgeOf({ isEstimate }) {
  return isEstimate ? "about " : "";
}
