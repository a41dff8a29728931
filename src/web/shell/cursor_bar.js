/* The controls that all views of a device share: the cursor and the search. */

import { button, element } from "../widgets/dom.js";
import { counted, durationText, percentText, sizeText } from "../widgets/format.js";
import { stopName, stopOfEvent, totalAt } from "../model/queries.js";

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

/** @param {Session} session */
function stepper(session) {
  const { model } = session;
  const last = model.stopCount - 1;
  const slider = element("input", { type: "range", max: `${last}`, "aria-label": "Moment" });
  const field = element("input", { type: "number", min: "-1", "aria-label": "Event" });
  slider.addEventListener("input", () => session.moveTo(slider.valueAsNumber));
  const show = () => {
    slider.valueAsNumber = session.stop;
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
  const steps = [
    button("‹", () => session.moveTo(session.stop - 1), "Previous event"),
    field,
    button("›", () => session.moveTo(session.stop + 1), "Next event"),
  ];
  return [
    element("span", { class: "sv-group" }, ...jumps),
    element("span", { class: "sv-group" }, ...steps),
    slider,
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

/** @param {Session} session */
function matchSummary({ model, matches, holdings, stop }) {
  if (!matches) return "";
  const everywhere = matches.reduce((sum, match) => sum + match, 0);
  if (everywhere === 0) return "No match";
  const bytes = holdings.kinds.reduce((sum, kind) => sum + holdings.matched[kind], 0);
  const share = percentText(bytes, model.totals.allocated[stop]);
  return `${sizeText(bytes)} here (${share}), ${counted(everywhere, "block")} in all`;
}

/** @param {Session} session */
function searchBox(session) {
  const hint = "Search code, 0x…, metadata";
  const input = element("input", { type: "search", placeholder: hint, "aria-label": hint });
  const total = element("output", { class: "sv-matches" });
  input.addEventListener("input", () => session.store.set({ q: input.value }));
  session.store.watch(["q", "at"], () => {
    if (input.value !== session.state.q) input.value = session.state.q;
    total.textContent = matchSummary(session);
  });
  return [total, input];
}

/** @param {Session} session */
export function cursorBar(session) {
  const cursor = session.model.header.eventCount > 0 ? stepper(session) : [];
  return element("div", { class: "sv-bar" }, ...cursor, readout(session), ...searchBox(session));
}
