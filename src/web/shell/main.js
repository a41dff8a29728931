/* Starts the page or fragment that this script stands in, and touches nothing outside it. */

import { button, chooser, parts, toolsOf } from "../widgets/dom.js";
import { startPanel } from "./panel.js";
import { makeSortable } from "../widgets/tables.js";

/** Browsers refuse to rewrite the address many times a second. */
const LINK_DELAY_MS = 200;

class Page {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    // A fragment leaves the address to its host.
    this.ownsAddress = root.classList.contains("sv-page");
    this.panels = parts(root, ".sv-panel");
    /** @type {Map<number, Promise<import("./panel.js").AnyStore | null>>} */
    this.stores = new Map();
    this.current = 0;
    this.linkTimer = 0;
    const names = this.panels.map((panel) => panel.dataset.name ?? "");
    this.switcher = chooser("Showing", names, (_, index) => this.show(index, null));
    this.switcher.node.hidden = names.length < 2;
  }

  async start() {
    const theme = button("Theme", () => this.toggleTheme(), "Switch between light and dark");
    toolsOf(this.root).append(this.switcher.node, theme);
    parts(this.root, "table").forEach(makeSortable);
    if (this.ownsAddress) addEventListener("hashchange", () => this.followLink());
    await this.followLink();
    this.root.dataset.ready = "true";
  }

  toggleTheme() {
    const isDark = getComputedStyle(this.root).colorScheme === "dark";
    this.root.dataset.theme = isDark ? "light" : "dark";
  }

  async followLink() {
    const linked = new URLSearchParams(this.ownsAddress ? location.hash.slice(1) : "");
    const index = Number(linked.get("panel"));
    if (this.panels.length > 0) await this.show(this.panels[index] ? index : 0, linked);
  }

  /**
   * @param {number} index
   * @param {URLSearchParams | null} linked null leaves the panel as the reader left it
   */
  async show(index, linked) {
    this.current = index;
    this.switcher.select.selectedIndex = index;
    this.panels.forEach((panel, i) => (panel.hidden = i !== index));
    const isNew = !this.stores.has(index);
    if (isNew) {
      this.stores.set(
        index,
        startPanel(this.panels[index], this.root, linked ?? new URLSearchParams()),
      );
    }
    const store = await this.stores.get(index);
    if (isNew) store?.watch(null, () => this.writeLinkSoon());
    else if (linked) store?.set(store.parse(linked));
    this.writeLinkSoon();
  }

  writeLinkSoon() {
    clearTimeout(this.linkTimer);
    if (this.ownsAddress) this.linkTimer = setTimeout(() => this.writeLink(), LINK_DELAY_MS);
  }

  async writeLink() {
    const link = (await this.stores.get(this.current))?.link() ?? new URLSearchParams();
    if (this.current > 0) link.set("panel", `${this.current}`);
    if (`${link}` === location.hash.slice(1)) return;
    try {
      history.replaceState(null, "", `#${link}`);
    } catch {
      // A sandboxed frame may not change its address; the page works without that.
    }
  }
}

// A notebook may run the script away from its element; then any fragment not yet started will do.
const ownRoot = document.currentScript?.closest(".snapviz");
for (const root of parts(document, ".snapviz:not([data-started])")) {
  if (ownRoot ? root === ownRoot : root.querySelector(".sv-data")) {
    root.dataset.started = "true";
    new Page(root).start();
  }
}
