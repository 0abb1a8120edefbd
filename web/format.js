// Numbers, verdicts and errors as people read them.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
export const formatNumber = (value) => threeDigits.format(value);

/** @param {number} value */
export const formatCount = (value) => Math.round(value).toLocaleString("en");

/** @param {number} seconds */
export const formatTime = (seconds) =>
  seconds < 1 ? `${formatNumber(seconds * 1000)} ms` : `${formatNumber(seconds)} s`;

/** @param {number} kib */
export const formatMemory = (kib) => (kib < 1024 ? `${kib} KiB` : `${formatNumber(kib / 1024)} MiB`);

/** @param {string} name Such as "time_limit". */
export const formatName = (name) =>
  name === "ok" ? "OK" : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/**
 * @param {string} verdict
 * @returns {import("./dom.js").Tone}
 */
export function verdictTone(verdict) {
  if (verdict === "ok") return "good";
  if (verdict === "cancelled") return "plain";
  return verdict.endsWith("_limit") ? "warn" : "bad";
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
