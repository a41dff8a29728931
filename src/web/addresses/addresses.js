/* Puts the cursor, the selection and a tooltip on the address picture, which C has drawn. */

import { addressText, bandsOf, isInTeardown, blockName, stopName } from "../model/queries.js";
import { SELECTION } from "../shell/session.js";
import { TimelineAxis } from "../timeline/axis.js";
import { clamp, element, part } from "../widgets/dom.js";
import { sizeText } from "../widgets/format.js";
import { Patches } from "../widgets/patches.js";
import { appendGroup, DIMMED, px, svgLine } from "../widgets/svg.js";
import { Tooltip } from "../widgets/tooltip.js";
import { AddressSpace } from "./address_space.js";

/** @typedef {import("../widgets/tooltip.js").Point} Point */

export class AddressesView {
  /**
   * @param {HTMLElement} section
   * @param {import("../shell/session.js").Session} session
   * @param {import("../widgets/fixed_plot.js").FixedPlot} plot
   */
  constructor(section, session, plot) {
    const { model, store } = session;
    this.session = session;
    this.plot = plot;
    this.axis = new TimelineAxis(model, { ...store.defaults, teardown: false });
    /** By column, the stop that C has drawn there. */
    this.stops = this.axis.sample(plot.width).stops;
    // Only a page that has every block can say where each lies.
    const hasEveryBlock = model.gaps.stop.length === 0 && model.header.droppedSpans === 0;
    this.space = hasEveryBlock ? new AddressSpace(model) : null;
    this.selection = appendGroup(plot.overlay);
    this.selection.classList.add("sv-selection");
    this.cursor = appendGroup(plot.overlay);
    this.patches = new Patches();
    this.note = part(section, ".sv-body").appendChild(element("p", { class: "sv-note" }));
    const tip = new Tooltip(plot.svg, (point) => this.tipAt(point));
    plot.svg.addEventListener("click", (event) => {
      const hit = this.hitAt(tip.pointOf(event));
      if (hit) session.moveTo(hit.stop, { pin: hit.block });
    });
    store.watch(["at"], () => this.drawCursor());
    store.watch([...SELECTION], () => this.drawSelection());
  }

  /** @param {Point} point */
  hitAt(point) {
    const shares = this.plot.sharesAt(point);
    if (!shares) return null;
    const { stops } = this;
    const stop = stops[clamp(Math.floor(shares.across * stops.length), 0, stops.length - 1)];
    return { stop, ...(this.space?.find(stop, shares.up) ?? { block: -1, span: -1 }) };
  }

  /** @param {Point} point */
  tipAt(point) {
    const hit = this.hitAt(point);
    if (!hit) return null;
    const { model } = this.session;
    const { blocks, spans } = model;
    const { stop, block, span } = hit;
    const moment = `at ${stopName(model, stop)}`;
    if (!this.space) return [`${sizeText(model.totals.allocated[stop])} allocated`, moment];
    if (span < 0) return ["not reserved", moment];
    const address = addressText(model, spans.address[span]);
    const segment = `in a segment of ${sizeText(spans.size[span])} at ${address}`;
    if (block < 0) return ["reserved but free", segment, moment];
    const state = blocks.freed[block] <= stop ? ", pending free" : "";
    return [`${sizeText(blocks.size[block])}${state}: ${blockName(model, block)}`, segment, moment];
  }

  /** @param {number} stop */
  xOf(stop) {
    const { axis, plot } = this;
    const share = stop <= axis.lastStop ? axis.shareOf(axis.positionOfStop(stop)) : 1;
    return plot.left + share * plot.width;
  }

  drawCursor() {
    const { model, stop } = this.session;
    const path = `M${px(this.xOf(stop))} ${this.plot.top}v${this.plot.height + 5}`;
    const line = svgLine(path, 'vector-effect="non-scaling-stroke"');
    this.cursor.innerHTML = isInTeardown(model, stop) ? "" : line;
  }

  /**
   * A selected block is at least a pixel in size.
   * @param {AddressSpace} space
   * @param {number} block
   * @param {number} paint
   */
  patchBlock({ below, total }, block, paint) {
    const { plot } = this;
    const { blocks } = this.session.model;
    const x = this.xOf(blocks.born[block]);
    const height = Math.max((blocks.size[block] / total) * plot.height, 1);
    const bottom = plot.top + (1 - below[blocks.address[block]] / total) * plot.height;
    const width = Math.max(this.xOf(blocks.freed[block]) - x, 1);
    this.patches.add(paint, x, bottom - height, width, height);
  }

  drawSelection() {
    const { plot, patches, space } = this;
    const { model, matches, store } = this.session;
    if (!space) {
      const why = "Nothing is highlighted here, since this page lacks some blocks' addresses.";
      this.note.textContent = matches ? why : "";
      return;
    }
    const { born, kind, keptCount } = model.blocks;
    const { bands, ofKind } = bandsOf(model, store.defaults.by);
    plot.fade(matches ? DIMMED : 1);
    patches.begin(bands.map(({ color }) => ({ color, opacity: 1 })));
    for (let block = 0; matches && block < keptCount; block++) {
      const isShown = matches.blocks[block] && born[block] <= this.axis.lastStop;
      if (isShown) this.patchBlock(space, block, ofKind[kind[block]]);
    }
    patches.drawInto(this.selection, plot.left + plot.width, plot.top + plot.height);
  }
}
