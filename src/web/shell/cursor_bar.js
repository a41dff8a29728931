/* The controls that all views of a device share: the cursor, the search and the selection. */

import { button, element } from "../widgets/dom.js";
import {
  changeText,
  counted,
  countText,
  durationText,
  percentText,
  sizeText,
} from "../widgets/format.js";
import { completionText, hedgeOf } from "../model/forecasts.js";
import { groupOfKey } from "../model/modules.js";
import { stopName, stopOfEvent, totalAt } from "../model/queries.js";
import { searchBox, selectionLine } from "./selection.js";
import { stepButtons } from "./step_buttons.js";

/** @typedef {import("./session.js").Session} Session */

const MOST_OOM_BUTTONS = 4;

/** @param {Session} session */
function oomButtons(session) {
  const { oomStops } = session.model;
  if (oomStops.length <= MOST_OOM_BUTTONS) {
    return oomStops.map((stop, i) =>
      button(oomStops.length === 1 ? "OOM" : `OOM ${i + 1}`, () => session.moveTo(stop)),
    );
  }
  const later = () => oomStops.find((stop) => stop > session.stop) ?? oomStops[0];
  const earlier = () => oomStops.filter((stop) => stop < session.stop).pop();
  return [
    button("‹ OOM", () => session.moveTo(earlier() ?? oomStops[oomStops.length - 1])),
    button("OOM ›", () => session.moveTo(later())),
  ];
}

/**
 * It runs over the events, of which a page may skip some.
 * @param {Session} session
 */
function momentSlider(session) {
  const { event } = session.model.stops;
  const ends = { min: `${event[0]}`, max: `${event[event.length - 1]}` };
  const slider = element("input", { type: "range", ...ends, "aria-label": "Moment" });
  const show = () => (slider.valueAsNumber = event[session.stop]);
  slider.addEventListener("input", () => {
    const isStep = slider.valueAsNumber === event[session.stop] + 1;
    session.moveTo(isStep ? session.stop + 1 : stopOfEvent(session.model, slider.valueAsNumber));
    show();
  });
  session.store.watch(["at"], show);
  return slider;
}

/** @param {Session} session */
function stepper(session) {
  const { model } = session;
  const last = model.stopCount - 1;
  const field = element("input", { type: "number", min: "-1", "aria-label": "Event" });
  const show = () => {
    field.valueAsNumber = Math.min(model.stops.event[session.stop], model.header.eventCount - 1);
  };
  field.addEventListener("change", () => {
    if (field.value) session.moveTo(stopOfEvent(model, field.valueAsNumber));
    show();
  });
  session.store.watch(["at"], show);
  const jumps = [
    button("Start", () => session.moveTo(0)),
    button("Peak", () => session.moveTo(model.header.peakStop)),
    ...oomButtons(session),
    button("End", () => session.moveTo(last)),
  ];
  const events = [
    button("‹", () => session.moveTo(session.stop - 1), "Previous event"),
    element("label", { class: "sv-event" }, "event", field),
    button("›", () => session.moveTo(session.stop + 1), "Next event"),
  ];
  return [
    element("span", { class: "sv-group" }, ...jumps),
    model.steps.event.length > 1 && stepButtons(session),
    element("span", { class: "sv-group" }, ...events),
    momentSlider(session),
  ];
}

/** @param {Session} session */
function readout(session) {
  const { model } = session;
  const output = element("output", { class: "sv-readout" });
  session.store.watch(["at"], () => {
    const time = model.header.hasTimes ? `${durationText(model.stops.time[session.stop])}: ` : "";
    output.textContent = `${time}${sizeText(model.totals.allocated[session.stop])} allocated`;
    const measures = /** @type {const} */ (["allocated", "active", "requested", "reserved"]);
    const lines = measures.map((name) => `${name}: ${totalAt(model, name, session.stop) ?? "?"}`);
    output.title = [`Bytes at ${stopName(model, session.stop)}`, ...lines].join("\n");
  });
  return output;
}

/**
 * @param {import("../model/model.js").Model} model
 * @param {import("../model/forecasts.js").Forecast} forecast
 */
function peakSentence({ header: { completion, peakStop }, totals }, forecast) {
  const after = hedgeOf(forecast) + sizeText(forecast.peak);
  if (completion) {
    return `The run needs ${after} instead of ${completionText(completion, completion.needed)}`;
  }
  const recorded = totals.allocated[peakStop];
  return forecast.peak < recorded
    ? `The peak falls from ${sizeText(recorded)} to ${after}`
    : "The peak does not fall";
}

/**
 * @param {Session} session
 * @param {import("../model/forecasts.js").Forecast} forecast
 */
function forecastSummary({ model, selected: matches, stop }, forecast) {
  const hedge = hedgeOf(forecast);
  const peak = peakSentence(model, forecast);
  const difference = forecast.allocated[stop] - model.totals.allocated[stop];
  const here = difference === 0 ? "no change" : `${hedge}${changeText(difference)}`;
  const blocks = `${matches?.isPartial ? "at least " : ""}${counted(matches?.count ?? 0, "block")}`;
  return `${peak}; ${here} at the cursor; it affects ${blocks} in all`;
}

/**
 * How much of a selected line's memory is that of the lines that it calls, if any is.
 * @param {Session} session
 */
function calleesRemark({ model, holdings, state }) {
  const isCallee = (/** @type {number} */ kind) =>
    model.header.labels[model.kinds.site[kind]] !== state.site;
  const bytes = holdings.kinds.filter(isCallee).reduce((sum, k) => sum + holdings.matched[k], 0);
  return bytes > 0 ? `, ${sizeText(bytes)} of it in what the line calls` : "";
}

/** @param {Session} session */
function matchSummary(session) {
  const { model, selected: matches, holdings, stop, forecast, state } = session;
  if (!matches) return "";
  if (forecast && session.highlightsForecast) return forecastSummary(session, forecast);
  const { keptCount, firstBundle } = model.blocks;
  const failures = matches.blocks.subarray(keptCount, firstBundle).reduce((sum, m) => sum + m, 0);
  const failed = failures > 0 ? `, ${counted(failures, "failed request")}` : "";
  if (matches.count + failures === 0) {
    return matches.isPartial ? "No match in the part that this page keeps" : "No match";
  }
  const bytes = holdings.kinds.reduce((sum, kind) => sum + holdings.matched[kind], 0);
  const share = percentText(bytes, model.totals.allocated[stop]);
  const freed =
    matches.freedCount > 0 ? ` (${countText(matches.freedCount)} by what freed them)` : "";
  const callees = state.site && matches.freedCount === 0 ? calleesRemark(session) : "";
  const found = `${sizeText(bytes)} here (${share})${callees}, ${counted(matches.count, "block")} in all${freed}${failed}`;
  return matches.isPartial ? `At least ${found}; this page cannot search the rest` : found;
}

/** @param {Session} session */
function selectionName({ model, state }) {
  return state.module
    ? model.moduleTree.nameOf(groupOfKey(state.module))
    : state.site || state.change;
}

/** @param {Session} session */
export function cursorBar(session) {
  const { model, store } = session;
  const cursor = model.header.eventCount > 0 ? stepper(session) : [];
  const subjects =
    model.header.modules.length > 1 ? "modules, tensors, code" : "code, 0x…, metadata";
  const search = searchBox(store, `Search ${subjects}`);
  const selection = selectionLine(
    store,
    search,
    () => selectionName(session),
    () => matchSummary(session),
  );
  return element("div", { class: "sv-bar" }, ...cursor, readout(session), search, selection);
}
