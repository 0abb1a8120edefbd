// The pool's metrics, or a plain key's own usage, read while the dashboard is in view.

import { ApiError, call } from "./api.js";
import { drawBars, drawLines } from "./charts.js";
import { connection } from "./connection.js";
import { byId, setPairs, setStatus } from "./dom.js";
import { formatCount, formatName, formatNumber, formatTime, messageOf, verdictTone } from "./format.js";
import { growth, parseMetrics, quantile, sumsBy, total } from "./metrics.js";
import { drawUsage, usageOfAll, usageOfOne } from "./usage.js";

const POLL_MS = 2000;
/** These calls count against the key's rate, which a class may share. */
const OWN_POLL_MS = 30_000;
const TIMEOUT_MS = 10_000;
const KEPT_SECONDS = 300;
const LATENCY = "job_duration_seconds";
const NOT_ADMIN =
  "Only an admin key may see the whole server. The operator makes one with: sudo squashbox key add NAME --admin";
const NO_STORE = "The store cannot be read, so usage and stored jobs are not shown. The server's log says why.";

/** @typedef {import("./metrics.js").Reading} Reading */
/** @typedef {{time: number, values: Record<string, number>}} Point One without values is a gap. */

/**
 * Each line has the name of its value in a point.
 * @type {{id: string, lines: Record<string, import("./dom.js").Tone>, format: typeof formatTime, leastStep: number}[]}
 */
const CHARTS = [
  { id: "rate-chart", lines: { Jobs: "accent", Refusals: "info" }, format: formatNumber, leastStep: 0.5 },
  { id: "latency-chart", lines: { Median: "accent", "95th percentile": "info" }, format: formatTime, leastStep: 0.005 },
  { id: "queue-chart", lines: { Running: "accent", Waiting: "info" }, format: formatCount, leastStep: 1 },
  { id: "stored-chart", lines: { Started: "accent", Queued: "info" }, format: formatCount, leastStep: 1 },
  { id: "mount-chart", lines: { Mounted: "accent", "Just unmounted": "info" }, format: formatCount, leastStep: 1 },
];

const pane = byId("dashboard-pane", HTMLElement);
const panels = byId("panels", HTMLElement);
const notice = byId("dashboard-notice", HTMLElement);

/** @type {Point[]} */
let points = [];
/** @type {{time: number, reading: Reading} | null} */
let last = null;
/** Ends the present run of polls. */
let polling = new AbortController();

/**
 * @param {Reading} grown
 * @param {number} seconds
 */
const ratesOf = (grown, seconds) => ({
  Jobs: total(grown, "jobs_total") / seconds,
  Refusals: total(grown, "refusals_total") / seconds,
  Median: quantile(grown, LATENCY, 0.5),
  "95th percentile": quantile(grown, LATENCY, 0.95),
  "Just unmounted": total(grown, "mount_evictions_total"),
});

/** @param {Reading} reading */
function record(reading) {
  const time = performance.now() / 1000;
  const rates = last && ratesOf(growth(last.reading, reading), time - last.time);
  // No line should cross a time in which nobody looked.
  if (last && time - last.time > (3 * POLL_MS) / 1000) points.push({ time, values: {} });
  const [Running, Waiting, Mounted] = ["running_stages", "queue_depth", "mounts"].map((name) => total(reading, name));
  const stored = { Started: total(reading, "stored_running_jobs"), Queued: total(reading, "stored_queued_jobs") };
  points.push({ time, values: { Running, Waiting, Mounted, ...(reading.get("store_up") ? stored : {}), ...rates } });
  points = points.filter((point) => time - point.time <= KEPT_SECONDS);
  last = { time, reading };
}

/** @param {Reading} reading */
function drawTotals(reading) {
  const mean = total(reading, `${LATENCY}_sum`) / total(reading, `${LATENCY}_count`);
  setPairs(byId("totals", HTMLDListElement), [
    ["Jobs since the start", formatCount(total(reading, "jobs_total"))],
    ["Refusals", formatCount(total(reading, "refusals_total"))],
    ["Mean latency", Number.isFinite(mean) ? formatTime(mean) : "–"],
    ["CPU time", formatTime(total(reading, "key_cpu_seconds_total"))],
  ]);
  const verdicts = [...sumsBy(reading, "jobs_total", "verdict")].sort((a, b) => b[1] - a[1]);
  const bars = verdicts.map(([verdict, count]) => ({ name: formatName(verdict), tone: verdictTone(verdict), count }));
  drawBars(byId("verdict-chart", HTMLElement), bars, "No job has ended yet.");
}

function draw() {
  panels.hidden = !last;
  if (!last || pane.hidden) return;
  const now = last.time;
  const ages = points.map(({ time }) => now - time);
  const span = 60 * Math.max(1, Math.ceil(ages[0] / 60));
  drawTotals(last.reading);
  for (const { id, lines, format, leastStep } of CHARTS) {
    const valuesOf = (/** @type {string} */ name) => points.map(({ values }) => values[name] ?? NaN);
    const series = Object.entries(lines).map(([name, tone]) => ({ name, tone, values: valuesOf(name) }));
    drawLines(byId(id, HTMLElement), { ages, span, series, format, leastStep });
  }
}

/** @param {string} reason */
function forgetAll(reason) {
  [points, last] = [[], null];
  setStatus(notice, reason, "warn");
  drawUsage([]);
  draw();
}

/** @param {string} path */
const get = (path) => call(connection.key, path, { signal: AbortSignal.timeout(TIMEOUT_MS) });

/** @typedef {() => Promise<() => void>} Source Gets new figures, and resolves with what shows them. */

/** @type {Source} */
async function readPool() {
  const reading = parseMetrics(await (await get("metrics")).text());
  return () => {
    record(reading);
    setStatus(notice, reading.get("store_up") ? "" : NO_STORE, "warn");
    drawUsage(usageOfAll(reading));
    draw();
  };
}

/** @type {Source} */
async function readOwnUsage() {
  const usage = await usageOfOne(await get("api/v1/usage"));
  return () => {
    last = null;
    setStatus(notice, NOT_ADMIN, "info");
    drawUsage([usage]);
    draw();
  };
}

/**
 * @param {Source} read
 * @param {AbortSignal} ended
 */
async function poll(read, ended) {
  if (ended.aborted) return;
  try {
    const show = await read();
    if (ended.aborted) return;
    show();
  } catch (error) {
    if (ended.aborted) return;
    const status = error instanceof ApiError ? error.status : 0;
    if (status === 401) return forgetAll("The server no longer accepts this key.");
    if (status === 403 && read === readPool) return poll(readOwnUsage, ended);
    setStatus(notice, `No new figures, still trying: ${messageOf(error)}`, "warn");
  }
  setTimeout(() => poll(read, ended), read === readPool ? POLL_MS : OWN_POLL_MS);
}

/** Call it when the view has changed. */
export function refreshDashboard() {
  polling.abort();
  polling = new AbortController();
  if (!connection.languages) forgetAll("Connect with a key to see its usage. An admin key shows the whole server.");
  else if (!pane.hidden && !document.hidden) void poll(readPool, polling.signal);
}

export function startDashboard() {
  connection.addEventListener("change", refreshDashboard);
  document.addEventListener("visibilitychange", refreshDashboard);
  // A change that drawing makes in the height, or by a scroll bar, must wait for the next frame.
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(pane);
}
