/* The model as a tree, with what each module holds at the cursor. */

import { MERGED_NAME } from "../model/queries.js";
import { SELECTION } from "../shell/session.js";
import { button, element, part, parts } from "../widgets/dom.js";
import { capitalised, counted, countText, percentText } from "../widgets/format.js";
import { NO_SELECTION } from "../widgets/site_links.js";
import { bytesCell, emptyTable, numberCell } from "../widgets/tables.js";
import { ModuleBytes, ModuleRows } from "./rows.js";

/** @typedef {import("./rows.js").ModuleRow} ModuleRow */

/** More would make the cursor slow. */
const MOST_MODULE_ROWS = 600;
/** In characters. A longer title is cut, to leave room for the modules' names. */
const LONGEST_HEAD = 15;

/**
 * @param {Set<string>} keys
 * @param {string} key
 */
function toggleKey(keys, key) {
  if (!keys.delete(key)) keys.add(key);
}

/**
 * "16 × LlamaMLP". An outermost module is named by its class already.
 * @param {ModuleRow} row
 */
function classText({ name, className, members }) {
  if (className && members.length > 1) return `${countText(members.length)} × ${className}`;
  return className === name ? "" : className;
}

/**
 * The shares that hold anything at any time. A run that only infers has no gradients, say.
 * @param {import("../model/model.js").Model} model
 */
function sharesInUse({ header, blocks, bandOfKind }) {
  const categories = bandOfKind("category");
  const used = new Set();
  blocks.kind.forEach((kind, block) => {
    if (blocks.count[block] > 0) used.add(header.shareOfCategory[categories[kind]]);
  });
  return [...header.shares.keys()].filter((share) => used.has(share));
}

/** @param {import("../model/model.js").Band} share */
function shareHead({ name, color }) {
  const swatch = element("i", { class: "sv-swatch", style: `background:${color}` });
  const style = `width:${Math.max(Math.min(name.length, LONGEST_HEAD) + 4, 11)}ch`;
  const title = capitalised(name);
  return element("th", { class: "sv-number", style, title }, swatch, title);
}

export class ModulesView {
  /**
   * @param {HTMLElement} section
   * @param {import("../shell/session.js").Session} session
   */
  constructor(section, session) {
    const { shares } = session.model.header;
    this.session = session;
    this.columns = sharesInUse(session.model);
    this.rows = new ModuleRows(session.model, session.holdings);
    this.table = emptyTable(["Module", ">Size", "Share"]);
    part(this.table, "tr").append(...this.columns.map((share) => shareHead(shares[share])));
    const holder = element("div", { class: "sv-scroll sv-modules" }, this.table);
    part(section, ".sv-body").replaceChildren(holder);
    /** @type {{ row: ModuleRow, node: HTMLElement }[]} */
    this.listed = [];
    this.list();
    session.store.watch(["at", ...SELECTION], () => this.fill());
  }

  /**
   * A button that changes which rows there are. Whichever takes its place gets the focus.
   * @param {string} label
   * @param {string} description
   * @param {Set<string>} keys
   * @param {string} key
   */
  switchButton(label, description, keys, key) {
    const name = `${keys === this.rows.open ? "open" : "unfold"} ${key}`;
    const press = () => {
      toggleKey(keys, key);
      this.list();
      this.fill();
      part(this.table, `[data-switch="${name}"]`).focus();
    };
    const node = button(label, press, description);
    node.dataset.switch = name;
    node.ariaExpanded = `${keys.has(key)}`;
    return node;
  }

  /** @param {ModuleRow} row */
  nameLink({ key, name }) {
    const { store, state } = this.session;
    const link = element("a", { href: `#${new URLSearchParams({ module: key })}` }, name);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      store.set({ ...NO_SELECTION, module: state.module === key ? "" : key });
    });
    return link;
  }

  /**
   * @param {ModuleRow} row
   * @param {boolean} leadsRepeats it is the first row of some repeated blocks
   */
  nameCell(row, leadsRepeats) {
    const { open, unfolded } = this.rows;
    const arrow = open.has(row.key) ? "▾" : "▸";
    const opener =
      this.rows.hasParts(row) && this.switchButton(arrow, `Parts of ${row.name}`, open, row.key);
    const unfolding = unfolded.has(row.repeats) ? "Fold" : "Unfold";
    const cell = element(
      "td",
      { style: `--sv-depth:${row.depth}`, title: `${row.name} ${classText(row)}` },
      element("span", { class: "sv-opener" }, opener),
      row.smaller ? row.name : this.nameLink(row),
      leadsRepeats && this.switchButton(unfolding, "", unfolded, row.repeats),
      element("small", {}, ` ${classText(row)}`),
    );
    cell.classList.toggle("sv-remainder", row.isOwn || Boolean(row.smaller));
    return cell;
  }

  list() {
    const rows = this.rows.shown();
    const led = new Set([""]);
    this.listed = rows.slice(0, MOST_MODULE_ROWS).map((row) => {
      const node = element("tr", {}, this.nameCell(row, !led.has(row.repeats)));
      led.add(row.repeats);
      return { row, node };
    });
    const body = part(this.table, "tbody");
    body.replaceChildren(...this.listed.map(({ node }) => node));
    const more = rows.length - this.listed.length;
    const remark = (/** @type {string} */ text) =>
      element("tr", { class: "sv-remainder" }, element("td", { colspan: "9" }, text));
    if (more > 0) body.append(remark(`${counted(more, "more row")}: close some to see them`));
    if (this.session.model.header.mergedInPart) body.append(remark(`${MERGED_NAME} are left out`));
  }

  /**
   * @param {number[]} shares
   * @param {number} bytes their sum
   */
  barCell(shares, bytes) {
    const { header, totals } = this.session.model;
    const whole = Math.max(totals.allocated[this.session.stop], 1);
    const pieces = shares.map((share, i) => {
      const style = `width:${(100 * share) / whole}%;background:${header.shares[i].color}`;
      return element("i", { style });
    });
    const bar = element("span", { class: "sv-share-bar" }, ...pieces);
    return element("td", {}, element("small", {}, percentText(bytes, whole)), bar);
  }

  fill() {
    const { model, holdings, state } = this.session;
    const held = new ModuleBytes(model, holdings);
    for (const { row, node } of this.listed) {
      const { shares, bytes, matched } = held.of(row);
      const cells = this.columns.map((i) =>
        shares[i] > 0 ? bytesCell(shares[i]) : numberCell(""),
      );
      // The name's cell stays, since it may have the focus.
      parts(node, "td + td").forEach((cell) => cell.remove());
      node.append(bytesCell(bytes), this.barCell(shares, bytes), ...cells);
      const isSelected = state.module ? matched === bytes : true;
      node.classList.toggle("sv-match", matched > 0 && isSelected && !this.rows.open.has(row.key));
      node.querySelector("a")?.setAttribute("aria-current", `${state.module === row.key}`);
    }
  }
}
