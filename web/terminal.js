// The job terminal. A typed line is a command, or input for the program that is running.

import { ApiError } from "./api.js";
import { complete, execute } from "./commands.js";
import { connection } from "./connection.js";
import { startCountdown, stopCountdown } from "./countdown.js";
import { byId, setStatus } from "./dom.js";
import { endingOf } from "./ending.js";
import { formatName, messageOf } from "./format.js";
import { CommandHistory } from "./history.js";
import { Line } from "./line.js";
import { Session } from "./session.js";
import { Transcript } from "./transcript.js";
import { workspace } from "./workspace.js";

/**
 * @typedef {object} Job
 * @property {import("./session.js").Mode} mode
 * @property {{files: import("./workspace.js").SourceFile[]}} execution
 * @property {boolean} [endsInput] Whether its `stdin` is all of its input.
 * @property {string} [seen] The messages of an earlier compile, which the server will repeat and we need not.
 */

const KEPT_MESSAGES = 100_000;
const GREETING = "Type run to run your program, or help to list the commands.";

const pane = byId("terminal-pane", HTMLElement);
const field = byId("line", HTMLTextAreaElement);
const phase = byId("phase", HTMLElement);
const button = (/** @type {string} */ id) => byId(id, HTMLButtonElement);
export const transcript = new Transcript(byId("terminal-rows", HTMLElement));
const line = new Line(field, transcript.xterm, accept);
/** @type {import("./commands.js").Terminal} */
const terminal = { transcript, history: new CommandHistory(), stdin: "", isInterrupted: false, attend };

/** @type {Session | null} */
let session = null;
let isBusy = false;
/** @type {string[]} Lines that came while nothing could read them. The next program gets them, or else the prompt. */
let typedAhead = [];

/** @param {unknown} error */
function complain(error) {
  const isRefusal = error instanceof ApiError && error.status > 0;
  transcript.say("failure", `${isRefusal ? "The server says: " : ""}${messageOf(error)}`);
}

function showMode() {
  const isReading = session?.mode === "run";
  pane.dataset.state = isBusy ? "busy" : "prompt";
  button("interrupt").disabled = !session;
  button("end-input").disabled = !isReading || Boolean(session?.isInputClosed);
  button("earlier").disabled = button("later").disabled = isBusy;
  field.ariaLabel = isReading ? "Input for the program" : "Command";
}

/**
 * @param {Session} target
 * @param {string} seen
 * @param {{messages: string}} record Gets the start of stderr.
 * @returns {(state: import("./session.js").State) => void}
 */
function reporter(target, seen, record) {
  let isCounting = false;
  return (state) => {
    for (const { stream, text } of state.events) {
      const start = record.messages.length;
      if (stream === "stderr" && start < KEPT_MESSAGES) record.messages += text;
      const repeated = stream === "stderr" ? seen.slice(start, start + text.length) : "";
      // A compiler writes all to stderr, and many screens of red are hard to read.
      const shownAs = target.mode === "compile" && stream === "stderr" ? "stdout" : stream;
      if (shownAs === "system") transcript.notice(text);
      else transcript.output(shownAs, text.startsWith(repeated) ? text.slice(repeated.length) : text);
    }
    setStatus(phase, formatName(state.phase), "info");
    if (state.phase !== "running" || isCounting) return;
    isCounting = true;
    startCountdown(Math.min(target.limits.run_timeout, target.expiresAt - performance.now()));
  };
}

/** @type {import("./commands.js").Terminal["attend"]} */
async function attend({ mode, execution, endsInput, seen = "" }) {
  const target = (session = new Session(connection.key, mode, execution));
  const { language } = workspace;
  const record = { messages: "" };
  setStatus(phase, "Starting", "info");
  if (endsInput) target.send("", true).catch(() => {});
  else if (mode === "run" && typedAhead.length) accept(typedAhead.splice(0));
  showMode();
  try {
    const state = await target.watch(reporter(target, seen, record)).finally(() => transcript.resetModes());
    const files = mode !== "install" && language === workspace.language ? execution.files : [];
    const { title, tone, text } = endingOf(state, target, files, record.messages);
    setStatus(phase, title, tone);
    if (text) transcript.say(tone === "plain" ? "system" : "warning", text);
    return { isOk: state.code === 0 && !state.message, ...record };
  } catch (error) {
    setStatus(phase, "Failed", "bad");
    throw error;
  } finally {
    session = null;
    stopCountdown();
    showMode();
  }
}

