// The job terminal. A typed line is a command, or input for the program that is running.

import { execute } from "./commands.js";
import { connection } from "./connection.js";
import { byId, setStatus } from "./dom.js";
import { formatName, messageOf } from "./format.js";
import { CommandHistory } from "./history.js";
import { Screen } from "./screen.js";
import { Session } from "./session.js";

const line = byId("line", HTMLInputElement);
const phase = byId("phase", HTMLElement);
const stopButton = byId("interrupt", HTMLButtonElement);
const endButton = byId("end-input", HTMLButtonElement);
const screen = new Screen(byId("transcript", HTMLElement));
const commands = new CommandHistory();
/** @type {import("./commands.js").Terminal} */
const terminal = { screen, stdin: "", attend };

/** @type {Session | null} */
let session = null;

/** @param {unknown} error */
const complain = (error) => screen.say("failure", messageOf(error));

function showMode() {
  stopButton.disabled = !session;
  endButton.disabled = !session || session.isInputClosed;
  byId("prompt", HTMLElement).textContent = session ? "›" : "$";
  line.placeholder = session ? "Input for the program" : "Command";
  line.setAttribute("aria-label", line.placeholder);
  setStatus(phase, session ? phase.textContent || "Starting" : "", "info");
}

/** @param {import("./session.js").State} state */
function showState(state) {
  for (const { stream, text } of state.events) screen.write(stream, text);
  setStatus(phase, formatName(state.phase), "info");
}

/** @type {import("./commands.js").Terminal["attend"]} */
async function attend(mode, execution) {
  session = new Session(connection.key, mode, execution);
  showMode();
  try {
    const { code, message } = await session.watch(showState);
    const hasSucceeded = code === 0 && !message;
    const ending = message ?? (mode === "install" ? "The packages work together." : `Exited with code ${code}.`);
    screen.say(hasSucceeded || session.isStopped ? "system" : "failure", ending);
    return hasSucceeded;
  } finally {
    session = null;
    showMode();
  }
}

function takeLine() {
  const text = line.value;
  line.value = "";
  screen.follow();
  return text;
}

/**
 * @param {Session} target
 * @param {string} text
 * @param {boolean} eof
 */
function send(target, text, eof) {
  if (target.isInputClosed) return complain("The program's input has ended. Ctrl+C stops it.");
  screen.write("typed", text);
  if (eof) screen.write("system", "^D\n");
  target.send(text, eof).catch((error) => {
    if (session !== target) return;
    complain(`The input was not sent: ${messageOf(error)}`);
    showMode();
  });
  showMode();
}

function enter() {
  const text = takeLine();
  if (session) return send(session, `${text}\n`, false);
  commands.add(text);
  screen.say("command", `$ ${text}`);
  execute(text, terminal).catch(complain);
}

function interrupt() {
  const text = takeLine();
  if (!session) {
    commands.add("");
    return screen.say("command", `$ ${text}^C`);
  }
  const target = session;
  screen.write("system", "^C\n");
  target.stop().catch((error) => session === target && complain(error));
}

function endInput() {
  if (session) send(session, takeLine(), true);
}

/** @param {KeyboardEvent} event */
function onControlKey(event) {
  const hasSelection = line.selectionStart !== line.selectionEnd || getSelection()?.toString();
  const action = { c: hasSelection ? undefined : interrupt, d: endInput }[event.key.toLowerCase()];
  if (!action || !event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  action();
  line.focus();
}

/** @param {KeyboardEvent} event */
function onArrow(event) {
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!direction || session || event.isComposing) return;
  event.preventDefault();
  line.value = commands.step(direction, line.value);
}

/**
 * The field would join pasted lines into one.
 * @param {ClipboardEvent} event
 */
function onPaste(event) {
  const pasted = event.clipboardData?.getData("text/plain").replace(/\r\n?/g, "\n") ?? "";
  if (!session || !pasted.includes("\n")) return;
  event.preventDefault();
  const text = line.value.slice(0, line.selectionStart ?? 0) + pasted + line.value.slice(line.selectionEnd ?? 0);
  const end = text.lastIndexOf("\n") + 1;
  send(session, text.slice(0, end), false);
  line.value = text.slice(end);
}

export function startTerminal() {
  byId("line-form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    enter();
  });
  byId("terminal-pane", HTMLElement).addEventListener("keydown", onControlKey);
  line.addEventListener("keydown", onArrow);
  line.addEventListener("paste", onPaste);
  stopButton.addEventListener("click", interrupt);
  endButton.addEventListener("click", endInput);
  for (const part of [stopButton, endButton, screen.element])
    part.addEventListener("click", () => getSelection()?.toString() || line.focus());
  addEventListener("pagehide", () => session?.stop().catch(() => {}));
  screen.say("system", "Commands here run the playground's files. Type help to list them.");
  showMode();
}
