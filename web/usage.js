// The dashboard's table of what each key has used.

import { byId, html } from "./dom.js";
import { formatCount, formatMemory, formatNumber, formatTime } from "./format.js";
import { sumsBy } from "./metrics.js";

const NEARLY_SPENT = 0.8;
const HOUR_S = 3600;
const day = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

/**
 * @typedef {object} Usage
 * @property {string} key
 * @property {{jobs: number, cpu_seconds: number}} today
 * @property {number} jobs
 * @property {number} cpu_seconds
 * @property {{cpu_seconds: number, cpu_seconds_left: number, renews_at: string | number} | null} quota
 * @property {{jobs: number, queued: number, running: number, bytes: number}} stored
 */

const card = byId("usage", HTMLElement);
const rows = byId("usage-rows", HTMLElement);
let shown = "";

/**
 * @param {import("./metrics.js").Reading} reading
 * @returns {Usage[]} The day's busiest key first.
 */
export function usageOfAll(reading) {
  const usageOf = (/** @type {string} */ key) => {
    const of = (/** @type {string} */ name) => reading.get(`${name}{key="${key}"}`) ?? 0;
    const quota = {
      cpu_seconds: of("quota_cpu_seconds"),
      cpu_seconds_left: of("quota_left_cpu_seconds"),
      renews_at: 1000 * of("quota_renewal_timestamp_seconds"),
    };
    const [queued, running] = [of("stored_queued_jobs"), of("stored_running_jobs")];
    return {
      key,
      today: { jobs: of("usage_today_jobs"), cpu_seconds: of("usage_today_cpu_seconds") },
      jobs: of("usage_jobs_total"),
      cpu_seconds: of("usage_cpu_seconds_total"),
      quota: quota.renews_at ? quota : null,
      stored: { jobs: of("stored_jobs"), queued, running, bytes: of("stored_bytes") },
    };
  };
  const all = [...sumsBy(reading, "usage_jobs_total", "key").keys()].map(usageOf);
  return all.sort((a, b) => b.today.cpu_seconds - a.today.cpu_seconds || a.key.localeCompare(b.key));
}

/**
 * @param {Response} response Of GET /api/v1/usage.
 * @returns {Promise<Usage>}
 */
export async function usageOfOne(response) {
  const { days, ...usage } = await response.json();
  // The browser's clock may be on another day than the server's.
  const today = new Date(response.headers.get("Date") ?? Date.now()).toISOString().slice(0, 10);
  return { ...usage, today: days[0]?.date === today ? days[0] : { jobs: 0, cpu_seconds: 0 } };
}

/** @param {number} seconds */
const formatCpu = (seconds) => (seconds < HOUR_S ? formatTime(seconds) : `${formatNumber(seconds / HOUR_S)} h`);

/** @param {string} text */
const aside = (text) => html("small", {}, text);

/** @param {{jobs: number, cpu_seconds: number}} used */
function usedCell({ jobs, cpu_seconds }) {
  if (!jobs && !cpu_seconds) return [aside("No jobs")];
  return [`${formatCount(jobs)} ${jobs === 1 ? "job" : "jobs"}`, aside(`${formatCpu(cpu_seconds)} of CPU`)];
}

/** @param {Usage["quota"]} quota */
function quotaCell(quota) {
  if (!quota) return [aside("None")];
  const { cpu_seconds: all, cpu_seconds_left: left } = quota;
  const spent = 1 - left / all;
  const tone = left <= 0 ? "bad" : spent >= NEARLY_SPENT ? "warn" : "good";
  return [
    left > 0 ? `${formatCpu(left)} left of ${formatCpu(all)}` : `All ${formatCpu(all)} used`,
    html("progress", { value: spent, "data-tone": tone, "aria-label": "Share of the quota that is used" }),
    aside(`Renews ${day.format(new Date(quota.renews_at))}`),
  ];
}

/** @param {Usage["stored"]} stored */
function storedCell({ jobs, queued, running, bytes }) {
  if (!jobs) return [aside("None")];
  const kept = `${formatCount(jobs)} in all, ${formatMemory(Math.ceil(bytes / 1024))}`;
  return [`${formatCount(queued)} queued, ${formatCount(running)} started`, aside(kept)];
}

/** @param {Usage} usage */
function rowOf(usage) {
  const cells = {
    Today: usedCell(usage.today),
    "In all": usedCell(usage),
    "CPU quota": quotaCell(usage.quota),
    "Stored jobs": storedCell(usage.stored),
  };
  const made = Object.entries(cells).map(([label, parts]) => html("td", { "data-label": label }, ...parts));
  return html("tr", {}, html("th", { scope: "row" }, usage.key), ...made);
}

/** @param {Usage[]} usages */
export function drawUsage(usages) {
  card.hidden = !usages.length;
  // New rows would end a selection in them.
  if (shown === JSON.stringify(usages)) return;
  shown = JSON.stringify(usages);
  rows.replaceChildren(...usages.map(rowOf));
}
