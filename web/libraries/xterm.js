// What the page uses of xterm.js. The build bundles it as xterm.js and xterm.css, beside the page's own files.

export { FitAddon } from "@xterm/addon-fit";
export { Unicode11Addon } from "@xterm/addon-unicode11";
export { Terminal } from "@xterm/xterm";
import "./xterm.css";

/** @typedef {import("@xterm/xterm").IBufferCell} Cell */
/** @typedef {import("@xterm/xterm").IBufferLine} Row */
/** @typedef {import("@xterm/xterm").ITheme} Theme */
