/* The state that linked views share, and its place in the URL fragment. */

/** @typedef {string | number | boolean} Setting */

/** @template {Record<string, Setting>} State */
export class Store {
  /**
   * @param {State} defaults
   * @param {URLSearchParams} linked values from the URL, which are taken if they are valid
   * @param {(key: string, value: Setting) => boolean} isValid
   */
  constructor(defaults, linked, isValid) {
    this.defaults = defaults;
    this.isValid = isValid;
    this.state = this.parse(linked);
    /** @type {{ keys: (keyof State)[] | null, listener: () => void }[]} */
    this.watchers = [];
  }

  /**
   * @param {URLSearchParams} linked
   * @returns {State}
   */
  parse(linked) {
    /** @type {Record<string, Setting>} */
    const state = { ...this.defaults };
    for (const [key, fallback] of Object.entries(this.defaults)) {
      const text = linked.get(key);
      if (text === null) continue;
      const value = { number: Number(text), boolean: text === "true" }[String(typeof fallback)];
      if (!Number.isNaN(value) && this.isValid(key, value ?? text)) state[key] = value ?? text;
    }
    return /** @type {State} */ (state);
  }

  /** What differs from the defaults. */
  link() {
    const changed = Object.entries(this.state).filter(([key, v]) => v !== this.defaults[key]);
    return new URLSearchParams(changed.map(([key, value]) => [key, String(value)]));
  }

  /** @param {Partial<State>} changes */
  set(changes) {
    const changed = Object.keys(changes).filter((key) => changes[key] !== this.state[key]);
    Object.assign(this.state, changes);
    for (const { keys, listener } of this.watchers) {
      if (changed.some((key) => !keys || keys.includes(key))) listener();
    }
  }

  /**
   * Calls the listener now, and whenever one of the keys changes.
   * @param {(keyof State)[] | null} keys null for any
   * @param {() => void} listener
   */
  watch(keys, listener) {
    this.watchers.push({ keys, listener });
    listener();
  }
}
