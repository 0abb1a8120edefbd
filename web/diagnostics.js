// Finding the places in the user's files that a compiler's messages, or a traceback, point at.

/**
 * @typedef {object} Diagnostic
 * @property {string} file
 * @property {number} line
 * @property {number} column 0 if it is not given.
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {string} quote The line of the output that a reader should start from.
 */

const MAX_DIAGNOSTICS = 100;
const MAX_MESSAGE = 300;
/** What follows a name: `:3:7`, `(3,7)`, `", line 3`, `: line 3`, ` line 3` or ` on line 3`. */
const PLACE = String.raw`(?::|\(|"?[,:]? (?:on )?line )(\d+)(?:[:,] ?(\d+))?\)?[:.,]?`;
const TRACEBACK = "Traceback (most recent call last):";
const ERROR = /error|exception|fatal/i;
/** These say where something else is to be found. */
const ASIDE = /^(?:note|hint|help|recursively required|in .*expansion of)\b/i;

/** @param {string} text */
const escapePattern = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** @param {string} text */
// eslint-disable-next-line no-control-regex
export const withoutColours = (text) => text.replace(/\x1b\[[\d;]*[mK]/g, "");

/**
 * Python names the error last, Rust, Go and stack traces first, and C++ after the template that led to it.
 * @param {string[]} lines
 * @param {number} index Of the line with the place.
 * @param {string} rest What follows the place.
 */
function messageAt(lines, index, rest) {
  const [line, earlier, later] = [lines[index], lines.slice(0, index).reverse(), lines.slice(index + 1)];
  if (/^\s*File "/.test(line)) return later.find((text) => /^[\w.]*(?:Error|Exception)\b|^[\w.]+(?::|$)/.test(text));
  if (/^\s*(?:-->|at |from )/.test(line)) return earlier.find((text) => /^\S/.test(text));
  if (line.startsWith("\t/")) return earlier.find((text) => /^(?:panic|fatal error):/.test(text));
  if (rest.startsWith("required from")) return later.find((text) => text.includes("error:"))?.replace(/^\S+:\d+: /, "");
  if (/ (?:at|in) \S+ (?:on )?line \d/.test(line)) return line;
  return rest || later.find((text) => ERROR.test(text) && /^\S/.test(text)) || later[0];
}

/**
 * Of a traceback only the innermost place is the error's.
 * @param {string[]} lines
 * @param {number[]} indexes Of the lines that have a place.
 * @param {number} at In `indexes`.
 */
function isOuterFrame(lines, indexes, at) {
  const isUnbroken = (/** @type {number} */ from, /** @type {number} */ to) =>
    lines.slice(from + 1, to).every((text) => /^\s/.test(text));
  const line = lines[indexes[at]];
  if (/^\s*File "/.test(line)) return at + 1 < indexes.length && isUnbroken(indexes[at], indexes[at + 1]);
  if (line.startsWith("\t/")) return at > 0;
  return /^\s+(?:at|from) /.test(line) && at > 0 && isUnbroken(indexes[at - 1], indexes[at]);
}

/**
 * @param {string} output
 * @param {string[]} names Of the project's files.
 * @returns {Diagnostic[]} In the order of the output.
 */
export function diagnosticsOf(output, names) {
  const place = new RegExp(`(?:^|[\\s"'(]|/box/|\\./)(${names.map(escapePattern).join("|")})${PLACE}(.*)`);
  // Of several tracebacks, the last is the one that ended the program.
  const lines = withoutColours(output.slice(Math.max(output.lastIndexOf(TRACEBACK), 0))).split("\n");
  const indexes = lines.flatMap((line, index) => (place.test(line) && !/^In file incl/.test(line) ? [index] : []));
  const innermost = indexes.filter((_, at) => !isOuterFrame(lines, indexes, at)).slice(0, MAX_DIAGNOSTICS);
  return innermost.flatMap((index) => {
    const [, file, line, column, rest] = place.exec(lines[index]) ?? [];
    const told = messageAt(lines, index, rest.trim())?.trim() ?? "";
    if (ASIDE.test(told) || /^\s+from \S+[:,]$/.test(lines[index])) return [];
    const severity = /^\w*warning\b/i.test(told) ? "warning" : "error";
    const message = told.replace(/^(?:fatal )?(?:error|warning): /i, "").slice(0, MAX_MESSAGE);
    return [{ file, line: Number(line), column: Number(column ?? 0), severity, message, quote: lines[index] }];
  });
}
