// What the terminal says when a session has ended.

import { diagnosticsOf } from "./diagnostics.js";
import { markErrors } from "./editor.js";
import { outcomeOf } from "./outcome.js";

/** Of sessions' memory limits, which are in bytes. */
const BYTES_PER_KIB = 1000;
const MISSING_MODULE = /^ModuleNotFoundError: No module named '(\w+)'$/m;
const MORE_TIME = "To start it again, press Up and then Enter.";

/**
 * @param {import("./session.js").State} state The last.
 * @param {import("./session.js").Session} session
 * @returns {import("./outcome.js").Outcome}
 */
function outcomeOfSession({ code, message = "", last_stage: last }, { limits, isStopped }) {
  if (!last && code === 0) return { title: "OK", tone: "good", text: "" };
  if (!last && isStopped) return { title: "Stopped", tone: "plain", text: "You stopped the program." };
  if (!last || last.phase === "installing" || last.verdict === "internal_error")
    return { title: "Failed", tone: "bad", text: `${message}.` };
  const stage = last.phase === "compiling" ? "compile" : "run";
  const known = {
    cpuMs: limits[`${stage}_cpu_time`],
    wallMs: limits[`${stage}_timeout`],
    memoryKib: limits[`${stage}_memory_limit`] / BYTES_PER_KIB,
    moreTime: last.verdict === "wall_time_limit" ? MORE_TIME : "",
  };
  return outcomeOf({ ...last, code }, known, stage);
}

/**
 * Also marks the errors in the editor.
 * @param {import("./session.js").State} state The last.
 * @param {import("./session.js").Session} session
 * @param {import("./workspace.js").SourceFile[]} files As they were run. None if they are no longer the editor's.
 * @param {string} messages What came through stderr.
 */
export function endingOf(state, session, files, messages) {
  const outcome = outcomeOfSession(state, session);
  const hasFailed = ["compile_error", "runtime_error", "signal"].includes(state.last_stage?.verdict ?? "");
  const found = hasFailed && files.length ? diagnosticsOf(messages, files.map(({ name }) => name)) : [];
  markErrors(files, found);
  const first = state.last_stage?.phase === "compiling" && found.find(({ severity }) => severity === "error");
  const module = hasFailed && MISSING_MODULE.exec(messages)?.[1];
  if (module) return { ...outcome, text: `Python has no ${module}. If that is a package, try: pip install ${module}` };
  if (!first) return outcome;
  // The messages may be many screens long, and only their end is in view.
  return { ...outcome, text: `${outcome.text}\nThe first is at ${first.file}, line ${first.line}: ${first.message}` };
}
