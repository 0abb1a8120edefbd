// How a program ended, in plain sentences: what happened, what the limit was, and what to try.

import { formatMemory, formatName, formatNumber, verdictTone } from "./format.js";

/**
 * A stage of /api/v1/execute, or the last stage of a session.
 * @typedef {object} Ending
 * @property {string} verdict
 * @property {number | null} [code]
 * @property {string | null} [signal]
 * @property {string} [limit_met]
 */

/**
 * What the stage ran under. A figure that is not known is left out of the sentences.
 * @typedef {object} Limits
 * @property {number} [cpuMs]
 * @property {number} [wallMs]
 * @property {number} [memoryKib]
 * @property {string} [moreTime] A sentence on how to get more time, if the user can.
 */

/**
 * @typedef {object} Outcome
 * @property {string} title A word or two, for a badge.
 * @property {import("./dom.js").Tone} tone
 * @property {string} text Empty if all went well.
 */

/** @type {Record<string, string>} */
const SIGNALS = {
  SIGSEGV: "it used memory that is not its own. Look for a null pointer, an index outside an array, " +
    "or recursion that never ends",
  SIGBUS: "it used an address that does not exist. Look for a bad pointer, or recursion that never ends",
  SIGFPE: "it did arithmetic that has no answer. Look for a division or a remainder by zero",
  SIGABRT: "it gave up by itself. Look for a failed assertion, an exception that nothing catches, or a bad free",
  SIGILL: "it reached code that cannot be run. Look for a null pointer, or a function that lacks its return",
  SIGTRAP: "it reached code that cannot be run. Look for a null pointer, or a function that lacks its return",
  SIGPIPE: "it wrote to a pipe that nothing reads. Check that the other end is still open",
  SIGXFSZ: "it wrote a file that is larger than the sandbox allows. Write less",
  SIGSYS: "it made a system call that the sandbox forbids. Do without that call",
};

/** @type {Record<string, string>} */
const SHORTAGES = {
  tasks: "It reached the limit on threads and processes, so it could not start more. Use fewer at a time.",
  disk: "It filled the sandbox's disk, so it could not write more. Write less, or delete files as you go.",
  files: "It reached the limit on files, so it could not make or open more. Close those that it has finished with.",
};

/** @param {number} ms */
export const formatSeconds = (ms) => `${formatNumber(ms / 1000)} ${ms === 1000 ? "second" : "seconds"}`;

/**
 * @param {number | undefined} value
 * @param {(value: number) => string} format
 */
const limitOf = (value, format) => (value ? `its limit of ${format(value)}` : "its limit");

/** @type {Record<string, (limits: Limits) => string>} Each follows "The program" or "The compiler". */
const EXCESSES = {
  time_limit: ({ cpuMs }) => `was stopped at ${limitOf(cpuMs, formatSeconds)} of computing.`,
  wall_time_limit: ({ wallMs }) => `was stopped at ${limitOf(wallMs, formatSeconds)} on the clock.`,
  memory_limit: ({ memoryKib }) => `needed more memory than ${limitOf(memoryKib, formatMemory)}.`,
  output_limit: () => "was stopped, as it printed more than the server allows.",
};

/** @type {Record<string, string>} */
const ADVICE = {
  time_limit: "Look for a loop that never ends, or for a faster method.",
  wall_time_limit: "Time spent sleeping or waiting counts too, so look for a long pause or a wait that never ends.",
  memory_limit: "Look for a list that grows without end, a very large array, or recursion that never ends.",
  output_limit: "Look for a loop that prints and never ends.",
};

/** @type {Record<string, string>} */
const TITLES = {
  signal: "Crashed", wall_time_limit: "Time limit", internal_error: "Server error", cancelled: "Stopped",
};

/** @param {string | null | undefined} signal */
function crashOf(signal) {
  const cause = SIGNALS[signal ?? ""];
  if (cause) return `The program crashed (${signal}): ${cause}.`;
  return `The program was ended by a signal (${signal ?? "unknown"}). Look for a place where it sends one to itself.`;
}

/**
 * @param {Ending} ending
 * @param {Limits} limits
 * @returns {(string | undefined)[]}
 */
function sentencesOfRun({ verdict, code, signal }, limits) {
  const more = verdict.endsWith("time_limit") ? limits.moreTime : "";
  if (verdict in EXCESSES) return [`The program ${EXCESSES[verdict](limits)}`, ADVICE[verdict], more];
  if (verdict === "signal") return [crashOf(signal)];
  if (verdict !== "runtime_error") return [];
  return [`The program failed${code ? `, with exit code ${code}` : ""}.`, "If it printed an error, start from that."];
}

/**
 * @param {Ending} ending
 * @param {Limits} limits
 */
function sentencesOfBuild({ verdict, signal }, limits) {
  const simplify = "Try a smaller program, or look for a huge array with initial values.";
  if (verdict in EXCESSES) return [`The compiler ${EXCESSES[verdict](limits)}`, simplify];
  if (verdict === "signal") return [`The compiler crashed (${signal}).`, simplify];
  if (verdict === "ok") return [];
  return ["The program did not compile.", "Fix the first error first, as the others often follow from it."];
}

/** @type {Record<string, string>} */
const EITHER_STAGE = {
  internal_error: "The server failed, which is not your program's fault. Try again.",
  cancelled: "The program was stopped before it ended.",
};

/**
 * @param {Ending} ending
 * @param {Limits} limits
 * @param {"run" | "compile"} stage
 * @returns {Outcome}
 */
export function outcomeOf(ending, limits = {}, stage = "run") {
  const { verdict, limit_met: shortage = "" } = ending;
  const sentencesOf = stage === "run" ? sentencesOfRun : sentencesOfBuild;
  const sentences = verdict in EITHER_STAGE ? [EITHER_STAGE[verdict]] : sentencesOf(ending, limits);
  const subject = sentences.length ? "It" : "The program";
  const text = [...sentences, SHORTAGES[shortage]?.replace("It", subject)].filter(Boolean).join(" ");
  const shown = stage === "compile" && verdict !== "ok" && !(verdict in EITHER_STAGE) ? "compile_error" : verdict;
  return { title: titleOf(shown), tone: verdictTone(shown), text };
}

/** @param {string} verdict */
export const titleOf = (verdict) => TITLES[verdict] ?? formatName(verdict);
