// What the reader has chosen is kept in the address, so Back undoes a choice and a link names one.

/** @typedef {Record<string, string | number | undefined>} Changes What is undefined is dropped. */

/** In milliseconds. Browsers refuse to change the address as often as a held key repeats. */
const WRITE_DELAY = 150;

export class Address {
  #keys = location.hash.slice(1);
  /** @type {string | undefined} */
  #run;
  /** @type {number | undefined} */
  #timer;
  #show;

  /** @param {(keys: URLSearchParams) => void} show Makes the page show what the address says. */
  constructor(show) {
    this.#show = show;
    addEventListener("popstate", () => {
      clearTimeout(this.#timer);
      [this.#keys, this.#run, this.#timer] = [location.hash.slice(1), undefined, undefined];
      this.show();
    });
  }

  show() {
    this.#show(new URLSearchParams(this.#keys));
  }

  /**
   * @param {Changes} changes
   * @param {string} [run] Names steps that Back undoes together, such as the letters of a search.
   */
  go(changes, run) {
    const keys = new URLSearchParams(this.#keys);
    for (const [key, value] of Object.entries(changes)) {
      if (value === undefined) keys.delete(key);
      else keys.set(key, String(value));
    }
    if (run && run === this.#run) {
      this.#timer ??= setTimeout(() => this.#amend(), WRITE_DELAY);
    } else if (String(keys) !== this.#keys) {
      if (this.#timer) this.#amend();
      history.pushState(null, "", `#${keys}`);
      this.#run = run;
    }
    this.#keys = String(keys);
    this.show();
  }

  #amend() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    history.replaceState(null, "", `#${this.#keys}`);
  }
}
