// A request as a command to paste into a shell.

import { connection } from "./connection.js";
import { byId } from "./dom.js";

const dialog = byId("curl-dialog", HTMLDialogElement);
const text = byId("curl-text", HTMLElement);
const copyButton = byId("curl-copy", HTMLButtonElement);

/** JSON leaves these as they are, but a terminal would act on them, or hide them. */
const UNSEEN = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

/** @param {string} word */
const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * The body is a quoted here-document, which may be of any size and in which no sign means anything to the shell.
 * No line of JSON can be the word that ends it. The key stays a variable, so that the command can be shared.
 * @param {object} body
 */
function commandOf(body) {
  const escape = (/** @type {string} */ sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const address = location.origin + new URL("../api/v1/execute", location.href).pathname;
  const headers = [...(connection.key ? ['-H "X-API-Key: $KEY"'] : []), "-H 'Content-Type: application/json'"];
  const words = [`curl ${quote(address)}`, headers.join(" "), "--data-binary @- <<'END'"];
  return `${words.join(" \\\n  ")}\n${JSON.stringify(body, null, 2).replace(UNSEEN, escape)}\nEND\n`;
}

function copy() {
  getSelection()?.selectAllChildren(text);
  // navigator.clipboard is missing from a page that a classroom's server sends over plain HTTP.
  copyButton.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
}

/** @param {object} body */
export function showCurl(body) {
  text.textContent = commandOf(body);
  byId("curl-key", HTMLElement).hidden = !connection.key;
  copyButton.textContent = "Copy";
  copyButton.onclick = copy;
  byId("curl-close", HTMLButtonElement).onclick = () => dialog.close();
  dialog.showModal();
}
