// From Prometheus text to what happened between two readings. docs/reference/operate/monitoring.md lists the metrics.

/** @typedef {Map<string, number>} Reading Values by series, such as `jobs_total{language="c",verdict="ok"}`. */

/**
 * @param {string} text
 * @returns {Reading}
 */
export function parseMetrics(text) {
  return new Map([...text.matchAll(/^squashbox_(\w+(?:\{.*\})?) (\S+)$/gm)].map((line) => [line[1], Number(line[2])]));
}

/**
 * How much each counter grew. They all start again with the pool, so one that fell tells of all.
 * @param {Reading} before
 * @param {Reading} after
 * @returns {Reading}
 */
export function growth(before, after) {
  const isCounter = (/** @type {string} */ series) => /^\w+_(total|bucket|count|sum)\b/.test(series);
  const wasReset = [...before].some(([series, value]) => isCounter(series) && (after.get(series) ?? 0) < value);
  return new Map([...after].map(([series, value]) => [series, value - (wasReset ? 0 : (before.get(series) ?? 0))]));
}

/**
 * The sums of a metric's series, by the value of one label.
 * @param {Reading} reading
 * @param {string} name
 * @param {string} label
 */
export function sumsBy(reading, name, label) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  const pattern = new RegExp(`^${name}\\{(?:.*,)?${label}="([^"]*)"`);
  for (const [series, value] of reading) {
    const group = pattern.exec(series)?.[1];
    if (group !== undefined) sums.set(group, (sums.get(group) ?? 0) + value);
  }
  return sums;
}

/**
 * @param {Reading} reading
 * @param {string} name
 */
export function total(reading, name) {
  return [...reading].reduce((sum, [series, value]) => (series.split("{")[0] === name ? sum + value : sum), 0);
}

/**
 * Estimated as if a bucket's values were evenly spread. NaN if the histogram is empty.
 * @param {Reading} reading
 * @param {string} name
 * @param {number} share
 */
export function quantile(reading, name, share) {
  const buckets = sumsBy(reading, `${name}_bucket`, "le");
  const rank = share * (buckets.get("+Inf") || NaN);
  let [low, below] = [0, 0];
  for (const [bound, count] of buckets) {
    if (count >= rank) return bound === "+Inf" ? low : low + ((Number(bound) - low) * (rank - below)) / (count - below);
    [low, below] = [Number(bound), count];
  }
  return NaN;
}
