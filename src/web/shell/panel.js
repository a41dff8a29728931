/* Brings one panel to life: a device's linked views, or a comparison's flamegraph. */

import { addressesView } from "../addresses/addresses.js";
import { changesFlame } from "../flame/changes_flame.js";
import { cursorBar } from "./cursor_bar.js";
import { deviceFlame } from "../flame/device_flame.js";
import { element, part, parts } from "../widgets/dom.js";
import { blockFinder, eventsView } from "../events/events.js";
import { inspector } from "./inspector.js";
import { buildModel } from "../model/model.js";
import { readPayload } from "../model/payload.js";
import { stopName } from "../model/queries.js";
import { addSaveButtons } from "./save.js";
import { segmentsView } from "../segments/segments.js";
import { Session } from "./session.js";
import { sitesView } from "../sites/sites.js";
import { TimelineView } from "../timeline/timeline.js";

/** @typedef {import("./store.js").Store<any>} AnyStore */

/**
 * @param {HTMLElement} panel
 * @param {Session} session
 */
function linkViews(panel, session) {
  const { model } = session;
  const blockOfStop = blockFinder(model);
  const bar = cursorBar(session);
  bar.append(inspector(session));
  part(panel, ".sv-figures").after(bar);

  const sectionsOf = (/** @type {string} */ view) => parts(panel, `[data-view="${view}"]`);
  sectionsOf("timeline").forEach((section) => new TimelineView(section, session, blockOfStop));
  sectionsOf("addresses").forEach((section) => addressesView(section, session));
  const atCursor = { flamegraph: deviceFlame, sites: sitesView, segments: segmentsView };
  for (const [view, start] of Object.entries(atCursor)) {
    for (const section of sectionsOf(view)) {
      start(section, session);
      session.store.watch(["at"], () => {
        part(section, ".sv-caption").textContent = `at ${stopName(model, session.stop)}`;
      });
    }
  }
  if (model.header.stacksShortened) {
    const note = "To keep this page small, some stacks have only your frames, or only their site.";
    sectionsOf("flamegraph")[0]?.append(element("p", { class: "sv-note" }, note));
  }
  if (model.stopCount > 2) {
    const events = eventsView(session, blockOfStop);
    panel.insertBefore(events.section, panel.querySelector(".sv-columns"));
    events.start();
  }
}

/**
 * @param {HTMLElement} panel
 * @param {HTMLElement} root
 * @param {URLSearchParams} linked
 * @returns {Promise<AnyStore | null>} null for a panel that has no data
 */
export async function startPanel(panel, root, linked) {
  /** @type {AnyStore | null} */
  let store = null;
  const [script] = parts(panel, ".sv-data");
  const payload = script ? await readPayload(script) : null;
  if (payload?.header.isComparison) {
    store = changesFlame(part(panel, '[data-view="changes"]'), payload, linked);
  } else if (payload) {
    const session = new Session(buildModel(payload), linked);
    linkViews(panel, session);
    store = session.store;
  }
  for (const section of parts(panel, "section")) {
    if (section.querySelector(".sv-body svg")) addSaveButtons(section, root);
  }
  return store;
}
