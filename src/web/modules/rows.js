/* Which rows the model's table has, and what each holds. */

import { groupKey, nameBelow, OUTSIDE_MODULES } from "../model/modules.js";
import { counted } from "../widgets/format.js";

/**
 * @typedef {import("../model/model.js").Model} Model
 * @typedef {import("../model/queries.js").Holdings} Holdings
 */

/**
 * @typedef {object} ModuleRow
 * @property {string} key that of its ModuleGroup
 * @property {string} name below that of the row that it lies within
 * @property {string} className
 * @property {number[]} members
 * @property {number} anchor
 * @property {boolean} isOwn
 * @property {number} depth
 * @property {string} repeats for a repeated block, the key of all its kind together; else empty
 * @property {ModuleRow[]} [smaller] for a remainder, the rows that it stands for
 */

/** The table opens with about this many rows. */
const OPENING_ROWS = 14;
/** Beyond this many, the smaller parts of a module share a row. */
const MOST_PARTS = 16;
/** At first, a row with less of the whole than this stays closed. */
const LEAST_SHARE_TO_OPEN = 0.1;

/** What each module holds at one stop: a figure for each share, and then the selected bytes. */
export class ModuleBytes {
  /**
   * @param {Model} model
   * @param {Holdings} holdings
   */
  constructor({ header, kinds, moduleTree, bandOfKind }, holdings) {
    const categories = bandOfKind("category");
    const width = header.shares.length + 1;
    this.width = width;
    this.own = new Float64Array(header.modules.length * width);
    for (const kind of holdings.kinds) {
      const start = moduleTree.shown(kinds.module[kind]) * width;
      this.own[start + header.shareOfCategory[categories[kind]]] += holdings.bytes[kind];
      this.own[start + width - 1] += holdings.matched[kind];
    }
    this.whole = this.own.slice();
    for (let id = header.modules.length - 1; id > 0; id--) {
      const parent = moduleTree.parents[id];
      for (let i = 0; i < width; i++) this.whole[parent * width + i] += this.whole[id * width + i];
    }
  }

  /** @param {Pick<ModuleRow, "members" | "isOwn">} row */
  of({ members, isOwn }) {
    const table = isOwn ? this.own : this.whole;
    const sum = (/** @type {number} */ i) =>
      members.reduce((total, id) => total + table[id * this.width + i], 0);
    const shares = Array.from({ length: this.width - 1 }, (_, i) => sum(i));
    const bytes = shares.reduce((total, share) => total + share, 0);
    return { shares, bytes, matched: sum(this.width - 1) };
  }
}

export class ModuleRows {
  /**
   * @param {Model} model
   * @param {Holdings} opening it sets the order, so that rows stay in place as the cursor moves
   */
  constructor(model, opening) {
    const { moduleTree, kinds, blocks } = model;
    this.tree = moduleTree;
    this.opening = new ModuleBytes(model, opening);
    /** The modules that hold something at any time: themselves, and with those within them. */
    this.owners = new Set(
      Array.from(new Set(blocks.kind), (k) => moduleTree.shown(kinds.module[k])),
    );
    this.holders = new Set([...this.owners].flatMap((id) => moduleTree.pathTo(id)));
    /** @type {Set<string>} the rows whose parts are shown */
    this.open = new Set();
    /** @type {Set<string>} the repeated blocks that are shown one by one */
    this.unfolded = new Set();
    this.openLargest();
  }

  /** The row that stands for the whole program, and is never shown. */
  get root() {
    const names = { key: "", name: "", className: "", repeats: "" };
    return { ...names, members: [0], anchor: 0, isOwn: false, depth: -1 };
  }

  /** @param {ModuleRow} row */
  hasParts({ members, isOwn, smaller }) {
    if (smaller) return true;
    const holdsAny = (/** @type {number} */ id) => this.holders.has(id);
    return !isOwn && members.some((id) => this.tree.children[id].some(holdsAny));
  }

  /**
   * @param {ModuleRow} outer
   * @param {number[]} members of one fold
   * @returns {ModuleRow}
   */
  foldedRow(outer, members) {
    const { modules, parents } = this.tree;
    const { folded, name, className, fold } = modules[members[0]];
    const parent = modules[parents[members[0]]];
    const key = groupKey({ anchor: outer.anchor, fold, isOwn: false });
    const isRepeated = new Set(members.map((id) => parents[id])).size < members.length;
    return {
      ...outer,
      key,
      name: members.length > 1 ? nameBelow(folded, parent.folded) : nameBelow(name, parent.name),
      className,
      members,
      depth: outer.depth + 1,
      repeats: isRepeated ? key : "",
    };
  }

