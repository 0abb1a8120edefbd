// Running the project once, with its output streamed.

import { call, eventsOf } from "./api.js";
import { connection, requireConnection } from "./connection.js";
import { byId, setPairs, setStatus } from "./dom.js";
import { formatMemory, formatName, formatTime, messageOf, verdictTone } from "./format.js";
import { Output } from "./output.js";
import { chosenLanguage } from "./picker.js";
import { splitWords } from "./words.js";
import { bindField, workspace } from "./workspace.js";

/**
 * @typedef {object} Stage
 * @property {string} verdict
 * @property {string} stdout
 * @property {string} stderr
 * @property {number | null} code
 * @property {string | null} signal
 * @property {number} time
 * @property {number} wall_time
 * @property {number} memory
 * @property {boolean} output_limit_exceeded
 * @property {string} [limit_met]
 * @property {boolean} [cached]
 */

/** @typedef {{verdict: string, message?: string, compile?: Stage, run: Stage}} Result */

const pane = byId("run-pane", HTMLElement);
const runButton = byId("run", HTMLButtonElement);
const stopButton = byId("stop", HTMLButtonElement);
const verdict = byId("verdict", HTMLElement);
const figures = byId("figures", HTMLDListElement);
const screen = new Output(byId("output", HTMLElement));

const say = (/** @type {string} */ text) => screen.write("stdout", `${text}\n`);

/** @type {AbortController | null} */
let running = null;

/** @param {string} seconds */
function timeoutOf(seconds) {
  if (!seconds.trim()) return null;
  const most = (chosenLanguage()?.limits.run_timeout.max ?? Infinity) / 1000;
  const value = Number(seconds.replace(",", "."));
  if (!(value > 0 && value <= most)) throw new Error(`CPU seconds must be a number above 0, and at most ${most}.`);
  return Math.max(1, Math.round(value * 1000));
}

function requestBody() {
  requireConnection();
  if (!chosenLanguage()) throw new Error("This key has no language. The operator adds one with `squashbox install`.");
  const { language, version, project } = workspace;
  const { files, stdin, args, seconds } = project;
  // Python would hold its output back until it ends.
  const env = files[0].name.endsWith(".py") ? { PYTHONUNBUFFERED: "1" } : null;
  return { language, version, files, stdin, args: splitWords(args), run_timeout: timeoutOf(seconds), env };
}

/** @param {Result} result */
function figuresOf({ compile, run }) {
  const built = compile ? [["Compile", compile.cached ? "reused" : formatTime(compile.wall_time)]] : [];
  if (run.verdict === "skipped") return built;
  return [
    run.signal ? ["Signal", run.signal] : ["Exit code", String(run.code ?? "none")],
    ["CPU time", formatTime(run.time)],
    ["Wall time", formatTime(run.wall_time)],
    ["Memory", formatMemory(run.memory)],
    ...built,
  ];
}

/** @param {Result} result */
function showResult(result) {
  const { compile, run, message } = result;
  if (compile?.output_limit_exceeded || run.output_limit_exceeded)
    say("The server's limit on output cut off the rest.");
  if (compile?.verdict.endsWith("_limit"))
    say(`The compiler passed its ${compile.verdict.replaceAll("_", " ")}.`);
  for (const stage of [compile, run])
    if (stage?.limit_met) say(`The server's limit on ${stage.limit_met} was reached.`);
  if (message) say(message);
  if (!run.stdout && !run.stderr && !compile?.stderr) say("The program wrote nothing.");
  setStatus(verdict, formatName(result.verdict), verdictTone(result.verdict));
  setPairs(figures, figuresOf(result));
}

/** @param {AbortSignal} signal */
async function stream(signal) {
  const options = { body: requestBody(), headers: { Accept: "text/event-stream" }, signal };
  for await (const { name, data } of eventsOf(await call(connection.key, "api/v1/execute", options))) {
    signal.throwIfAborted();
    if (name === "stage") setStatus(verdict, data.stage === "compile" ? "Compiling" : "Running", "info");
    if (name === "stdout" || name === "stderr") screen.write(name, data.text);
    if (name === "error") throw new Error(data.message ?? data.error);
    if (name === "result") return showResult(data);
  }
  throw new Error("The connection broke before the result arrived.");
}

/** @param {AbortController | null} controller */
function setRunning(controller) {
  running = controller;
  const [gained, lost] = running ? [stopButton, runButton] : [runButton, stopButton];
  gained.disabled = false;
  if (document.activeElement === lost) gained.focus();
  lost.disabled = true;
}

async function runProject() {
  if (running) return;
  const controller = new AbortController();
  setRunning(controller);
  screen.clear();
  setPairs(figures, []);
  setStatus(verdict, "Waiting", "info");
  // On a narrow screen it is below the editor.
  pane.scrollIntoView({ block: "nearest" });
  try {
    await stream(controller.signal);
  } catch (error) {
    const isStopped = controller.signal.aborted;
    say(isStopped ? "You stopped the program." : messageOf(error));
    setStatus(verdict, isStopped ? "Stopped" : "Failed", isStopped ? "plain" : "bad");
  }
  setRunning(null);
}

function showLimit() {
  const limit = chosenLanguage()?.limits.run_timeout;
  byId("seconds", HTMLInputElement).placeholder = limit ? `${limit.default / 1000}, up to ${limit.max / 1000}` : "";
}

export function startPlayground() {
  for (const name of /** @type {const} */ (["args", "seconds", "stdin"])) {
    const field = name === "stdin" ? byId(name, HTMLTextAreaElement) : byId(name, HTMLInputElement);
    bindField(field, () => workspace.project[name], (text) => workspace.update({ [name]: text }));
  }
  workspace.addEventListener("change", showLimit);
  runButton.addEventListener("click", runProject);
  stopButton.addEventListener("click", () => running?.abort());
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || pane.hidden) return;
    event.preventDefault();
    void runProject();
  });
}
