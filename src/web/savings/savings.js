/* The buttons that choose a change: beside the advice at the top, and in the table of savings. */

import { SELECTION } from "../shell/session.js";
import { button, element, part, parts } from "../widgets/dom.js";
import { NO_SELECTION } from "../widgets/site_links.js";

/** @typedef {import("../shell/session.js").Session} Session */

/**
 * A second press lets go of the change.
 * @param {Session} session
 * @param {HTMLElement} timeline
 * @param {string} change
 * @param {string} label
 */
function changeButton({ store, state }, timeline, change, label) {
  const node = button(label, () => {
    store.set({ ...NO_SELECTION, change: state.change === change ? "" : change });
    if (state.change) part(timeline, ".sv-figure").scrollIntoView({ block: "nearest" });
  });
  store.watch(["change"], () => (node.ariaPressed = `${state.change === change}`));
  return node;
}

/**
 * @param {HTMLElement} section
 * @param {HTMLElement} timeline
 * @param {Session} session
 */
function linkSavingsTable(section, timeline, session) {
  for (const cell of parts(section, "td:first-child")) {
    const forecast = session.model.header.forecasts.find(({ name }) => name === cell.textContent);
    if (!forecast) continue;
    const choice = changeButton(session, timeline, forecast.name, forecast.name);
    choice.title = forecast.action;
    cell.replaceChildren(choice);
  }
  part(section, ".sv-caption").textContent = "choose one to see it on the timeline";
}

/**
 * What the chosen change is, in words.
 * @param {Session} session
 */
function forecastNote(session) {
  const note = element("p", { class: "sv-forecast-note" });
  session.store.watch([...SELECTION], () => {
    const { forecast } = session;
    note.hidden = !forecast;
    if (!forecast) return;
    const sentences = [
      `${forecast.action}.`,
      "The bold line is what would then be allocated.",
      session.highlightsForecast
        ? "The blocks that it frees sooner or makes smaller are highlighted."
        : "",
      forecast.assumption && `The figure assumes that ${forecast.assumption}.`,
    ];
    note.replaceChildren(
      element("b", {}, `${forecast.name}: `),
      sentences.filter(Boolean).join(" "),
    );
  });
  return note;
}

/**
 * @param {HTMLElement} panel
 * @param {HTMLElement} timeline
 * @param {Session} session
 */
export function linkSavings(panel, timeline, session) {
  for (const advice of parts(panel, ".sv-advice")) {
    const change = advice.dataset.change ?? "";
    if (session.accepts("change", change)) {
      const show = changeButton(session, timeline, change, "Show on the timeline");
      part(advice, ".sv-advice-buttons").append(show);
    }
  }
  for (const section of parts(panel, '[data-view="savings"]')) {
    linkSavingsTable(section, timeline, session);
  }
  part(timeline, ".sv-strip").after(forecastNote(session));
}
