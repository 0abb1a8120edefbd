// Splitting a line into commands and words, with a shell's quotes and few of its other powers.

const PART = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/suy;
const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"|\\./gsu;
/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", t: "\t", '"': '"', "\\": "\\" };

/**
 * In double quotes, \n and \t are a newline and a tab.
 * @param {string} line
 */
export function splitWords(line) {
  /** @type {string[]} */
  const words = [];
  let isInWord = false;
  for (PART.lastIndex = 0; PART.lastIndex < line.length; ) {
    const rest = line.slice(PART.lastIndex);
    const part = PART.exec(line);
    if (rest === "\\") throw new Error("Nothing follows the last backslash.");
    if (!part) throw new Error(`A ${rest[0]} quote is not closed.`);
    const [, space, single, double, escaped, unquoted] = part;
    if (!space) {
      const text = single ?? double?.replace(/\\(.)/gsu, (all, sign) => ESCAPES[sign] ?? all) ?? escaped ?? unquoted;
      words.push(isInWord ? words.pop() + text : text);
    }
    isInWord = !space;
  }
  return words;
}

/**
 * @typedef {object} Piece
 * @property {string} operator What comes before it: nothing, `&&`, `;`, `|` or `<`.
 * @property {string[]} words
 */

/**
 * Throws at any other operator.
 * @param {string} line
 * @returns {Piece[]}
 */
export function splitPieces(line) {
  const bare = line.replace(QUOTED, (quoted) => "_".repeat(quoted.length)).replace(/(^|\s)#.*/su, "");
  const sign = /\|\||[&>$`()]/.exec(bare.replaceAll("&&", "  "))?.[0];
  const cause = sign === ">" ? "Output cannot be sent to a file here" : "This is not a full shell";
  if (sign) throw new Error(`${cause}, so ${sign} does nothing. Put it in quotes to pass it on.`);
  return [...bare.matchAll(/(&&|[;|<]|^)([^&;|<]*)/g)].map(({ 1: operator, 2: text, index = 0 }) => {
    const start = index + operator.length;
    return { operator, words: splitWords(line.slice(start, start + text.length)) };
  });
}
