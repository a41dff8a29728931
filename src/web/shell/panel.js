/* Brings one panel to life: a device's linked views, a comparison's, or only its links. */

import { AddressesView } from "../addresses/addresses.js";
import { linkComparison } from "../comparison/comparison.js";
import { eventsView } from "../events/events.js";
import { deviceFlame } from "../flame/device_flame.js";
import { buildModel } from "../model/model.js";
import { readPayload } from "../model/payload.js";
import { stopName } from "../model/queries.js";
import { ModulesView } from "../modules/modules.js";
import { linkSavings } from "../savings/savings.js";
import { segmentsView } from "../segments/segments.js";
import { sitesView } from "../sites/sites.js";
import { TimelineView } from "../timeline/timeline.js";
import { copyButton } from "../widgets/copy.js";
import { element, part, parts } from "../widgets/dom.js";
import { FixedPlot } from "../widgets/fixed_plot.js";
import { activateSiteLinks, NO_SELECTION } from "../widgets/site_links.js";
import { cursorBar } from "./cursor_bar.js";
import { inspector } from "./inspector.js";
import { addSaveButtons } from "./save.js";
import { SELECTION, Session } from "./session.js";
import { keepSteady } from "./steady.js";
import { Store } from "./store.js";

/** @typedef {import("./store.js").Store<any>} AnyStore */

/**
 * Fits the plots that C has drawn to the window.
 * @param {HTMLElement} scope
 * @returns {Map<string, FixedPlot>} by the name of their section
 */
function fitPlots(scope) {
  const nameOf = (/** @type {HTMLElement} */ frame) => frame.closest("section")?.dataset.view ?? "";
  return new Map(parts(scope, ".sv-plot").map((frame) => [nameOf(frame), new FixedPlot(frame)]));
}

/**
 * Puts the bar above the first section, and all that follows in a column that the card can stand beside.
 * @param {HTMLElement} panel
 * @param {Session} session
 */
function arrange(panel, session) {
  const views = element(
    "div",
    { class: "sv-views" },
    ...parts(panel, ":scope > section, :scope > section ~ *"),
  );
  const work = element("div", { class: "sv-work" }, views);
  const bar = cursorBar(session);
  panel.append(bar, work);
  const measureBar = () => {
    const covers = getComputedStyle(bar).position === "sticky";
    work.style.setProperty("--sv-bar-height", `${covers ? bar.offsetHeight : 0}px`);
  };
  new ResizeObserver(measureBar).observe(bar);
  // A selection adds a row, and what made it may scroll before the observer is called.
  session.store.watch([...SELECTION], measureBar);
  inspector(work, session);
  return views;
}

/**
 * @param {HTMLElement} panel
 * @param {Session} session
 */
function linkViews(panel, session) {
  const { model } = session;
  const views = arrange(panel, session);
  const sectionsOf = (/** @type {string} */ view) => parts(views, `[data-view="${view}"]`);
  for (const section of sectionsOf("timeline")) {
    new TimelineView(section, session);
    linkSavings(panel, section, session);
  }
  /** @type {Record<string, (section: HTMLElement, session: Session) => void>} */
  const atCursor = {
    modules: (section) => new ModulesView(section, session),
    flamegraph: deviceFlame,
    sites: sitesView,
    segments: segmentsView,
  };
  for (const [view, start] of Object.entries(atCursor)) {
    for (const section of sectionsOf(view)) {
      start(section, session);
      session.store.watch(["at"], () => {
        part(section, ".sv-caption").textContent = `at ${stopName(model, session.stop)}`;
      });
    }
  }
  const addresses = fitPlots(views).get("addresses");
  if (addresses) new AddressesView(sectionsOf("addresses")[0], session, addresses);
  if (model.header.stacksShortened) {
    const note =
      "To keep this page small, some blocks lack their metadata or some of their frames.";
    sectionsOf("flamegraph")[0]?.append(element("p", { class: "sv-note" }, note));
  }
  if (model.stopCount > 2) {
    const events = eventsView(session);
    views.insertBefore(events.section, views.querySelector(":scope > .sv-columns"));
    events.start();
  }
  keepSteady(views, session);
}

/**
 * @param {HTMLElement} panel
 * @param {URLSearchParams} linked
 * @returns {Promise<{ store: AnyStore, sites: string[] }>} with the sites that its views can show
 */
async function startViews(panel, linked) {
  const [script] = parts(panel, ".sv-data");
  const payload = script ? await readPayload(script) : null;
  if (!payload) {
    fitPlots(panel);
    const rows = parts(panel, '[data-view="sites"] [data-site]');
    const store = new Store(NO_SELECTION, linked, () => true);
    return { store, sites: rows.map((link) => link.dataset.site ?? "") };
  }
  if (payload.header.isComparison) return linkComparison(panel, payload, linked, fitPlots(panel));
  const session = new Session(buildModel(payload), linked);
  linkViews(panel, session);
  return { store: session.store, sites: payload.header.labels };
}

/**
 * Code and the shell's lines, which come last, are pasted in different places.
 * @param {HTMLElement} lines
 */
function copyButtonsFor(lines) {
  const text = lines.textContent ?? "";
  const cut = text.indexOf("\nexport ");
  if (cut < 0) return [copyButton(lines)];
  const code = element("code", {}, text.slice(0, cut));
  const shell = element("code", {}, text.slice(cut + 1));
  lines.replaceChildren(code, "\n", shell);
  return [copyButton(code, "Copy code"), copyButton(shell, "Copy export")];
}

/**
 * It copies the lines to paste, or where there are none, the action.
 * @param {HTMLElement} advice
 */
function addCopyButton(advice) {
  const [lines] = parts(advice, ".sv-paste");
  const buttons = lines ? copyButtonsFor(lines) : [copyButton(part(advice, ".sv-action span"))];
  part(advice, ".sv-reason").before(element("span", { class: "sv-advice-buttons" }, ...buttons));
}

/**
 * @param {HTMLElement} panel
 * @param {HTMLElement} root
 * @param {URLSearchParams} linked
 */
export async function startPanel(panel, root, linked) {
  parts(panel, ".sv-advice").forEach(addCopyButton);
  const { store, sites } = await startViews(panel, linked);
  const known = new Set(sites);
  activateSiteLinks(panel, store, (site) => known.has(site));
  for (const section of parts(panel, "section")) {
    if (section.querySelector(".sv-body svg")) addSaveButtons(section, root);
  }
  return store;
}
