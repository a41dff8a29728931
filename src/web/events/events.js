/* The event list. Only the rows in view exist, and the scroll bar maps onto all of them, since a
   browser cannot make an element tall enough for a million rows. */

import { SELECTION } from "../shell/session.js";
import { bindKeys, clamp, element, part, parts } from "../widgets/dom.js";
import { counted, countText, durationText } from "../widgets/format.js";
import { addressText, blockOfStop, lowerBound, totalAt } from "../model/queries.js";
import { keepingFocus } from "../widgets/site_links.js";
import { bytesCell, emptyTable, numberCell, siteCell } from "../widgets/tables.js";

/** @typedef {import("../model/model.js").Model} Model */

const ROWS_IN_VIEW = 12;
const EVENT_ROW_HEIGHT = 27;
const LONGEST_SCROLL = 4e6;

/**
 * @param {Model} model
 * @param {number} stop
 * @param {number} block
 */
function eventDetails({ extras, blocks, kinds }, stop, block) {
  const extra = lowerBound(extras.stop, stop);
  if (extras.stop[extra] === stop || block < 0) {
    return { size: extras.size[extra], address: extras.address[extra], site: extras.site[extra] };
  }
  const kind = blocks.kind[block];
  const size = blocks.size[block] - kinds.rounding[kind];
  return { size, address: blocks.address[block], site: kinds.site[kind] };
}

/**
 * @param {import("../shell/session.js").Session} session
 * @param {number} stop
 */
function eventRow(session, stop) {
  const { model, matches } = session;
  const { header, stops } = model;
  const block = blockOfStop(model, stop);
  const { size, address, site } = eventDetails(model, stop, block);
  const cells = [
    numberCell(countText(stops.event[stop])),
    numberCell(header.hasTimes ? durationText(stops.time[stop], 1) : ""),
    element("td", {}, header.actions[stops.action[stop]]),
    element("td", {}, header.hasAddresses && address >= 0 ? addressText(model, address) : ""),
    bytesCell(size ?? null),
    bytesCell(model.totals.allocated[stop]),
    bytesCell(totalAt(model, "reserved", stop)),
    site === undefined ? element("td") : siteCell(session, site),
  ];
  const row = element("tr", { "data-stop": `${stop}` }, ...cells);
  row.classList.toggle("sv-match", Boolean(matches?.blocks[block]));
  row.classList.toggle("sv-after-gap", stops.event[stop] > stops.event[stop - 1] + 1);
  return row;
}

/** @param {import("../shell/session.js").Session} session */
export function eventsView(session) {
  const { model } = session;
  // Stop 0 is the start, and the last one may be the end; neither is an event.
  const count = lowerBound(model.stops.event, model.header.eventCount) - 1;
  const hidden = Math.max(count - ROWS_IN_VIEW, 0);
  const titles = [
    ">Event",
    ">Time",
    "Action",
    "Address",
    ">Size",
    ">Allocated",
    ">Reserved",
    "Site",
  ];
  const table = emptyTable(titles);
  const height = (Math.min(count, ROWS_IN_VIEW) + 1) * EVENT_ROW_HEIGHT;
  const travel = Math.min(hidden * EVENT_ROW_HEIGHT, LONGEST_SCROLL);
  const track = element("div", { style: `height:${height + travel}px` }, table);
  const description = "Events. Up and down arrows step, Enter pins the block.";
  const list = element(
    "div",
    { class: "sv-events", tabindex: "0", "aria-label": description },
    track,
  );
  list.style.height = `${height}px`;
  let first = 0;
  let ownScroll = 0;

  const markCursor = () => {
    for (const row of parts(table, "[data-stop]")) {
      row.classList.toggle("sv-current", row.dataset.stop === `${session.stop}`);
    }
  };
  const draw = () => {
    const stops = Array.from({ length: Math.min(count, ROWS_IN_VIEW) }, (_, i) => first + i + 1);
    const rows = stops.map((stop) => eventRow(session, stop));
    keepingFocus(table, () => part(table, "tbody").replaceChildren(...rows));
    markCursor();
  };
  const followCursor = () => {
    if (session.stop > first && session.stop <= first + ROWS_IN_VIEW) {
      markCursor();
      return;
    }
    first = clamp(session.stop - ROWS_IN_VIEW / 2, 0, hidden);
    list.scrollTop = hidden > 0 ? (first / hidden) * travel : 0;
    ownScroll = list.scrollTop;
    draw();
  };
  list.addEventListener("scroll", () => {
    if (list.scrollTop === ownScroll || travel === 0) return;
    ownScroll = -1;
    first = clamp(Math.round((list.scrollTop / (travel - 1)) * hidden), 0, hidden);
    draw();
  });
  table.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const stop = Number(target.closest("tr")?.dataset.stop);
    if (stop && !target.matches("a")) session.moveTo(stop, { pin: blockOfStop(model, stop) });
  });
  const stepBy = (/** @type {number} */ rows) => () =>
    session.moveTo(clamp(session.stop + rows, 1, count));
  bindKeys(list, {
    ArrowUp: stepBy(-1),
    ArrowDown: stepBy(1),
    PageUp: stepBy(-ROWS_IN_VIEW),
    PageDown: stepBy(ROWS_IN_VIEW),
    Home: stepBy(-Infinity),
    End: stepBy(Infinity),
    Enter: () => session.store.set({ pin: blockOfStop(model, session.stop) }),
  });

  const caption =
    counted(count, "event") +
    (model.gaps.stop.length > 0 ? "; a dashed line marks where this page skips others" : "");
  const head = [element("h2", {}, "Events"), element("span", { class: "sv-caption" }, caption)];
  const section = element(
    "section",
    { "data-view": "events" },
    element("div", { class: "sv-head" }, ...head),
    list,
  );
  // The list can be scrolled only once it is in the document.
  const start = () => {
    session.store.watch([...SELECTION], draw);
    session.store.watch(["at"], followCursor);
  };
  return { section, start };
}
