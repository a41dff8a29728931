/* The interactive flamegraph, for one device and for a comparison alike. */

import { bindKeys, button, chooser, toolsOf } from "../widgets/dom.js";
import { Figure } from "../widgets/figure.js";
import { FlameNode } from "./tree.js";
import { countText, percentText, sizeText } from "../widgets/format.js";
import { FRAME_MODES } from "../shell/session.js";
import {
  ALIGN_END,
  fitText,
  legendRows,
  svgPicture,
  svgRect,
  svgText,
  textWidth,
} from "../widgets/svg.js";

/**
 * @typedef {object} FlameSource
 * @property {() => string} rootName
 * @property {import("../model/model.js").Colors} colors
 * @property {(label: number) => string} labelText
 * @property {(label: number) => string | undefined} sourceLine
 * @property {() => string} moment where it says that nothing is held, such as "at event 12"
 * @property {() => number} rows to leave room for
 * @property {() => import("./tree.js").FlameEntry[]} entries
 * @property {() => boolean} isDimming whether what is not selected fades
 * @property {() => import("../widgets/svg.js").LegendItem[]} legend
 * @property {(node: FlameNode) => string} figure
 */

/**
 * @typedef {{ frames: string, invert: boolean, root: string, q: string,
 *   site: string, module: string }} FlameState
 * @typedef {{ state: FlameState, set: (changes: Partial<FlameState>) => void,
 *   watch: (keys: (keyof FlameState)[], listener: () => void) => void }} FlameStore
 * @typedef {{ node: FlameNode, name: string, x: number, y: number, width: number,
 *   rest?: number }} FlameBox `rest` marks the remainder of a node's narrow children
 */

const FLAME_ROW = 20;
const NARROWEST_BOX = 3;
const NARROWEST_PARENT = 16;
const DEEPEST_ROW = 200;
/** A box takes a colour when that colour has this share of its bytes. */
const DOMINANT_SHARE = 0.875;

/**
 * Where "file:line:function" does not fit, "function:line" says more than its start would.
 * @param {string} label
 * @param {number} width
 */
function fitLabel(label, width) {
  const fits = textWidth(label) <= width;
  return fitText(fits ? label : label.replace(/^[^:]*:(\d+):(.*)$/, "$2:$1"), width);
}

export class FlameView {
  /**
   * @param {HTMLElement} section
   * @param {FlameStore} store
   * @param {FlameSource} source
   */
  constructor(section, store, source) {
    this.store = store;
    this.source = source;
    this.figure = new Figure(section, {
      description: "Flamegraph. Arrow keys move, Enter zooms in, Escape zooms out.",
      redraw: () => this.draw(),
      tipAt: (point) => {
        const box = this.boxAt(point);
        return box ? this.describe(box) : null;
      },
    });
    /** @type {FlameBox[]} */
    this.boxes = [];
    this.selected = 0;
    this.addControls(section);
    this.bindInput();
  }

  /** @param {HTMLElement} section */
  addControls(section) {
    const { store } = this;
    const frames = chooser("Frames", FRAME_MODES, (mode) => store.set({ frames: mode, root: "" }));
    const invert = button("Invert", () => store.set({ invert: !store.state.invert, root: "" }));
    const reset = button("Reset zoom", () => {
      store.set({ root: "" });
      this.figure.node.focus({ preventScroll: true });
    });
    toolsOf(section).append(reset, frames.node, invert);
    store.watch(["frames", "invert", "root"], () => {
      frames.select.value = store.state.frames;
      invert.setAttribute("aria-pressed", `${store.state.invert}`);
      reset.hidden = !store.state.root;
    });
  }

  /** @param {FlameNode} node */
  nameOf(node) {
    return node.parent ? this.source.labelText(node.label) : this.source.rootName();
  }

  /**
   * @param {FlameNode} node
   * @param {number} x
   * @param {number} top of the root's row
   * @param {number} scale pixels for each byte
   */
  place(node, x, top, scale) {
    const y = top + node.depth * FLAME_ROW;
    this.boxes.push({ node, name: this.nameOf(node), x, y, width: node.bytes * scale });
    // A tower too thin to read would only make the picture taller.
    const children = node.bytes * scale < NARROWEST_PARENT ? [] : node.children();
    const isWide = (/** @type {FlameNode} */ child) =>
      child.bytes * scale >= NARROWEST_BOX && child.depth < DEEPEST_ROW;
    let left = x;
    for (const child of children.filter(isWide)) {
      this.place(child, left, top, scale);
      left += child.bytes * scale;
    }
    const narrow = children.filter((child) => !isWide(child));
    const rest = narrow.reduce((sum, child) => sum + child.bytes, 0);
    if (rest * scale >= 1) {
      const name = `${countText(narrow.length)} more`;
      this.boxes.push({ node, name, x: left, y: y + FLAME_ROW, width: rest * scale, rest });
    }
  }

  /** @param {FlameBox} box */
  colorOf({ node, rest }) {
    if (rest) return this.source.colors.other;
    const dominant = [...node.bytesByColor()].find(([, b]) => b >= node.bytes * DOMINANT_SHARE);
    return dominant?.[0] ?? this.source.colors.mixed;
  }

