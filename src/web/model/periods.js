/* The steps and phases of src/view/periods.h. */

import { countText } from "../widgets/format.js";
import { lowerBound } from "./queries.js";

/**
 * @typedef {import("./model.js").Model} Model
 * @typedef {{ name: string, color: string, hasOwnColor: boolean }} PeriodKind
 */

/**
 * @typedef {object} Periods they are in order, and apart
 * @property {Float64Array} event the first
 * @property {Float64Array} events how many
 * @property {Float64Array} time
 * @property {Float64Array} duration up to the event after it
 * @property {Float64Array} kind among the header's periodKinds
 * @property {Float64Array} number within its loop; 0 for a phase
 */

/**
 * @param {Periods} periods
 * @param {number} first
 * @param {number} [end]
 * @returns {Periods}
 */
export function slicePeriods(periods, first, end) {
  const columns = Object.entries(periods).map(([name, all]) => [name, all.subarray(first, end)]);
  return Object.fromEntries(columns);
}

/**
 * The period that an event lies in, or -1.
 * @param {Periods} periods
 * @param {number} event
 */
export function periodAt(periods, event) {
  const index = lowerBound(periods.event, event + 1) - 1;
  return event < periods.event[index] + periods.events[index] ? index : -1;
}

/**
 * "step 3" or "forward"; empty for -1.
 * @param {Model} model
 * @param {Periods} periods
 * @param {number} index
 */
export function periodName({ header }, { kind, number }, index) {
  if (index < 0) return "";
  const { name } = header.periodKinds[kind[index]];
  return number[index] > 0 ? `${name} ${countText(number[index])}` : name;
}

/**
 * "step 3, forward", or as much of that as is known.
 * @param {Model} model
 * @param {number} stop
 */
export function stageName(model, stop) {
  const nameIn = (/** @type {Periods} */ periods) =>
    periodName(model, periods, periodAt(periods, model.stops.event[stop]));
  return [model.steps, model.phases].map(nameIn).filter(Boolean).join(", ");
}
