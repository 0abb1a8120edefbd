// The project as the body of a request to /api/v1/execute.

import { requireConnection } from "./connection.js";
import { chosenLanguage } from "./picker.js";
import { chosenProgram } from "./program.js";
import { splitWords } from "./words.js";
import { workspace } from "./workspace.js";

/** @typedef {import("./workspace.js").SourceFile} SourceFile */
/** @typedef {{language: string, version: string, files: SourceFile[]}} Program */

/** The server allows this much more time on the clock than of computing. */
const WALL_EXTRA_MS = 1000;

/**
 * @param {string} typed
 * @param {string} what
 * @param {number} scale The API's units in one of the field's.
 * @param {number} most In the API's units.
 */
function limitFrom(typed, what, scale, most) {
  if (!typed.trim()) return null;
  const value = Number(typed.replace(",", ".")) * scale;
  if (!(value > 0 && value <= most)) throw new Error(`${what} must be a number above 0, and at most ${most / scale}.`);
  return Math.max(1, Math.round(value));
}

function requireLanguage() {
  requireConnection();
  const language = chosenLanguage();
  if (!language) throw new Error("This key has no language. The operator adds one with “squashbox install”.");
  return language;
}

/** A person's program may pause, so it gets all the time that the server allows, unless they ask for less. */
export function runLimits({ limits } = requireLanguage()) {
  const { seconds, mebibytes } = workspace.project;
  const { run_timeout: time, run_memory_limit: memory } = limits;
  const cpuMs = limitFrom(seconds, "The time limit", 1000, time.max) ?? time.max;
  const memoryKib = limitFrom(mebibytes, "The memory limit", 1024, memory.max) ?? memory.default;
  return { cpuMs, wallMs: cpuMs + WALL_EXTRA_MS, memoryKib };
}

/**
 * How to get more of what a run had too little of, or "".
 * @param {string} verdict
 * @param {ReturnType<typeof runLimits>} used
 */
export function wayToMore(verdict, used) {
  const { run_timeout: time, run_memory_limit: memory } = requireLanguage().limits;
  const mayRise = verdict === "memory_limit"
    ? used.memoryKib < memory.max
    : verdict.endsWith("time_limit") && used.cpuMs < time.max;
  if (mayRise) return "You can raise the limit under Options.";
  return verdict === "wall_time_limit" ? "A program may wait for longer in the Terminal." : "";
}

export function compileLimits() {
  const { compile_timeout: time, compile_memory_limit: memory } = requireLanguage().limits;
  return { cpuMs: time?.default, wallMs: time && time.default + WALL_EXTRA_MS, memoryKib: memory?.default };
}

/** @returns {Program} */
export function programRequest() {
  const { language, version } = requireLanguage();
  return { language, version, files: chosenProgram().files };
}

export function runRequest() {
  const { stdin, args, mebibytes } = workspace.project;
  const { cpuMs, memoryKib } = runLimits();
  return {
    ...programRequest(),
    stdin,
    ...(args.trim() && { args: splitWords(args) }),
    run_timeout: cpuMs,
    ...(mebibytes.trim() && { run_memory_limit: memoryKib }),
  };
}
