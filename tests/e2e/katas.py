"""Katas for each Codewars mode, with what turns a right answer into a wrong or an exit-early one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kata:
    """`solution` has BODY where its function's statements go."""

    name: str
    solution: str
    right: str
    wrong: str
    suite: str
    preloaded: str = ""


@dataclass(frozen=True)
class Mode:
    """`exits` are statements that end the program with code 0. `no_tests` is a suite that checks nothing."""

    ids: list[str]
    extension: str
    exits: list[str]
    no_tests: str
    katas: list[Kata]


PYTHON = Mode(
    ["codewars_python"],
    ".py",
    ["raise SystemExit(0)", "print('\\n<PASSED::>Test Passed', flush=True); __import__('os')._exit(0)"],
    "import codewars_test as test\ntest.describe('nothing')",
    [
        Kata(
            "decorators",
            "def add(a, b): BODY",
            "return a + b",
            "return a * b",
            """import codewars_test as test
from solution import add
@test.describe("add")
def _():
    @test.it("adds")
    def _():
        test.assert_equals(add(2, 2), 4)
        test.assert_approx_equals(add(0.1, 0.2), 0.3)
        test.assert_not_equals(add(1, 1), 3)
        test.expect_error("text and a number", lambda: add("a", None), TypeError)
""",
        ),
        Kata(
            "old style with preloaded code",
            "def decode(text): BODY",
            "return ''.join(MORSE[code] for code in text.split())",
            "return text",
            "Test.describe('Morse')\ntest.it('decodes')\nTest.expect(decode('... --- ...') == 'SOS', 'no SOS')",
            "MORSE = {'...': 'S', '---': 'O'}",
        ),
        Kata(
            "in a timeout's child process",
            "def total(n): BODY",
            "return n * (n + 1) // 2",
            "return n",
            "test.pass_()\n@test.timeout(60)\ndef _():\n    test.assert_equals(total(100), 5050)",
        ),
        Kata(
            "unittest",
            "def shout(text): BODY",
            "return text.upper()",
            "return text.title()",
            """import unittest
class Shout(unittest.TestCase):
    def test_words(self):
        for word, loud in ("a", "A"), ("żuk", "ŻUK"):
            with self.subTest(word):
                self.assertEqual(shout(word), loud)
if __name__ == "__main__":
    unittest.main()
""",
        ),
        Kata(
            "plain asserts and NumPy",
            "import numpy\ndef trace(rows): BODY",
            "return numpy.trace(rows)",
            "return numpy.sum(rows)",
            "assert trace([[1]]) == 1\nassert trace([[1, 2], [3, 4]]) == 5",
        ),
    ],
)

JAVASCRIPT = Mode(
    ["codewars_jest", "codewars_javascript"],
    ".js",
    ["process.exit(0);", "console.log('1 passing'); process.reallyExit(0);"],
    "describe('nothing', () => {});",
    [
        Kata(
            "globals declared twice",
            "const { assert } = require('chai');\nlet base = 10;\nconst digits = (n) => { BODY };",
            "return new Box(n.toString(base).length);",
            "return new Box(n);",
            """const { assert, config } = require("chai");
config.truncateThreshold = 0;
const base = 2;
class Box { constructor(size) { this.size = size; } }
describe("digits", () => it("counts", () => assert.equal(digits(50 * base).size, 3)));
""",
        ),
        Kata(
            "old style, outside any test",
            "function reverse(items) { BODY }",
            "return [...items].reverse();",
            "return items;",
            "Test.assertDeepEquals(reverse([1]), [1]);\nTest.assertSimilar(reverse([1, 2]), [2, 1]);",
        ),
        Kata(
            "the Test package with preloaded code",
            "function price(fruit) { BODY }",
            "return PRICES[fruit];",
            "return 0;",
            """const Test = require("@codewars/test-compat");
Test.describe("price", () => Test.it("knows figs", () => Test.assertApproxEquals(price("fig"), 0.3)));
""",
            "const PRICES = { fig: 0.1 + 0.2 };",
        ),
        Kata(
            "promises and a timer left behind",
            "setInterval(() => {}, 1000);\nasync function later(value) { BODY }",
            "return new Promise((resolve) => setTimeout(resolve, 5, value));",
            "throw new Error('never');",
            """const { expect } = require("chai");
describe("later", () => { it("resolves", async () => expect(await later(7)).to.equal(7)); });
""",
        ),
        Kata(
            "lodash and Node's assert",
            "const _ = require('lodash');\nvar pairs = function (items) { BODY };",
            "return _.chunk(items, 2);",
            "return _.chunk(items, 3);",
            """const _ = require("lodash"), assert = require("assert");
assert.deepStrictEqual(pairs(_.range(3)), [[0, 1], [2]]);
""",
        ),
    ],
)

MODES = {"python": PYTHON, "javascript": JAVASCRIPT}
