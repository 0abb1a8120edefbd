// The browser's storage, which may be off or full, and which other instances on this origin share.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {string} name */
export const storageName = (name) => `squashbox:1:${new URL(".", location.href).pathname}:${name}`;

/**
 * @param {Area} area
 * @param {string} name
 * @returns {any} Null if there is nothing that can be read.
 */
export function load(area, name) {
  try {
    return JSON.parse(window[area].getItem(storageName(name)) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {Area} area
 * @param {string} name
 * @param {unknown} value
 * @returns {boolean} Whether it was stored.
 */
export function save(area, name, value) {
  try {
    window[area].setItem(storageName(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
