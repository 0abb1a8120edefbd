// Charts in SVG, drawn at the size that they are shown at so that their text is never stretched.

import { html, svg } from "./dom.js";
import { formatCount } from "./format.js";

const HEIGHT = 190;
const MARGIN = { top: 14, right: 6, bottom: 22, left: 52 };
const BAR_ROW = 34;

/** @typedef {import("./dom.js").Tone} Tone */
/** @typedef {{name: string, tone: Tone, values: number[]}} Series NaN is a gap. */

/**
 * @typedef {object} LineChart
 * @property {number[]} ages Of each value, in seconds; the oldest first.
 * @property {number} span Seconds, in whole minutes.
 * @property {Series[]} series
 * @property {(value: number) => string} format
 * @property {number} leastStep Between two lines of the grid.
 */

/** @typedef {{x: (age: number) => number, y: (value: number) => number}} Scale */

/** @param {HTMLElement} figure */
const widthOf = (figure) => figure.children[0].clientWidth;

/**
 * @param {HTMLElement} figure
 * @param {Element[]} parts All that follows its caption.
 */
const fillFigure = (figure, ...parts) => figure.replaceChildren(figure.children[0], ...parts);

/** @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * @param {LineChart} chart
 * @param {Scale} scale
 * @param {number[]} levels
 */
function axes({ span, format }, { x, y }, levels) {
  const grid = levels.flatMap((value) => [
    svg("line", { class: "grid", x1: x(span), x2: x(0), y1: y(value), y2: y(value) }),
    svg("text", { x: x(span) - 8, y: y(value), "text-anchor": "end" }, value ? format(value) : "0"),
  ]);
  const oldest = svg("text", { x: x(span), y: HEIGHT - 8 }, `${span / 60} min ago`);
  return [...grid, oldest, svg("text", { x: x(0), y: HEIGHT - 8, "text-anchor": "end" }, "now")];
}

/**
 * @param {Series} series
 * @param {number[]} ages
 * @param {Scale} scale
 * @param {boolean} isDashed Lets the line beneath show where the two agree.
 */
function trace({ values, tone }, ages, { x, y }, isDashed) {
  let [path, dots] = ["", ""];
  for (const [index, value] of values.entries()) {
    if (!Number.isFinite(value)) continue;
    const place = `${x(ages[index]).toFixed(1)},${y(value).toFixed(1)}`;
    const goesOn = Number.isFinite(values[index - 1]);
    path += `${goesOn ? "L" : "M"}${place}`;
    if (!goesOn && !Number.isFinite(values[index + 1])) dots += `M${place}h0`;
  }
  const line = svg("path", { class: isDashed ? "series second" : "series", d: path });
  return svg("g", { "data-tone": tone }, line, svg("path", { class: "dots", d: dots }));
}

/**
 * @param {HTMLElement} figure
 * @param {LineChart} chart
 */
export function drawLines(figure, chart) {
  const { ages, span, series, format, leastStep } = chart;
  const highest = Math.max(0, ...series.flatMap(({ values }) => values.filter(Number.isFinite)));
  const step = roundStep(Math.max(highest / 4, leastStep));
  const steps = Math.max(2, Math.ceil(highest / step));
  const [right, bottom] = [widthOf(figure) - MARGIN.right, HEIGHT - MARGIN.bottom];
  /** @type {Scale} */
  const scale = {
    x: (age) => right - (age / span) * (right - MARGIN.left),
    y: (value) => bottom - (value / (steps * step)) * (bottom - MARGIN.top),
  };
  const levels = Array.from({ length: steps + 1 }, (_, index) => index * step);
  const traces = series.map((each, index) => trace(each, ages, scale, index > 0));
  const legend = series.map(({ name, tone, values }) => {
    const latest = values.at(-1) ?? NaN;
    return html("li", { "data-tone": tone }, `${name} `, html("b", {}, Number.isNaN(latest) ? "–" : format(latest)));
  });
  const attributes = { height: HEIGHT, role: "img", "aria-label": `The highest value shown is ${format(highest)}` };
  const drawing = svg("svg", attributes, ...axes(chart, scale, levels), ...traces);
  fillFigure(figure, html("ul", { class: "legend" }, ...legend), drawing);
}

/**
 * Each bar is its share of the sum.
 * @param {HTMLElement} figure
 * @param {{name: string, tone: Tone, count: number}[]} bars
 * @param {string} whenEmpty
 */
export function drawBars(figure, bars, whenEmpty) {
  const sum = bars.reduce((all, { count }) => all + count, 0);
  if (!sum) return fillFigure(figure, html("p", { class: "hint" }, whenEmpty));
  const width = widthOf(figure);
  const rows = bars.map(({ name, tone, count }, index) =>
    svg(
      "g",
      { "data-tone": tone, transform: `translate(0 ${index * BAR_ROW})` },
      svg("text", { class: "strong", y: 11 }, name),
      svg("text", { class: "strong", x: width, y: 11, "text-anchor": "end" }, formatCount(count)),
      svg("rect", { class: "track", y: 21, width, height: 6, rx: 3 }),
      svg("rect", { class: "share", y: 21, width: Math.max(6, (width * count) / sum), height: 6, rx: 3 }),
    ),
  );
  const summary = bars.map(({ name, count }) => `${name}: ${count}`).join(", ");
  fillFigure(figure, svg("svg", { height: bars.length * BAR_ROW, role: "img", "aria-label": summary }, ...rows));
}