  /**
   * @param {ModuleRow} outer
   * @param {ModuleRow} row of repeated blocks
   * @returns {ModuleRow[]}
   */
  oneByOne(outer, row) {
    const { modules } = this.tree;
    // Within folded blocks, only the nearest single module tells these apart.
    const [outerId] = outer.members.length === 1 ? outer.members : [outer.anchor];
    return row.members.map((id) => ({
      ...row,
      key: groupKey({ anchor: id, fold: modules[id].fold, isOwn: false }),
      name: nameBelow(modules[id].name, modules[outerId].name),
      members: [id],
      anchor: id,
    }));
  }

  /**
   * What a row's modules hold themselves, so that the rows within it add up to it.
   * @param {ModuleRow} outer
   * @returns {ModuleRow}
   */
  ownRow(outer) {
    const { fold } = this.tree.modules[outer.members[0]];
    const key = groupKey({ anchor: outer.anchor, fold, isOwn: true });
    const name = outer.depth < 0 ? OUTSIDE_MODULES : "the module itself";
    return { ...outer, key, name, className: "", isOwn: true, depth: outer.depth + 1, repeats: "" };
  }

  /**
   * @param {ModuleRow} outer
   * @param {ModuleRow[]} rows
   * @returns {ModuleRow}
   */
  remainderRow(outer, rows) {
    const depth = outer.depth + 1;
    const names = { name: counted(rows.length, "smaller part"), className: "", repeats: "" };
    const members = rows.flatMap((row) => row.members);
    const smaller = rows.map((row) => ({ ...row, depth: depth + 1 }));
    return { ...outer, ...names, key: `${outer.key}.rest`, members, depth, smaller };
  }

  /**
   * The rows directly within one, with repeated blocks folded.
   * @param {ModuleRow} outer
   */
  foldedParts(outer) {
    const { modules, children } = this.tree;
    /** @type {Map<number, number[]>} */
    const folds = new Map();
    for (const id of outer.members.flatMap((member) => children[member])) {
      const members = folds.get(modules[id].fold) ?? [];
      folds.set(modules[id].fold, members);
      members.push(id);
    }
    const rows = this.largestFirst(
      [...folds.values()]
        .filter((members) => members.some((id) => this.holders.has(id)))
        .map((members) => this.foldedRow(outer, members)),
    );
    const rest =
      rows.length > MOST_PARTS ? [this.remainderRow(outer, rows.splice(MOST_PARTS - 1))] : [];
    if (outer.members.some((id) => this.owners.has(id))) rows.push(this.ownRow(outer));
    return [...this.largestFirst(rows), ...rest];
  }

  /**
   * @param {ModuleRow} outer
   * @returns {ModuleRow[]}
   */
  partsOf(outer) {
    return (outer.smaller ?? this.foldedParts(outer)).flatMap((row) =>
      this.unfolded.has(row.repeats) ? this.oneByOne(outer, row) : [row],
    );
  }

  /** @param {ModuleRow[]} rows */
  largestFirst(rows) {
    const sized = rows.map((row) => ({ row, bytes: this.opening.of(row).bytes }));
    return sized.sort((a, b) => b.bytes - a.bytes).map(({ row }) => row);
  }

  /**
   * The rows within one, each followed by its parts if it is open.
   * @param {ModuleRow} outer
   * @returns {ModuleRow[]}
   */
  shown(outer = this.root) {
    return this.partsOf(outer).flatMap((row) =>
      this.open.has(row.key) ? [row, ...this.shown(row)] : [row],
    );
  }

  openLargest() {
    const least = this.opening.of(this.root).bytes * LEAST_SHARE_TO_OPEN;
    for (let rows = this.shown(); ; rows = this.shown()) {
      const room = OPENING_ROWS - rows.length;
      const next = this.largestFirst(rows).find(
        (row) =>
          !row.smaller &&
          !this.open.has(row.key) &&
          this.hasParts(row) &&
          this.opening.of(row).bytes > least &&
          (this.open.size === 0 || this.partsOf(row).length <= room),
      );
      if (!next) return;
      this.open.add(next.key);
    }
  }
}
