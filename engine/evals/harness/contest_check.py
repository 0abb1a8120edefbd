"""Compares an answer to a problem of LiveCodeBench, APPS or TACO with the expected one.

docs/reference/models/benchmarks.md has the rules.
It runs in a box of its own. The answer may be hostile, so it is taken apart only as far as it could match.
"""

import json
import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest

INTEGER = re.compile(r"[-+]?\d+")
NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
FILLED_LINE = re.compile(rf"\S[^{BREAKS}]*")
WORD = re.compile(r"\S+")
LONG_BYTES = 16 << 20


def words(line: str) -> Iterator[str]:
    return (match[0] for match in WORD.finditer(line))


def decimals_match(printed: str, expected: str) -> bool:
    try:
        return all(Decimal(a) == Decimal(b) for a, b in zip_longest(words(printed), words(expected), fillvalue=""))
    except ArithmeticError:
        return False


def live_texts_match(printed: str, expected: str) -> bool:
    printed, expected = printed.strip(), expected.strip()
    return printed.count("\n") == expected.count("\n") and all(
        a.strip() == b.strip() or decimals_match(a, b)
        for a, b in zip(printed.split("\n"), expected.split("\n"), strict=True)
    )


def numbers_match(printed: str, expected: str, rounds: bool, is_alone: bool) -> bool:
    if not NUMBER.fullmatch(printed) or (INTEGER.fullmatch(printed) and INTEGER.fullmatch(expected)):
        return False
    try:
        found, wanted = Decimal(printed), Decimal(expected)
        distance = abs(found - wanted)
        # A tolerance that grew with an integer would pass its neighbours.
        scale = abs(wanted) if is_alone and not INTEGER.fullmatch(expected) else abs(wanted).min(1)
        if distance <= Decimal("1e-8") + Decimal("1e-5") * scale:
            return True
    except ArithmeticError:
        return False
    return rounds and distance < Decimal("0.002") and round(float(found), 3) == round(float(wanted), 3)


def apps_texts_match(printed: str, expected: str, rounds: bool) -> bool:
    all_numbers = all(map(NUMBER.fullmatch, words(expected)))
    lines = ((match[0] for match in FILLED_LINE.finditer(text)) for text in (printed, expected))
    for found, wanted in zip_longest(*lines, fillvalue=""):
        if found == wanted:
            continue
        is_alone = len(wanted.split(None, 1)) == 1
        for a, b in zip_longest(words(found), words(wanted), fillvalue=""):
            if a != b and not (b and all_numbers and numbers_match(a, b, rounds, is_alone)):
                return False
    return True


def read_value(text: str) -> object:
    """No JSON gives a tuple, so that can stand for NaN, which would not equal itself."""
    return json.loads(text, parse_constant=lambda word: (word,))


def values_match(returned: object, expected: str, may_be_wrapped: bool) -> bool:
    if not isinstance(returned, str) or len(returned) > 400 * len(expected):
        return False
    if any(returned.count(sign) > expected.count(sign) + expected.count("\\u") for sign in ",[{"):
        return False
    wanted = read_value(expected)
    try:
        found = read_value(returned)
    except (ValueError, RecursionError):
        return False
    return found == wanted or (may_be_wrapped and [found] == wanted)


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def matches(given: bytes, wanted: bytes, benchmark: str, kind: str) -> bool:
    if given == wanted:
        return True
    # One wide character would make a long text take four times the memory, and a checker that ran out gives no verdict.
    if (wanted.isascii() and not given.isascii()) or len(given) > max(LONG_BYTES, 4 * len(wanted)):
        return False
    output, answer = (each.decode(errors="surrogateescape") for each in (given, wanted))
    if kind == "value":
        sys.set_int_max_str_digits(max(len(answer), 1000))
        returned = json.loads(output) if output.lstrip().startswith('"') else None
        return values_match(returned, json.loads(answer), benchmark != "livecodebench")
    if benchmark == "livecodebench":
        return live_texts_match(output, answer)
    return apps_texts_match(output, answer, rounds=benchmark == "apps")


def main() -> int:
    _, output, answer, benchmark, kind = sys.argv[1:]
    try:
        return 0 if matches(read(output), read(answer), benchmark, kind) else 1
    except Exception as error:  # The interpreter would exit with 1, which means a wrong answer.
        print(repr(error), file=sys.stderr)
        return 3


if __name__ == "__main__":
    sys.exit(main())
