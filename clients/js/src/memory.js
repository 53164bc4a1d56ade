// What the client keeps between visits. Where storage is missing or full, it lasts as long as the
// program.

/**
 * @typedef {object} TextStorage As much of `localStorage` as the client needs.
 * @property {(name: string) => string | null} getItem
 * @property {(name: string, text: string) => void} setItem
 */

export class Memory {
  #storage;
  #prefix;
  /** @type {Map<string, string>} */
  #unsaved = new Map();

  /** @param {TextStorage | undefined} storage @param {string} prefix */
  constructor(storage, prefix) {
    this.#storage = () => storage ?? window.localStorage; // even naming it can throw
    this.#prefix = prefix;
  }

  /**
   * Reads afresh each time, as another tab may have written.
   * @param {string} name
   */
  read(name) {
    try {
      const text = this.#unsaved.get(name) ?? this.#storage().getItem(this.#prefix + name);
      return JSON.parse(text ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {string} name @param {unknown} value */
  write(name, value) {
    const text = JSON.stringify(value);
    try {
      this.#storage().setItem(this.#prefix + name, text);
      this.#unsaved.delete(name);
    } catch {
      this.#unsaved.set(name, text);
    }
  }
}
