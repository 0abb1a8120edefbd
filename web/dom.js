// Finding and making elements. Strings become text nodes here, and nowhere do they become markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new TypeError(`the page has no ${type.name} #${id}`);
  return found;
}

/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @template {Element} T
 * @param {T} made
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @type {(tag: string, attributes: Attributes, ...children: (Node | string)[]) => HTMLElement} */
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: (Node | string)[]) => SVGElement} */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @typedef {"good" | "bad" | "warn" | "info" | "accent" | "plain"} Tone */

/**
 * @param {HTMLElement} target
 * @param {string} text
 * @param {Tone} tone
 */
export function setStatus(target, text, tone) {
  // A screen reader would say it again.
  if (target.textContent !== text) target.textContent = text;
  target.dataset.tone = tone;
}

/**
 * @param {HTMLDListElement} list
 * @param {string[][]} pairs Each is a name and its value.
 */
export function setPairs(list, pairs) {
  list.replaceChildren(...pairs.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}
