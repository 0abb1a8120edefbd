// The harness of function tests, as docs/reference/languages/recipes.md describes it.
"use strict";
const { readFileSync, writeFileSync, writeSync } = require("fs");
const Module = require("module");
const { dirname, resolve } = require("path");

const RETURNED_FILE = "/tmp/.returned";
// No key of a request has a NUL, so this one can mark an integer that a Number would round.
const WIDE = "\0";
// A top-level name of a module can be reached only from inside it.
const LOOKUP = "(__name) => eval(__name)";
const { exit } = process;

function parse(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? JSON.stringify({ [WIDE]: token }) : token,
  );
  return JSON.parse(marked, (_, value) => (value?.[WIDE] ? BigInt(value[WIDE]) : value));
}

// JSON.stringify would turn NaN into null, and a Set into {}, either of which could be the expected value.
function encode(value) {
  if (value === undefined || value === null) return "null";
  if (typeof value === "string" || typeof value === "boolean") return JSON.stringify(value);
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return String(value);
  // Past 2 ** 53 the digits of a Number are rounded, so they must not read as an integer.
  if (Number.isFinite(value)) return String(value).replace(/^-?\d+$/, "$&.0");
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${Array.from(value, encode)}]`;
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new TypeError(`it holds ${typeof value === "number" ? value : `a ${value.constructor?.name}`}`);
  }
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${encode(field)}`)}}`;
}

function compiles(Kind, source) {
  try {
    return Boolean(new Kind("exports", "require", "module", "__filename", "__dirname", source.replace(/^#!/, "//")));
  } catch {
    return false;
  }
}

function isModule(path, source) {
  if (/\.[cm]js$/.test(path)) return path.endsWith(".mjs");
  return /\b(import|export|await)\b/.test(source) && !compiles(Function, source);
}

// Returns the program's exports, and a function that looks a name up in its own scope.
async function load(path) {
  const source = readFileSync(path, "utf8");
  if (isModule(path, source)) {
    const copy = `${dirname(path)}/.function-test.mjs`;
    writeFileSync(copy, `${source}\n;export const __lookUp = ${LOOKUP};`);
    const exported = await import(require("url").pathToFileURL(copy).href);
    return [{ ...exported.default, ...exported }, exported.__lookUp];
  }
  const program = Object.assign(new Module(path), { filename: path, paths: Module._nodeModulePaths(dirname(path)) });
  program._compile(`${source}\n;arguments[2].lookUp = ${LOOKUP};`, path);
  return [program.exports, program.lookUp];
}

async function find(path, name) {
  const builtIn = globalThis[name];
  const [exported, lookUp] = await load(path);
  let found;
  try {
    found = lookUp(name);
  } catch {
    // It may be exported under that name.
  }
  if (found === undefined || found === builtIn) {
    found = Object.hasOwn(Object(exported), name) ? exported[name] : exported?.name === name ? exported : undefined;
  }
  if (found === undefined) throw new ReferenceError(`the program defines no '${name}'`);
  return found;
}

function report(value) {
  let text = "[]";
  try {
    text = `[${encode(value)}]`;
  } catch (error) {
    writeSync(2, `The returned value is not JSON: ${error.message}\n`);
  }
  writeFileSync(RETURNED_FILE, text);
}

// Answers in LeetCode's style use lodash without loading it.
function offerLodash() {
  const set = (value) => Object.defineProperty(globalThis, "_", { value, writable: true, configurable: true })._;
  Object.defineProperty(globalThis, "_", { get: () => set(require("lodash")), set, configurable: true });
}

async function main() {
  const [entry, name] = process.argv.slice(2);
  const [first, method] = name.split(".");
  const call = parse(readFileSync(0, "utf8"));
  process.argv.splice(1, 3, resolve(entry));
  offerLodash();
  const found = await find(resolve(entry), first);
  report(await (method ? new found()[method](...call) : found(...call)));
  // The test is over, whatever timers the program has left.
  exit(0);
}

main();