/**
 * @param {Session} target
 * @param {string} text
 * @param {boolean} eof
 */
function send(target, text, eof) {
  transcript.write("typed", text);
  if (eof) transcript.write("system", "^D\n");
  target.send(text, eof).catch((error) => {
    if (session !== target) return;
    complain(`The input was not sent: ${messageOf(error)}`);
    showMode();
  });
  showMode();
}

function prompt() {
  transcript.startLine();
  transcript.write("prompt", "$ ");
}

/**
 * @param {string} command
 * @param {boolean} hasFollowers Whether more came in the same paste.
 * @returns {Promise<boolean>} Whether they should run.
 */
async function runCommand(command, hasFollowers) {
  terminal.history.add(command);
  transcript.write("command", `${command}\n`);
  setStatus(phase, "", "plain");
  try {
    await execute(command, terminal);
    return !terminal.isInterrupted;
  } catch (error) {
    complain(error);
    if (hasFollowers) transcript.say("system", "The lines after that one were not run.");
    return false;
  } finally {
    prompt();
  }
}

/** @param {string[]} commands */
async function runCommands(commands) {
  isBusy = true;
  showMode();
  for (let rest = commands; rest.length; rest = typedAhead.splice(0)) {
    terminal.isInterrupted = false;
    for (const [index, command] of rest.entries()) if (!(await runCommand(command, index < rest.length - 1))) break;
    await transcript.drawn();
  }
  isBusy = false;
  showMode();
}

/** @param {string[]} lines */
function accept(lines) {
  if (!isBusy) void runCommands(lines);
  else if (session?.mode !== "run" || session.isStopped) typedAhead = [...typedAhead, ...lines];
  else if (session.isInputClosed) complain("The program's input has ended. Ctrl+C stops it.");
  else send(session, `${lines.join("\n")}\n`, false);
}

function interrupt() {
  const target = session;
  transcript.write("system", `${line.take()}^C\n`);
  terminal.isInterrupted = true;
  terminal.history.add("");
  typedAhead = [];
  if (!isBusy) prompt();
  target?.stop().catch((error) => session === target && complain(error));
}

function endInput() {
  if (session?.mode === "run" && !session.isInputClosed) send(session, line.take(), true);
}

function clearScreen() {
  transcript.clear();
  if (!isBusy) prompt();
}

/** @param {number} direction */
function recall(direction) {
  if (!isBusy) line.text = terminal.history.step(direction, line.text);
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionOf({ key, ctrlKey, shiftKey, altKey, metaKey, isComposing, target }) {
  const pages = !ctrlKey && { PageUp: -1, PageDown: 1 }[key];
  if (pages) return () => transcript.xterm.scrollPages(pages);
  if (shiftKey || altKey || metaKey || isComposing) return undefined;
  const copies = line.hasSelection || getSelection()?.toString();
  const controls = { c: copies ? undefined : interrupt, d: endInput, l: clearScreen, u: () => line.take() };
  if (ctrlKey) return controls[/** @type {keyof controls} */ (key.toLowerCase())];
  if (target instanceof HTMLButtonElement) return undefined;
  // On an empty line, Tab moves the focus as it does anywhere.
  if (key === "Tab" && line.text && !isBusy) return () => (line.text = complete(line.text));
  return { ArrowUp: () => recall(-1), ArrowDown: () => recall(1) }[key];
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
  line.focus();
}

export function startTerminal() {
  const actions = { interrupt, "end-input": endInput, earlier: () => recall(-1), later: () => recall(1) };
  for (const [id, action] of Object.entries(actions)) {
    // A phone's keyboard would close if the line lost the focus.
    button(id).addEventListener("mousedown", (event) => event.preventDefault());
    button(id).addEventListener("click", () => {
      action();
      line.focus();
    });
  }
  pane.addEventListener("keydown", onKey);
  connection.addEventListener("change", () => {
    if (connection.languages && !pane.hidden && document.activeElement?.closest("#key-form")) line.focus();
  });
  addEventListener("pagehide", () => session?.stop().catch(() => {}));
  transcript.say("system", GREETING);
  prompt();
  showMode();
}
