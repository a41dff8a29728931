/* Starts the page or fragment that this script stands in, and touches nothing outside it. */

import { linkOverview, markShownRank } from "../ranks/overview.js";
import { button, chooser, element, parts, toolsOf } from "../widgets/dom.js";
import { NO_SELECTION } from "../widgets/site_links.js";
import { makeSortable } from "../widgets/tables.js";
import { startPanel } from "./panel.js";

/** @typedef {import("./panel.js").AnyStore} AnyStore */

/** Browsers refuse to rewrite the address many times a second. */
const LINK_DELAY_MS = 200;

class Page {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    // A fragment leaves the address to its host.
    this.ownsAddress = root.classList.contains("sv-page");
    this.panels = parts(root, ".sv-panel");
    this.overviews = parts(root, ".sv-overview");
    /** @type {Map<number, Promise<AnyStore>>} */
    this.stores = new Map();
    this.current = 0;
    /** @type {AnyStore | undefined} the current panel's, once it has started */
    this.store = undefined;
    this.linkTimer = 0;
    const names = this.panels.map((panel) => panel.dataset.name ?? "");
    this.switcher = chooser("Showing", names, (_, index) => this.open(index));
  }

  async start() {
    const theme = button("Theme", () => this.toggleTheme(), "Switch between light and dark");
    toolsOf(this.root).append(theme);
    if (this.panels.length > 1) {
      this.panels[0].before(element("div", { class: "sv-switcher" }, this.switcher.node));
    }
    parts(this.root, "table").forEach(makeSortable);
    for (const overview of this.overviews) {
      linkOverview(overview, this.panels, (index, site) => this.openFromOverview(index, site));
    }
    this.bindInput();
    await this.followLink();
    this.root.dataset.ready = "true";
  }

  bindInput() {
    // With nothing in focus, keys go to the document.
    const scope = this.ownsAddress ? document.documentElement : this.root;
    scope.addEventListener("keydown", (event) => this.closeCard(event), { capture: true });
    // This event comes at once, whereas a pending link could overwrite the address before "hashchange".
    if (this.ownsAddress) addEventListener("popstate", () => this.followLink());
    // A site's link may be opened in another tab, which needs to know the panel.
    this.root.addEventListener("pointerdown", ({ target }) => {
      if (!(target instanceof HTMLAnchorElement) || !target.closest(".sv-panel")) return;
      const site = target.dataset.site ?? "";
      target.href = `#${new URLSearchParams({ ...Object.fromEntries(this.link()), site })}`;
    });
  }

  /**
   * While a card is open, Escape is for that alone.
   * @param {KeyboardEvent} event
   */
  closeCard(event) {
    if (event.key !== "Escape" || !(this.store?.state.pin >= 0)) return;
    event.preventDefault();
    event.stopPropagation();
    this.store?.set({ pin: -1 });
  }

  toggleTheme() {
    const isDark = getComputedStyle(this.root).colorScheme === "dark";
    this.root.dataset.theme = isDark ? "light" : "dark";
  }

  async followLink() {
    clearTimeout(this.linkTimer);
    const linked = new URLSearchParams(this.ownsAddress ? location.hash.slice(1) : "");
    const index = Number(linked.get("panel"));
    if (this.panels.length > 0) await this.show(this.panels[index] ? index : 0, linked);
  }

  /**
   * Goes to a panel, in such a way that Back returns.
   * @param {number} index
   */
  async open(index) {
    if (index === this.current) return;
    this.writeLink("replaceState");
    const shown = this.show(index, null);
    this.writeLink("pushState");
    await shown;
  }

  /**
   * @param {number} index
   * @param {string} [site]
   */
  async openFromOverview(index, site) {
    await this.open(index);
    if (site) this.store?.set({ ...NO_SELECTION, site });
    const panel = this.panels[index];
    if (panel.getBoundingClientRect().top > innerHeight / 2) panel.scrollIntoView();
  }

  /**
   * @param {number} index
   * @param {URLSearchParams | null} linked null leaves the panel as the reader left it
   */
  async show(index, linked) {
    this.current = index;
    this.store = undefined;
    this.switcher.select.selectedIndex = index;
    this.panels.forEach((panel, i) => (panel.hidden = i !== index));
    for (const overview of this.overviews) markShownRank(overview, index);
    const known = this.stores.get(index);
    const starting =
      known ?? startPanel(this.panels[index], this.root, linked ?? new URLSearchParams());
    this.stores.set(index, starting);
    const store = await starting;
    if (this.current === index) this.store = store;
    if (!known) store.watch(null, () => this.writeLinkSoon());
    else if (linked) store.set(store.parse(linked));
    this.writeLinkSoon();
  }

  link() {
    const link = this.store?.link() ?? new URLSearchParams();
    if (this.current > 0) link.set("panel", `${this.current}`);
    return link;
  }

  writeLinkSoon() {
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => this.store && this.writeLink("replaceState"), LINK_DELAY_MS);
  }

  /** @param {"replaceState" | "pushState"} how */
  writeLink(how) {
    const link = `${this.link()}`;
    if (!this.ownsAddress || link === location.hash.slice(1)) return;
    try {
      history[how](null, "", `#${link}`);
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
