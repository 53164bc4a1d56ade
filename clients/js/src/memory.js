// What the client keeps between visits. Where storage is missing or full, it lasts as long as the
// program.
//
// Of two tabs that change one value at once, one loses. So what must not be lost has its own name.

/**
 * @typedef {object} TextStorage As much of `localStorage` as the client needs.
 * @property {number} length
 * @property {(index: number) => string | null} key
 * @property {(name: string) => string | null} getItem
 * @property {(name: string, text: string) => void} setItem
 * @property {(name: string) => void} removeItem
 */

export class Memory {
  #storage;
  #prefix;
  /** @type {Map<string, string>} */
  #unsaved = new Map();

  /** @param {TextStorage | undefined} storage @param {string} prefix */
  constructor(storage, prefix) {
    this.#storage = storage;
    this.#prefix = prefix;
  }

  /** @param {string} name */
  read(name) {
    return this.#read(this.#prefix + name);
  }

  /**
   * The values whose names start so.
   * @param {string} start
   */
  readAll(start) {
    const stored = this.#try((storage) =>
      Array.from({ length: storage.length }, (_, i) => storage.key(i)),
    );
    return [...new Set([...(stored ?? []), ...this.#unsaved.keys()])].flatMap(
      (key) => (key?.startsWith(this.#prefix + start) && this.#read(key)) || [],
    );
  }

  /** @param {string} name @param {unknown} value */
  write(name, value) {
    const [key, text] = [this.#prefix + name, JSON.stringify(value)];
    this.#unsaved.set(key, text);
    this.#try((storage) => {
      storage.setItem(key, text);
      this.#unsaved.delete(key);
    });
  }

  /** @param {string} name */
  remove(name) {
    this.#unsaved.delete(this.#prefix + name);
    this.#try((storage) => storage.removeItem(this.#prefix + name));
  }

  /** @param {string} key */
  #read(key) {
    const unsaved = this.#unsaved.get(key);
    if (unsaved) return JSON.parse(unsaved);
    return this.#try((storage) => JSON.parse(storage.getItem(key) ?? "null"));
  }

  /** @template T @param {(storage: TextStorage) => T} use */
  #try(use) {
    try {
      return use(this.#storage ?? window.localStorage); // even naming it can throw
    } catch {
      return null;
    }
  }
}
