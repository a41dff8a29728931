/* One device's model together with the reader's state, which is all that its views need. */

import { NO_TOP_LEVEL, topLevelNames } from "../flame/top_levels.js";
import { isFlameAddress } from "../flame/tree.js";
import { forecastNamed } from "../model/forecasts.js";
import { groupOfKey } from "../model/modules.js";
import { holdingsAt, isInTeardown, stopOfEvent } from "../model/queries.js";
import { matchForecast, matchModule, matchQuery, matchSite } from "../model/search.js";
import { TimelineAxis } from "../timeline/axis.js";
import { NO_SELECTION } from "../widgets/site_links.js";
import { Store } from "./store.js";

export const FRAME_MODES = ["user", "python", "all"];
export const AXES = ["time", "events"];
/** The keys that decide what is highlighted. */
export const SELECTION = /** @type {const} */ (["q", "site", "module", "change"]);

/**
 * The keys are those of the URL fragment.
 * @typedef {object} DeviceState
 * @property {number} at the cursor's event
 * @property {string} x one of AXES
 * @property {number} from the zoomed range, in the unit of `x`; empty when there is no zoom
 * @property {number} to
 * @property {boolean} teardown whether the timeline goes on past the OOM that the run died of
 * @property {string} by one of the header's groupings
 * @property {string} top what groups the flamegraph's stacks
 * @property {string} frames one of FRAME_MODES
 * @property {boolean} invert
 * @property {string} root the labels that lead to the flamegraph's zoomed box, joined by dots
 * @property {string} q the search
 * @property {string} site the selected site, which takes the place of a search
 * @property {string} module likewise, the key of the selected ModuleGroup
 * @property {string} change the forecast that is drawn; any of those three takes over its highlight
 * @property {number} pin a block or failed request, or -1
 */

export class Session {
  /**
   * @param {import("../model/model.js").Model} model
   * @param {URLSearchParams} linked
   */
  constructor(model, linked) {
    const { header } = model;
    this.model = model;
    /** @type {DeviceState} */
    const defaults = {
      at: model.stops.event[header.focusStop],
      x: header.opensByTime ? "time" : "events",
      from: 0,
      to: 0,
      teardown: isInTeardown(model, header.focusStop),
      by: header.grouping,
      top: header.topLevel || NO_TOP_LEVEL,
      frames: header.frames,
      invert: false,
      root: "",
      ...NO_SELECTION,
      change: "",
      pin: -1,
    };
    this.store = new Store(defaults, linked, (key, value) => this.accepts(key, value));
    this.state = this.store.state;
    this.stop = 0;
    /** @type {import("../model/search.js").Matches | null} */
    this.selected = null;
    /** @type {import("../model/search.js").Matches | null} what the views highlight */
    this.matches = null;
    /** @type {import("../model/forecasts.js").Forecast | null} */
    this.forecast = null;
    this.plan = forecastNamed(model, header.completion?.plan ?? "");
    this.holdings = holdingsAt(model, 0, null);
    /** @type {(move: () => void) => void} lets the panel act before and after a move */
    this.aroundMoves = (move) => move();
    // These watchers come first, so the views always find what they work out up to date.
    this.store.watch(["change"], () => (this.forecast = forecastNamed(model, this.state.change)));
    this.store.watch([...SELECTION], () => {
      this.selected = this.findSelected();
      // With nothing to make stand out, dimming would only hide the pictures.
      this.matches = this.selected?.blocks.includes(1) ? this.selected : null;
    });
    this.store.watch(["at", ...SELECTION], () => {
      this.stop = stopOfEvent(model, this.state.at);
      this.holdings = holdingsAt(model, this.stop, this.matches);
    });
  }

  get highlightsForecast() {
    const { q, site, module } = this.state;
    return this.forecast !== null && !q.trim() && !site && !module;
  }

  findSelected() {
    const { model, state, forecast } = this;
    if (state.site) return matchSite(model, state.site);
    if (state.module) return matchModule(model, state.module);
    return matchQuery(model, state.q) ?? (forecast && matchForecast(model, forecast));
  }

  /**
   * @param {string} key
   * @param {import("./store.js").Setting} value
   */
  accepts(key, value) {
    if (key === "root") return isFlameAddress(value, this.model.header.labels.length);
    if (key === "module") return groupOfKey(`${value}`).anchor in this.model.header.modules;
    if (key === "pin")
      return Number.isInteger(value) && Number(value) < this.model.blocks.firstBundle;
    /** @type {Record<string, unknown[]>} */
    const choices = {
      x: this.model.header.hasTimes ? AXES : [],
      by: this.model.header.groupings,
      top: topLevelNames(this.model),
      frames: FRAME_MODES,
      change: this.model.header.forecasts.map(({ name }) => name),
    };
    return choices[key]?.includes(value) ?? true;
  }

  /**
   * The timeline follows, if it is zoomed or ends before that stop.
   * @param {number} stop
   * @param {Partial<DeviceState>} [alsoSet]
   */
  moveTo(stop, alsoSet = {}) {
    const event = this.model.stops.event[stop];
    if (event === undefined) return;
    const teardown = this.state.teardown || isInTeardown(this.model, stop);
    const range = new TimelineAxis(this.model, { ...this.state, teardown }).showing(stop);
    this.aroundMoves(() => this.store.set({ at: event, teardown, ...range, ...alsoSet }));
  }
}
