/* The event list. Only the rows in view exist, and the scroll bar maps onto all of them, since a
   browser cannot make an element tall enough for a million rows. */

import { bindKeys, clamp, element, part } from "../widgets/dom.js";
import { counted, countText, durationText } from "../widgets/format.js";
import { addressText, lowerBound, totalAt } from "../model/queries.js";
import { bytesCell, emptyTable, numberCell } from "../widgets/tables.js";

/** @typedef {import("../model/model.js").Model} Model */

const ROWS_IN_VIEW = 12;
const EVENT_ROW_HEIGHT = 27;
const LONGEST_SCROLL = 4e6;

/**
 * Returns a function that gives the block which a stop's event is about, or -1.
 * @param {Model} model
 */
export function blockFinder({ blocks, kinds, extras, stopCount }) {
  const owners = new Int32Array(stopCount + 1).fill(-1);
  for (let block = 0; block < blocks.born.length; block++) {
    if (kinds.isAmount[blocks.kind[block]]) continue;
    owners[blocks.born[block]] = block;
    owners[blocks.freed[block]] = block;
    owners[blocks.released[block]] = block;
  }
  extras.stop.forEach((stop, i) => (owners[stop] = extras.block[i]));
  owners[0] = -1;
  return (/** @type {number} */ stop) => owners[stop];
}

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
 * @param {number} block
 */
function eventRow({ model, matches, stop: cursor }, stop, block) {
  const { header, stops } = model;
  const { size, address, site } = eventDetails(model, stop, block);
  const cells = [
    numberCell(countText(stops.event[stop])),
    numberCell(header.hasTimes ? durationText(stops.time[stop], 1) : ""),
    element("td", {}, header.actions[stops.action[stop]]),
    element("td", {}, header.hasAddresses && address >= 0 ? addressText(model, address) : ""),
    bytesCell(size ?? null),
    bytesCell(model.totals.allocated[stop]),
    bytesCell(totalAt(model, "reserved", stop)),
    element("td", { title: header.labels[site] }, header.labels[site]),
  ];
  const row = element("tr", { "data-stop": `${stop}` }, ...cells);
  row.classList.toggle("sv-current", stop === cursor);
  row.classList.toggle("sv-match", Boolean(matches?.[block]));
  return row;
}

/**
 * @param {import("../shell/session.js").Session} session
 * @param {(stop: number) => number} blockOfStop
 */
export function eventsView(session, blockOfStop) {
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

  const draw = () => {
    const stops = Array.from({ length: Math.min(count, ROWS_IN_VIEW) }, (_, i) => first + i + 1);
    const rows = stops.map((stop) => eventRow(session, stop, blockOfStop(stop)));
    part(table, "tbody").replaceChildren(...rows);
  };
  const followCursor = () => {
    if (session.stop <= first || session.stop > first + ROWS_IN_VIEW) {
      first = clamp(session.stop - ROWS_IN_VIEW / 2, 0, hidden);
      list.scrollTop = hidden > 0 ? (first / hidden) * travel : 0;
      ownScroll = list.scrollTop;
    }
    draw();
  };
  list.addEventListener("scroll", () => {
    if (list.scrollTop === ownScroll || travel === 0) return;
    ownScroll = -1;
    first = clamp(Math.round((list.scrollTop / (travel - 1)) * hidden), 0, hidden);
    draw();
  });
  table.addEventListener("click", (event) => {
    const stop = Number(/** @type {Element} */ (event.target).closest("tr")?.dataset.stop);
    if (stop) session.moveTo(stop, { pin: blockOfStop(stop) });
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
    Enter: () => session.store.set({ pin: blockOfStop(session.stop) }),
  });

  const caption = counted(count, model.checkpoints.length > 0 ? "kept event" : "event");
  const head = [element("h2", {}, "Events"), element("span", { class: "sv-caption" }, caption)];
  const body = element("div", { class: "sv-scroll" }, list);
  const section = element(
    "section",
    { "data-view": "events" },
    element("div", { class: "sv-head" }, ...head),
    body,
  );
  // The list can be scrolled only once it is in the document.
  return { section, start: () => session.store.watch(["at", "q"], followCursor) };
}
