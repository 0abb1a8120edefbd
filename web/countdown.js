// How long the terminal's program may still run, and a warning before that time is up.

import { byId, setStatus } from "./dom.js";
import { formatSeconds } from "./outcome.js";

const MINUTE_MS = 60_000;
const WARNING_MS = 30_000;

const clock = byId("time-left", HTMLElement);
const warning = byId("time-warning", HTMLElement);
let timer = 0;

/** @param {number} ms */
function formatClock(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} ms Until the server stops the program. */
export function startCountdown(ms) {
  const end = performance.now() + ms;
  const limit = ms > MINUTE_MS && !(ms % MINUTE_MS) ? `${ms / MINUTE_MS} minutes` : formatSeconds(ms);
  const advice = `The program will soon be stopped. It may run for ${limit} in all, and waiting for you counts too.`;
  const tick = () => {
    const left = end - performance.now();
    const isShort = left <= Math.min(WARNING_MS, ms / 2);
    setStatus(clock, `${formatClock(left)} left`, isShort ? "warn" : "plain");
    setStatus(warning, isShort ? advice : "", "warn");
  };
  clearInterval(timer);
  timer = setInterval(tick, 250);
  tick();
}

export function stopCountdown() {
  clearInterval(timer);
  clock.textContent = warning.textContent = "";
}
