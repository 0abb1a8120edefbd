// run.js SUITE SOURCE...: runs the preloaded code, the solution and the suite under Mocha.
"use strict";
const { appendFileSync, writeFileSync } = require("fs");
const Module = require("module");
const { basename } = require("path");
const { inspect } = require("util");
const chai = require("chai");
const Mocha = require("mocha");
const join = require("./join");

const SCRIPT = `${process.cwd()}/.kata.cjs`;
const report = process.env.KATA_REPORT;
const exit = process.exit.bind(process);
const noted = {};

function note(event) {
  if (!noted[event]) appendFileSync(report, `${event}\n`);
  noted[event] = true;
}

function counted(assertion) {
  return new Proxy(assertion, {
    apply(target, self, values) {
      const result = Reflect.apply(target, self, values);
      note("passed");
      return result;
    },
  });
}

function countMembers(object, pattern) {
  for (const name of Object.keys(object)) {
    if (pattern.test(name) && typeof object[name] === "function") object[name] = counted(object[name]);
  }
}

// Old katas assert outside any `it`, where Mocha counts nothing.
function offerFramework() {
  const Test = { ...require("@codewars/test-compat"), inspect };
  for (const name of ["describe", "it", "before", "after"]) Test[name] = (...values) => globalThis[name](...values);
  countMembers(Test, /^(assert|expect|pass)/);
  countMembers(require("assert"), /^(ok|throws|match|doesNot)|equal$/i);
  chai.Assertion.prototype.assert = counted(chai.Assertion.prototype.assert);
  globalThis.Test = Test;

  const assert = counted(require("assert"));
  const replaced = new Map([["@codewars/test-compat", Test], ["assert", assert], ["node:assert", assert]]);
  const load = Module.prototype.require;
  Module.prototype.require = function (id) {
    return (this.filename === SCRIPT && replaced.get(id)) || load.call(this, id);
  };
}

const [suite, ...sources] = process.argv.splice(2);
const isPreloaded = (path) => /^(preloaded|setup)\.js$/i.test(basename(path));
const named = sources.filter((path) => /^solution\.js$/i.test(basename(path)));
const solutions = named.length ? named : sources.filter((path) => !isPreloaded(path));
writeFileSync(SCRIPT, join([...sources.filter(isPreloaded), ...solutions, suite]));
offerFramework();

// The request's run_timeout is the only clock. With `only`, a solution could leave the suite out.
new Mocha({ timeout: 0, forbidOnly: true, color: false })
  .addFile(SCRIPT)
  .run((failures) => {
    note("finished");
    // A timer that the solution left behind must not keep the program alive.
    process.stdout.write("", () => exit(failures ? 1 : 0));
  })
  .on("pass", () => note("passed"))
  .on("fail", () => note("failed"));
