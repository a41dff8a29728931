/* A button that copies an element's text, and says whether it could. */

import { button } from "./dom.js";

const COPIED_NOTICE_MS = 2000;

/** @param {HTMLElement} node */
async function copyText(node) {
  try {
    await navigator.clipboard.writeText(node.textContent ?? "");
    return true;
  } catch {
    // A sandboxed frame has no clipboard, but may still copy a selection.
    getSelection()?.selectAllChildren(node);
    return document.execCommand("copy");
  }
}

/**
 * @param {HTMLElement} node
 * @param {string} name
 */
export function copyButton(node, name = "Copy") {
  let timer = 0;
  /** @type {(label: string, hasCopied: boolean) => void} */
  const show = (label, hasCopied) => {
    control.textContent = label;
    control.dataset.copied = `${hasCopied}`;
  };
  const control = button(name, async () => {
    const hasCopied = await copyText(node);
    show(hasCopied ? "✓ Copied" : "Press Ctrl+C", hasCopied);
    clearTimeout(timer);
    timer = setTimeout(() => show(name, false), COPIED_NOTICE_MS);
  });
  control.className = "sv-copy";
  control.ariaLive = "polite";
  return control;
}
