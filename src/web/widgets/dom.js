/* Building elements. Text always goes in as text, never as markup. */

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * An element that the C side has promised to write.
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function part(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function parts(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [description]
 */
export function button(label, action, description) {
  const node = element("button", { type: "button" }, label);
  if (description) {
    node.title = description;
    node.setAttribute("aria-label", description);
  }
  node.addEventListener("click", action);
  return node;
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {(choice: string, index: number) => void} action
 */
export function chooser(label, choices, action) {
  const options = choices.map((choice) => element("option", { value: choice }, choice));
  const select = element("select", { "aria-label": label }, ...options);
  select.addEventListener("change", () => action(select.value, select.selectedIndex));
  return { select, node: element("label", {}, label, select) };
}

/**
 * The place for a section's controls, beside its heading.
 * @param {HTMLElement} section
 */
export function toolsOf(section) {
  const head = part(section, ".sv-head, .sv-top");
  const tools = head.querySelector(".sv-tools") ?? element("span", { class: "sv-tools" });
  return head.appendChild(tools);
}

/**
 * Calls the action bound to a key, and keeps the key from the browser and the host page.
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions by key, with "Shift+" before an arrow if held
 */
export function bindKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const isShifted = event.shiftKey && event.key.startsWith("Arrow");
    const action = actions[isShifted ? `Shift+${event.key}` : event.key];
    const followsLink = event.key === "Enter" && event.target instanceof HTMLAnchorElement;
    if (!action || followsLink || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Calls the listener as soon as a node has a width, and again whenever that changes.
 * @param {HTMLElement} node
 * @param {(width: number) => void} listener
 */
export function onWidthChange(node, listener) {
  let known = 0;
  const check = () => {
    const width = node.clientWidth;
    if (width === 0 || width === known) return;
    known = width;
    listener(width);
  };
  // An observer may not resize what it observes, so the listener waits for the next frame.
  new ResizeObserver(() => requestAnimationFrame(check)).observe(node);
  check();
}
