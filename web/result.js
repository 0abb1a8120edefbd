// What the playground shows of a job: the outcome in words, the output, the errors' places, and the figures.

import { adviceOn } from "./advice.js";
import { diagnosticsOf, withoutColours } from "./diagnostics.js";
import { byId, setPairs, setStatus } from "./dom.js";
import { markErrors, revealError } from "./editor.js";
import { formatCount, formatMemory, formatTime } from "./format.js";
import { outcomeOf } from "./outcome.js";
import { Output } from "./output.js";
import { showPlots } from "./plots.js";
import { clearScoreboard, judgedOutcome, showScoreboard } from "./scoreboard.js";
import { workspace } from "./workspace.js";

/**
 * @typedef {import("./outcome.js").Ending & {stdout: string, stderr: string, time: number, wall_time: number,
 *   memory: number, cached?: boolean}} Stage
 * @typedef {{verdict: string, message?: string, compile?: Stage, run: Stage,
 *   files?: import("./plots.js").Fetched[]}} Result
 * @typedef {import("./outcome.js").Limits} Limits
 * @typedef {import("./workspace.js").SourceFile} SourceFile
 */

/** A compiler's first messages are those that matter, so they must not scroll out of what is kept. */
const COMPILER_HEAD = /^(?:[^\n]*\n?){0,1000}/;
const MAX_TRACEBACK = 65536;

const pane = byId("result", HTMLElement);
const place = byId("error-place", HTMLButtonElement);
const adviceButton = byId("advice", HTMLButtonElement);
const warnings = byId("warnings", HTMLDetailsElement);
const figures = byId("figures", HTMLDListElement);
const output = new Output(byId("output", HTMLElement));

/** @param {Partial<import("./outcome.js").Outcome>} outcome */
export function showOutcome({ title = "", tone = "info", text = "" }) {
  setStatus(byId("verdict", HTMLElement), title, tone);
  setStatus(byId("outcome-text", HTMLElement), text, tone);
  pane.dataset.tone = tone;
  pane.classList.toggle("blank", !title);
}

export function clearResult() {
  showOutcome({});
  output.clear();
  showPlots([], []);
  clearScoreboard();
  setPairs(figures, []);
  place.hidden = adviceButton.hidden = warnings.hidden = true;
  warnings.open = false;
  markErrors(workspace.project.files, []);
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

/** @param {Stage | undefined} compile */
const messagesOf = (compile) => COMPILER_HEAD.exec(compile ? compile.stdout + compile.stderr : "")?.[0] ?? "";

/** @param {(string | undefined)[]} sentences */
const paragraph = (...sentences) => sentences.filter(Boolean).join(" ");

/** @param {import("./advice.js").Advice["action"]} action */
function showAction(action) {
  adviceButton.hidden = !action;
  adviceButton.textContent = action?.label ?? "";
  adviceButton.onclick = action?.act ?? null;
}

/** One job's result, as its events arrive. */
export class ResultView {
  #files;
  #errors = "";
  #hasOutput = false;
  #isInCutLine = false;

  /** @param {SourceFile[]} files */
  constructor(files) {
    this.#files = files;
  }

  /**
   * @param {"stdout" | "stderr"} stream
   * @param {string} text
   */
  write(stream, text) {
    // The end of a number would pass for a whole one.
    output.write(stream, this.#isInCutLine ? `…${text}` : text);
    this.#isInCutLine = false;
    this.#hasOutput = true;
    if (stream === "stderr") this.#errors = (this.#errors + text).slice(-MAX_TRACEBACK);
  }

  /** @param {{stream: "stdout" | "stderr", bytes: number}} gap */
  skip({ stream, bytes }) {
    output.note(`${formatCount(bytes)} bytes of ${stream === "stdout" ? "output" : "errors"} are left out here.`);
    this.#isInCutLine = true;
  }

  /**
   * @param {Result} result
   * @param {Limits} limits
   * @param {string[]} notes
   */
  showRun(result, limits, ...notes) {
    const { run, files = [], message } = result;
    const { text, ...badge } = outcomeOf(result.verdict === "internal_error" ? result : run, limits);
    const hasPlots = showPlots(files, this.#files) > 0;
    const errors = ["runtime_error", "signal"].includes(run.verdict) ? this.#errors : "";
    const advice = adviceOn(errors);
    const success = `The program ran to its end${this.#hasOutput || hasPlots ? "" : ", and printed nothing"}.`;
    showOutcome({ ...badge, text: paragraph(advice?.text ?? (text || success), message, ...notes) });
    showAction(advice?.action);
    setPairs(figures, figuresOf(result));
    this.#mark(this.#showWarnings(result), errors);
  }

  /**
   * @param {import("./scoreboard.js").Judged} result
   * @param {import("./problems.js").Problem} problem
   * @param {import("./problems.js").Sample[]} samples
   * @param {string} note
   */
  showJudged(result, problem, samples, note) {
    const { text, ...badge } = judgedOutcome(result, problem);
    showOutcome({ ...badge, text: paragraph(text, result.message, note) });
    showScoreboard(result, samples);
    this.#mark(this.#showWarnings(result), result.run.verdict === "runtime_error" ? result.run.stderr : "");
  }

  /**
   * @param {Result} result
   * @param {Stage} compile
   * @param {Limits} limits
   */
  async showCompileError(result, compile, limits) {
    const { text, ...badge } = outcomeOf(compile, limits, "compile");
    showOutcome({ ...badge, text: paragraph(adviceOn(messagesOf(compile))?.text ?? text, result.message) });
    setPairs(figures, figuresOf(result));
    output.showAsListing();
    output.write("stdout", messagesOf(compile));
    const first = this.#mark("", messagesOf(compile));
    await output.drawn();
    if (first) output.reveal(first.quote);
  }

  /** @param {Result} result */
  #showWarnings({ compile }) {
    const text = withoutColours(messagesOf(compile));
    warnings.hidden = !text.trim();
    byId("warnings-text", HTMLElement).textContent = text;
    return text;
  }

  /**
   * Marks the places in the editor, and returns the first error.
   * @param {string} warned What a compiler wrote that succeeded.
   * @param {string} failed What the stage wrote that failed.
   */
  #mark(warned, failed) {
    const names = this.#files.map(({ name }) => name);
    const found = diagnosticsOf(failed, names);
    const mild = diagnosticsOf(warned, names).map((each) => ({ ...each, severity: /** @type {const} */ ("warning") }));
    markErrors(this.#files, [...mild, ...found]);
    const first = found.find(({ severity }) => severity === "error");
    if (!first) return null;
    place.hidden = false;
    byId("error-where", HTMLElement).textContent = `${first.file}, line ${first.line}`;
    byId("error-what", HTMLElement).textContent = first.message;
    place.onclick = () => revealError(first, true);
    // Someone who has typed on in the meantime must not have their file changed under them.
    const { name, content } = workspace.openFile;
    if (this.#files.some((file) => file.name === name && file.content === content)) revealError(first, false);
    return first;
  }
}
