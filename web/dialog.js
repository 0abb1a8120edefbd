// A question that must be answered before anything else.

import { byId } from "./dom.js";

const dialog = byId("dialog", HTMLDialogElement);
const field = byId("dialog-text", HTMLInputElement);
const accept = byId("dialog-accept", HTMLButtonElement);
const cancel = byId("dialog-cancel", HTMLButtonElement);
const complaint = byId("dialog-error", HTMLElement);

/**
 * @typedef {object} Question
 * @property {string} question
 * @property {string} verb On the button that accepts.
 * @property {string} [text] Without it there is no field to fill in.
 * @property {(text: string) => string} [check] What is wrong with an answer, or "".
 * @property {(text: string) => void} act
 */

/** @param {Question} question */
export function ask({ question, verb, text, check, act }) {
  byId("dialog-question", HTMLElement).textContent = question;
  accept.textContent = verb;
  complaint.textContent = "";
  field.hidden = text === undefined;
  field.value = text ?? "";
  cancel.onclick = () => dialog.close();
  byId("dialog-form", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    complaint.textContent = check?.(field.value.trim()) ?? "";
    if (complaint.textContent) return;
    dialog.close();
    act(field.value.trim());
  };
  dialog.showModal();
  if (!field.hidden) field.select();
}
