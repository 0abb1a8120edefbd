// A judged result: its score, its groups with their tests, and the test that failed first.

import { byId, html } from "./dom.js";
import { verdictTone } from "./format.js";
import { outcomeOf, titleOf } from "./outcome.js";

/** @typedef {import("./result.js").Stage & {name: string | null, group?: string | null, secret?: true,
 *   checker_message: string | null, team_message?: string, returned?: unknown}} Test */
/** @typedef {{name: string, verdict: string, score: number | null, max_score: number | null}} Group */
/** @typedef {import("./result.js").Result & {tests: Test[], groups: Group[], passed: number,
 *   score: number | null, max_score: number | null, package_verdict: string}} Judged */

const MAX_QUOTED = 2000;
const board = byId("scoreboard", HTMLElement);

/** @type {Record<string, string>} */
const MISTAKES = {
  wrong_answer: "The answer was wrong.",
  partial: "The answer earned only a part of the points.",
  checker_error: "The problem's checker failed, which is not your program's fault.",
};

/**
 * It rounds down, so that a score which is nearly full never reads as full.
 * @param {number} points
 */
const formatPoints = (points) => String(Math.abs(points) < 0.1 ? points : Math.floor(points * 100 + 1e-6) / 100);

/** @param {{score: number | null, max_score: number | null}} scored */
const scoreOf = ({ score, max_score: most }) =>
  formatPoints(score ?? 0) + (most === null ? "" : ` / ${formatPoints(most)}`);

/** @param {Test} test */
const hasFailed = ({ verdict }) => verdict !== "ok" && verdict !== "skipped";

/**
 * @param {Judged} result
 * @param {import("./problems.js").Problem} problem
 * @returns {import("./outcome.js").Outcome}
 */
export function judgedOutcome({ tests, passed, verdict, package_verdict: byPackage }, { limits }) {
  const index = tests.findIndex(hasFailed);
  const sentences = [`${passed} of ${tests.length} ${tests.length === 1 ? "test" : "tests"} passed.`];
  if (index >= 0) {
    const test = tests[index];
    const known = { cpuMs: limits.time_ms, wallMs: 2 * limits.time_ms + 1000, memoryKib: limits.memory_kb };
    const cause = MISTAKES[test.verdict] ?? outcomeOf(test, known).text;
    sentences.push(`The first to fail was test ${index + 1}${test.secret ? ", which is secret" : ""}.`, cause);
  }
  const shown = byPackage ?? verdict;
  return { title: shown === "ok" ? "Accepted" : titleOf(shown), tone: toneOf(shown), text: sentences.join(" ") };
}

/** @param {string} verdict */
const toneOf = (verdict) => (verdict === "skipped" ? "plain" : verdict === "partial" ? "warn" : verdictTone(verdict));

/**
 * @param {Test} test
 * @param {number} index
 */
function drawTest({ name, verdict }, index) {
  const title = `Test ${index + 1}${name ? ` (${name})` : ""}: ${titleOf(verdict)}`;
  const sign = verdict === "ok" ? "✓" : verdict === "skipped" ? "–" : "✗";
  return html("span", { role: "img", title, "aria-label": title, "data-tone": toneOf(verdict) }, sign);
}

/**
 * @param {Group} group
 * @param {HTMLElement[]} marks Of its tests.
 */
const drawGroup = (group, marks) =>
  html("tr", { "data-tone": toneOf(group.verdict) },
    html("th", { scope: "row" }, group.name), html("td", { class: "marks" }, ...marks),
    html("td", { class: "verdict" }, titleOf(group.verdict)), html("td", { class: "points" }, scoreOf(group)));

/**
 * @param {Test} test
 * @param {import("./problems.js").Sample | undefined} sample
 */
function drawFailure(test, sample) {
  const json = (/** @type {unknown} */ value) => (value === undefined ? undefined : JSON.stringify(value));
  const parts = {
    Input: sample?.stdin_encoding ? undefined : json(sample?.call) ?? sample?.stdin,
    Expected: sample?.expected_stdout_encoding ? undefined : json(sample?.expected_return) ?? sample?.expected_stdout,
    "Your answer": sample || test.stdout || test.returned ? json(test.returned) ?? test.stdout : undefined,
    Errors: test.stderr || undefined,
    "From the checker": test.team_message || test.checker_message || undefined,
  };
  const cut = (/** @type {string} */ text) => (text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
  const items = Object.entries(parts).flatMap(([name, text]) =>
    text === undefined ? [] : [html("div", {}, html("dt", {}, name), html("dd", {}, cut(text)))]);
  return html("dl", { id: "failure" }, ...items);
}

/**
 * A sample is told by its name, so one that shares its name with another test is not used.
 * @param {Test} test
 * @param {Test[]} tests
 * @param {import("./problems.js").Sample[]} samples
 */
const sampleOf = (test, tests, samples) =>
  tests.some((other) => other !== test && other.name === test.name)
    ? undefined
    : samples.find(({ name }) => name === test.name);

/**
 * @param {Judged} result
 * @param {import("./problems.js").Sample[]} samples
 */
export function showScoreboard(result, samples) {
  const { tests, groups, score, max_score: most } = result;
  const marks = tests.map(drawTest);
  const marksOf = (/** @type {string | null} */ name) => marks.filter((_, at) => (tests[at].group ?? null) === name);
  const failed = tests.find(hasFailed);
  const meter = most ? html("progress", { value: score ?? 0, max: most, "aria-label": "Score" }) : "";
  board.replaceChildren(
    html("p", { id: "score" }, html("strong", {}, scoreOf(result)), html("span", {}, "points"), meter),
    html("p", { class: "marks" }, ...marksOf(null)),
    html("table", { "aria-label": "Groups" }, ...groups.map((group) => drawGroup(group, marksOf(group.name)))),
    failed && !failed.secret ? drawFailure(failed, sampleOf(failed, tests, samples)) : "",
  );
}

export const clearScoreboard = () => board.replaceChildren();
