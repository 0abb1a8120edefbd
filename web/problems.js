// The stored problems that this key may submit to, and which of them is chosen.

import { callJson } from "./api.js";
import { connection } from "./connection.js";
import { byId } from "./dom.js";
import { formatMemory, formatTime, messageOf } from "./format.js";
import { load, save } from "./storage.js";
import { workspace } from "./workspace.js";

/**
 * @typedef {object} Problem
 * @property {string} name
 * @property {string} owner
 * @property {string} [title]
 * @property {number} tests
 * @property {{time_ms: number, memory_kb: number}} limits
 * @property {string} [error]
 */

/** @typedef {{name: string | null, stdin?: string, stdin_encoding?: string, expected_stdout?: string,
 *   expected_stdout_encoding?: string, call?: unknown[], expected_return?: unknown, truncated?: true}} Sample */

const row = byId("problem-row", HTMLElement);
const select = byId("problem", HTMLSelectElement);
const facts = byId("problem-facts", HTMLElement);
/** @type {Problem[]} */
let problems = [];
let listings = 0;

/**
 * A name alone could mean another key's problem.
 * @param {Problem} problem
 */
export const idOf = ({ owner, name }) => `${owner}:${name}`;

export const chosenProblem = () => problems.find((problem) => idOf(problem) === select.value);

/**
 * @param {Problem} problem
 * @returns {Promise<Sample[]>}
 */
export const samplesOf = async (problem) =>
  (await callJson(connection.key, `api/v1/problems/${idOf(problem)}`)).samples;

/** @param {Problem} problem */
function optionOf(problem) {
  const titleOf = (/** @type {Problem} */ { title, name }) => title || name;
  const isAmbiguous = problems.some((other) => other !== problem && titleOf(other) === titleOf(problem));
  return new Option(isAmbiguous ? `${titleOf(problem)} (${idOf(problem)})` : titleOf(problem), idOf(problem));
}

function showFacts() {
  const problem = chosenProblem();
  if (!problem) return;
  const { tests, limits } = problem;
  const count = tests === 1 ? "1 test" : `${tests} tests`;
  facts.textContent = [count, formatTime(limits.time_ms / 1000), formatMemory(limits.memory_kb)].join(" · ");
}

async function list() {
  const listing = ++listings;
  // Running works without the list, and says itself what is wrong with the connection.
  const reply = connection.languages && (await callJson(connection.key, "api/v1/problems").catch(() => null));
  /** @type {Problem[]} */
  const usable = reply?.problems.filter((/** @type {Problem} */ { error }) => !error) ?? problems;
  if (listing !== listings || JSON.stringify(usable) === JSON.stringify(problems)) return;
  problems = usable;
  select.replaceChildren(...problems.map(optionOf));
  select.selectedIndex = Math.max(0, problems.map(idOf).indexOf(load("sessionStorage", "problem")));
  row.hidden = !problems.length;
  showFacts();
}

async function useSample() {
  const problem = chosenProblem();
  if (!problem) return;
  try {
    const texts = (await samplesOf(problem)).filter((each) => each.stdin && !each.stdin_encoding && !each.truncated);
    if (!texts.length) throw new Error("This problem has no sample input.");
    const field = byId("stdin", HTMLTextAreaElement);
    const next = texts[(texts.findIndex(({ stdin }) => stdin === workspace.project.stdin) + 1) % texts.length];
    field.select();
    // As it is typed, Ctrl+Z brings back the earlier input.
    document.execCommand("insertText", false, next.stdin);
  } catch (error) {
    showFacts();
    facts.append(` · ${messageOf(error)}`);
  }
}

export function startProblems() {
  connection.addEventListener("change", () => {
    problems = [];
    row.hidden = true;
    void list();
  });
  // A teacher may have stored one in the meantime.
  addEventListener("focus", list);
  select.addEventListener("change", () => {
    save("sessionStorage", "problem", select.value);
    showFacts();
  });
  byId("problem-sample", HTMLButtonElement).addEventListener("click", useSample);
}
