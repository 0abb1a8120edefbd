// xterm.js does some escape sequences as often as it is told, so a count of billions would freeze the page.

const REPEATED = ["b", "I", "L", "M", "S", "T", "Z"];
const MOST_REPEATS = 1000;

/** @param {import("./xterm.js").Terminal} terminal */
export function ignoreHugeRepeats(terminal) {
  for (const final of REPEATED) terminal.parser.registerCsiHandler({ final }, ([n]) => Number(n) > MOST_REPEATS);
  return terminal;
}
