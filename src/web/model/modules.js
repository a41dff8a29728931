/* The program's modules as a tree, in which repeated ones can be taken together or one by one. */

/**
 * @typedef {object} Module
 * @property {string} name "LlamaForCausalLM.model.layers.3.mlp"
 * @property {string} folded "LlamaForCausalLM.model.layers.*.mlp"
 * @property {string} className
 * @property {number} parent it comes earlier
 * @property {number} fold the same for modules that are folded together
 * @property {boolean} isList it only holds others, so it gets no row or box of its own
 */

/**
 * The modules of one fold that lie within one module, with all that is within them.
 * @typedef {object} ModuleGroup
 * @property {number} anchor the module that they lie within, or are; 0 for the whole program
 * @property {number} fold
 * @property {boolean} isOwn it leaves out the modules within them
 */

export const OUTSIDE_MODULES = "outside any module";

/**
 * The group as text, which can stand in a link.
 * @param {ModuleGroup} group
 */
export function groupKey({ anchor, fold, isOwn }) {
  return `${anchor}.${fold}${isOwn ? ".own" : ""}`;
}

/**
 * @param {string} key
 * @returns {ModuleGroup}
 */
export function groupOfKey(key) {
  const [anchor, fold, own] = key.split(".");
  return { anchor: Number(anchor), fold: Number(fold), isOwn: own === "own" };
}

/**
 * @param {string} name
 * @param {string} outer
 */
export function nameBelow(name, outer) {
  return name.startsWith(`${outer}.`) ? name.slice(outer.length + 1) : name;
}

export class ModuleTree {
  /** @param {Module[]} modules */
  constructor(modules) {
    this.modules = modules;
    /** By module: the nearest one around it that is no list, or 0. */
    this.parents = new Uint32Array(modules.length);
    /** @type {number[][]} */
    this.children = modules.map(() => []);
    for (let id = 1; id < modules.length; id++) {
      const { parent, isList } = modules[id];
      this.parents[id] = this.shown(parent);
      if (!isList) this.children[this.parents[id]].push(id);
    }
  }

  /**
   * What a list holds itself counts as its parent's.
   * @param {number} id
   */
  shown(id) {
    return this.modules[id].isList ? this.parents[id] : id;
  }

  /**
   * The modules from the outermost one down to this.
   * @param {number} id
   */
  pathTo(id) {
    const path = [];
    for (let at = this.shown(id); at > 0; at = this.parents[at]) path.push(at);
    return path.reverse();
  }

  /**
   * By module, whether it passes a test or lies within one that does.
   * @param {(module: Module, id: number) => boolean} test
   */
  within(test) {
    const flags = new Uint8Array(this.modules.length);
    for (let id = 1; id < flags.length; id++) {
      const module = this.modules[id];
      flags[id] = flags[module.parent] || Number(test(module, id));
    }
    return flags;
  }

  /** @param {ModuleGroup} group */
  membersOf({ anchor, fold }) {
    const inAnchor = this.within((_, id) => id === anchor);
    const ids = [...this.modules.keys()];
    return ids.filter((id) => this.modules[id].fold === fold && (anchor === 0 || inAnchor[id]));
  }

  /**
   * By module, whether what it holds is the group's.
   * @param {ModuleGroup} group
   */
  flagsOf(group) {
    const members = new Set(this.membersOf(group));
    return group.isOwn
      ? Uint8Array.from(this.modules, (_, id) => Number(members.has(this.shown(id))))
      : this.within((_, id) => members.has(id));
  }

  /**
   * "Net.layers.3.experts.*"
   * @param {ModuleGroup} group
   */
  nameOf(group) {
    const [first] = this.membersOf(group);
    if (!first) return OUTSIDE_MODULES;
    const anchor = this.modules[group.anchor];
    const below = this.modules[first].folded.slice(anchor.folded.length);
    return `${anchor.name}${below}${group.isOwn ? " itself" : ""}`;
  }
}
