// What is in node.blob. Debian's and conda-forge's Node.js have no snapshot of their own, and spend half of their start
// on compiling their built-in modules. The manifest names it in NODE_OPTIONS, so that a job with options of its own,
// which a snapshot might not heed, goes without.
"use strict";
const { closeSync, fstatSync } = require("fs");
// A program's first output would load it.
require("stream");

const LINK = 99;
const { Console } = console;

function isStartedAhead() {
  try {
    return fstatSync(LINK).isSocket();
  } catch {
    return false;
  }
}

// Nothing has looked at /box or touched a stream by now, so no job has to be declined.
function awaitJob() {
  try {
    process.dlopen({ exports: {} }, "/opt/harness/await_job.so");
  } catch (error) {
    // The library has done its work, and is no addon.
    if (!error.message.includes("did not self-register")) throw error;
  }
  closeSync(LINK);
}

function onStart() {
  // Node.js loses this in a snapshot.
  console.Console = Console;
  const { env } = process;
  if (env.NODE_OPTIONS) env.NODE_OPTIONS = env.NODE_OPTIONS.replace(/^--snapshot-blob=\S+ /, "");
  if (isStartedAhead()) awaitJob();
}

// A start sets the arguments first of all. The proper hook is in `v8`, but if that or `net` is in the snapshot, a
// worker of Node.js 24 aborts when it loads them too.
const argv = Object.getOwnPropertyDescriptor(process, "argv");
Object.defineProperty(process, "argv", {
  get: () => argv.value,
  set(value) {
    Object.defineProperty(process, "argv", { ...argv, value });
    onStart();
  },
});
