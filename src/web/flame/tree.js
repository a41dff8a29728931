/* A flamegraph's tree. A node's children are worked out only when it is wide enough to be drawn. */

/**
 * @typedef {object} FlameEntry bytes with one stack
 * @property {number[]} head labels that stay above the stack, outermost first
 * @property {number[]} path labels, innermost first
 * @property {number} bytes
 * @property {string} color
 * @property {number} matched the bytes that are selected
 */

export class FlameNode {
  /**
   * @param {FlameNode | null} parent
   * @param {number} label
   * @param {FlameEntry[]} entries
   * @param {boolean} isInverted
   */
  constructor(parent, label, entries, isInverted) {
    this.parent = parent;
    this.label = label;
    this.entries = entries;
    this.isInverted = isInverted;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.bytes = 0;
    this.matched = 0;
    for (const entry of entries) {
      this.bytes += entry.bytes;
      this.matched += entry.matched;
    }
  }

  /** Widest first. */
  children() {
    /** @type {Map<number, FlameEntry[]>} */
    const groups = new Map();
    for (const entry of this.entries) {
      const { head, path } = entry;
      const frame = this.depth - head.length;
      if (frame >= path.length) continue;
      const label = head[this.depth] ?? path[this.isInverted ? frame : path.length - 1 - frame];
      const group = groups.get(label);
      if (group) group.push(entry);
      else groups.set(label, [entry]);
    }
    const nodes = [...groups].map(
      ([label, entries]) => new FlameNode(this, label, entries, this.isInverted),
    );
    return nodes.sort((a, b) => b.bytes - a.bytes);
  }

  /** @returns {Map<string, number>} */
  bytesByColor() {
    const totals = new Map();
    for (const { color, bytes } of this.entries)
      totals.set(color, (totals.get(color) ?? 0) + bytes);
    return totals;
  }

  /**
   * The labels that lead here from the root, joined by dots.
   * @returns {string}
   */
  address() {
    const above = this.parent?.address();
    return this.parent ? `${above}${above ? "." : ""}${this.label}` : "";
  }

  /**
   * Follows an address. Where nothing lies on it, the nodes are empty.
   * @param {string} address
   */
  descend(address) {
    /** @type {FlameNode} */
    let node = this;
    for (const label of address ? address.split(".") : []) {
      const child = node.children().find((candidate) => candidate.label === Number(label));
      node = child ?? new FlameNode(node, Number(label), [], this.isInverted);
    }
    return node;
  }
}

/**
 * Whether text from a link could be a node's address.
 * @param {import("../shell/store.js").Setting} address
 * @param {number} labelCount
 */
export function isFlameAddress(address, labelCount) {
  const isLabel = (/** @type {string} */ text) => /^-?\d+$/.test(text) && Number(text) < labelCount;
  return `${address}`.split(".").every(isLabel);
}
