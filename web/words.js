// Splitting a line into words, with a shell's quotes and none of its other powers.

const PART = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/suy;
/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", t: "\t", '"': '"', "\\": "\\" };

/**
 * In double quotes, \n and \t are a newline and a tab.
 * @param {string} line
 * @param {(text: string) => void} [checkUnquoted] Gets each run of characters outside quotes, and may throw.
 */
export function splitWords(line, checkUnquoted) {
  /** @type {string[]} */
  const words = [];
  let isInWord = false;
  for (PART.lastIndex = 0; PART.lastIndex < line.length; ) {
    const rest = line.slice(PART.lastIndex);
    const part = PART.exec(line);
    if (rest === "\\") throw new Error("Nothing follows the last backslash.");
    if (!part) throw new Error(`A ${rest[0]} quote is not closed.`);
    const [, space, single, double, escaped, unquoted] = part;
    if (unquoted) checkUnquoted?.(unquoted);
    if (!space) {
      const text = single ?? double?.replace(/\\(.)/gsu, (all, sign) => ESCAPES[sign] ?? all) ?? escaped ?? unquoted;
      words.push(isInWord ? words.pop() + text : text);
    }
    isInWord = !space;
  }
  return words;
}