  /** @param {FlameBox} box */
  figureOf({ node, rest }) {
    return rest ? sizeText(rest) : this.source.figure(node);
  }

  /** @param {FlameBox} box */
  drawBox(box) {
    const { x, y, width, name, node } = box;
    const { site } = this.store.state;
    const query = this.store.state.q.trim().toLowerCase();
    const figure = this.figureOf(box);
    const room = width - 9;
    const roomBesideFigure = room - textWidth(figure) - 10;
    const showsFigure = roomBesideFigure >= Math.min(textWidth(name), 120);
    const isNamed = site ? name === site : query && name.toLowerCase().includes(query);
    const edge = isNamed ? 'stroke="currentColor"' : "";
    const paint = `fill="${this.colorOf(box)}" fill-opacity="0.5" ${edge}`;
    const markup =
      svgRect(x, y, Math.max(width - 1, 0.5), FLAME_ROW - 1, paint) +
      svgText(x + 4, y + 14, fitLabel(name, showsFigure ? roomBesideFigure : room)) +
      (showsFigure ? svgText(x + width - 5, y + 14, figure, ALIGN_END) : "");
    return this.source.isDimming() && node.matched === 0
      ? `<g opacity="0.3">${markup}</g>`
      : markup;
  }

  draw() {
    const { width } = this.figure;
    const legend = legendRows(this.source.legend(), width);
    const tree = new FlameNode(null, -1, this.source.entries(), this.store.state.invert);
    const root = tree.descend(this.store.state.root);
    this.boxes = [];
    for (let node = root.parent; node; node = node.parent) {
      const y = legend.height + node.depth * FLAME_ROW;
      this.boxes.unshift({ node, name: this.nameOf(node), x: 0, y, width });
    }
    this.selected = this.boxes.length;
    const y = legend.height + root.depth * FLAME_ROW;
    let why = "";
    if (root.bytes > 0) {
      this.place(root, 0, legend.height, width / root.bytes);
    } else {
      this.boxes.push({ node: root, name: this.nameOf(root), x: 0, y, width });
      const subject = root.parent ? "This frame holds nothing" : "Nothing is held";
      why = svgText(4, y + FLAME_ROW + 16, fitText(`${subject} ${this.source.moment()}.`, width));
    }
    const lowest = this.boxes.reduce((most, box) => Math.max(most, box.y), y + FLAME_ROW + 2);
    const height = Math.max(lowest + FLAME_ROW, legend.height + this.source.rows() * FLAME_ROW);
    const content = legend.markup + this.boxes.map((box) => this.drawBox(box)).join("") + why;
    this.figure.node.innerHTML = svgPicture(width, height, `${content}<g class="sv-cursor"></g>`);
    this.figure.tip.refresh();
  }

  /** @param {import("../widgets/figure.js").Point} point */
  boxAt({ x, y }) {
    return this.boxes.find((b) => x >= b.x && x < b.x + b.width && y >= b.y && y < b.y + FLAME_ROW);
  }

  /** @param {FlameBox} box */
  describe(box) {
    const share = percentText(box.rest ?? box.node.bytes, this.boxes[0].node.bytes);
    const line = box.rest ? undefined : this.source.sourceLine(box.node.label);
    return [box.name, ...(line ? [line] : []), `${this.figureOf(box)}, ${share} of the whole`];
  }

  /**
   * Moves the keyboard's selection.
   * @param {(box: FlameBox) => FlameBox | undefined} choose
   */
  select(choose) {
    const box = choose(this.boxes[this.selected]) ?? this.boxes[this.selected];
    this.selected = this.boxes.indexOf(box);
    const outline = 'fill="none" stroke="currentColor" stroke-width="2"';
    const marker = this.figure.node.querySelector(".sv-cursor");
    if (marker) marker.innerHTML = svgRect(box.x, box.y, box.width - 1, FLAME_ROW - 1, outline);
    this.figure.tip.show({ x: box.x, y: box.y + 8 }, this.describe(box));
  }

  bindInput() {
    const { figure, store } = this;
    figure.node.addEventListener("click", (event) => {
      const box = this.boxAt(figure.pointOf(event));
      if (box) store.set({ root: box.node.address() });
    });
    const sameRow = (/** @type {FlameBox} */ box) => this.boxes.filter(({ y }) => y === box.y);
    const inRow = (/** @type {number} */ rows) => () =>
      this.select((box) => this.boxAt({ x: box.x + 0.5, y: box.y + rows * FLAME_ROW }));
    bindKeys(figure.node, {
      ArrowUp: inRow(-1),
      ArrowDown: inRow(1),
      ArrowLeft: () =>
        this.select((box) =>
          sameRow(box)
            .filter(({ x }) => x < box.x)
            .pop(),
        ),
      ArrowRight: () => this.select((box) => sameRow(box).find(({ x }) => x > box.x)),
      Enter: () => store.set({ root: this.boxes[this.selected].node.address() }),
      Escape: () => store.set({ root: "" }),
    });
  }
}
