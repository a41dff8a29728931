/* The buttons that choose a change: beside the advice at the top, and in the table of savings. */

import { SELECTION } from "../shell/session.js";
import { copyButton } from "../widgets/copy.js";
import { button, element, part, parts } from "../widgets/dom.js";
import { capitalised } from "../widgets/format.js";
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
  for (const row of parts(section, "tbody tr")) {
    const [label, name] = parts(row, "td");
    const change = name.textContent ?? "";
    if (session.accepts("change", change)) {
      label.replaceChildren(changeButton(session, timeline, change, label.textContent ?? ""));
    }
  }
  part(section, ".sv-caption").textContent = "choose one to see it on the timeline";
}

/**
 * What the chosen change is, and what to type for it.
 * @param {Session} session
 */
function forecastNote(session) {
  const words = element("p");
  const lines = element("pre", { class: "sv-paste" });
  const typing = element("div", { class: "sv-forecast-lines" }, lines, copyButton(lines));
  const note = element("div", { class: "sv-forecast-note" }, words, typing);
  session.store.watch([...SELECTION], () => {
    const { forecast } = session;
    note.hidden = !forecast;
    if (!forecast) return;
    const { name, label, assumption } = forecast;
    const sentences = [
      "The bold line is what would be allocated with it.",
      session.highlightsForecast
        ? "The blocks that it frees sooner or shrinks are highlighted."
        : "",
      assumption && `The figure assumes that ${assumption}.`,
    ];
    const title = label === name ? capitalised(name) : `${label} (${name})`;
    words.replaceChildren(element("b", {}, `${title}. `), sentences.filter(Boolean).join(" "));
    lines.textContent = forecast.lines.join("\n");
    typing.hidden = forecast.lines.length === 0;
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
