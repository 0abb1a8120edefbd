"""Judges one test as DMOJ would, and reports like a Kattis validator.

    dmoj_bridge.py INPUT ANSWER FEEDBACK/ check|interact TEST

TEST is JSON: the checker's name and args, and the test's points, position, batch and binary. A name with a dot
is a module of the package, under package/, which may import the parts of `dmoj` that are offered below.
"""

import json
import math
import os
import re
import runpy
import sys
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

ACCEPT, REJECT = 42, 43
LONGEST_NUMBER = 10000

Text = str | bytes
Number = TypeVar("Number", int, float)


class CheckerResult:
    def __init__(self, passed: bool, points: float, feedback: str | None = None, extended_feedback: str | None = None):
        self.passed, self.points, self.feedback, self.extended_feedback = passed, points, feedback, extended_feedback


class InternalError(Exception):
    pass


class WrongAnswer(BaseException):
    pass


class Unknown:
    """Stands for what a checker cannot learn here. Any use ends the checker, past its own `except`."""

    def __init__(self, name: str):
        self.name_for_message = name

    def refuse(self, *_: object) -> NoReturn:
        sys.stderr.write(f"the checker uses {self.name_for_message}, which only DMOJ offers\n")
        sys.stderr.flush()
        os._exit(1)

    __getattr__ = __getitem__ = __len__ = __iter__ = __contains__ = __bool__ = __hash__ = __str__ = refuse
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __format__ = refuse


def utf8bytes(text: Text) -> bytes:
    return text.encode() if isinstance(text, str) else text


def utf8text(data: Text, errors: str = "strict") -> str:
    return data.decode(errors=errors) if isinstance(data, bytes) else data


def lines_of(data: Text, *, keep_empty: bool = False) -> list[bytes]:
    return [line for line in re.split(rb"[\r\n]", utf8bytes(data)) if line or keep_empty]


def tokens_by_line(data: Text) -> list[list[bytes]]:
    return [line.split() for line in lines_of(data)]


def standard(output: Text, answer: Text, **_: object) -> bool:
    return list(filter(None, tokens_by_line(output))) == list(filter(None, tokens_by_line(answer)))


def identical(output: Text, answer: Text, **_: object) -> bool:
    return output == answer


def floats(output: Text, answer: Text, precision: int = 6, error_mode: str = "default", **_: object) -> bool:
    bound: float = 10 ** -int(precision)
    least, most = {"absolute": (1, 1), "relative": (0, math.inf), "default": (1, math.inf)}[error_mode]

    def agree(given: bytes, wanted: bytes) -> bool:
        try:
            number = float(wanted)
        except ValueError:
            return given == wanted
        return abs(float(given) - number) <= bound * min(max(least, abs(number)), most)

    try:
        pairs = zip(tokens_by_line(output), tokens_by_line(answer), strict=True)
        return all(agree(*tokens) for lines in pairs for tokens in zip(*lines, strict=True))
    except ValueError:
        return False


def easy(output: Text, answer: Text, **_: object) -> bool:
    given, wanted = (b"".join(utf8bytes(data).lower().split()) for data in (output, answer))
    return len(given) == len(wanted) and all(given.count(byte) == wanted.count(byte) for byte in set(wanted))


def single_tokens(data: Text) -> list[list[bytes]]:
    return [[token] for token in utf8bytes(data).split()]


def in_any_order(output: Text, answer: Text, split_on: str = "lines", **_: object) -> bool:
    split = {"lines": tokens_by_line, "whitespace": single_tokens}[split_on]
    return sorted(split(output)) == sorted(split(answer))


def rstripped(output: Text, answer: Text, filter_new_line: bool = False, **_: object) -> bool:
    given, wanted = (lines_of(data, keep_empty=not filter_new_line) for data in (output, answer))
    return [line.rstrip() for line in given] == [line.rstrip() for line in wanted]


def linecount(
    output: Text, answer: Text, point_value: float, feedback: bool = True, **_: object
) -> bool | CheckerResult:
    given, wanted = lines_of(output), lines_of(answer)
    if not wanted or len(given) > len(wanted):
        return not given
    right = [n < len(given) and given[n].strip() == line.strip() for n, line in enumerate(wanted)]
    marks = "Case Feedback:\n" + "".join("✓" if each else "✗" for each in right)
    return CheckerResult(all(right), point_value * sum(right) / len(right), None, marks if feedback else None)


def linematches(
    output: Text,
    answer: Text,
    point_value: float = 1,
    point_distribution: Sequence[float] = (1,),
    filler_lines_required: bool = True,
    **_: object,
) -> bool | CheckerResult:
    given, wanted = lines_of(output), lines_of(answer)
    if len(wanted) != len(point_distribution) or not sum(point_distribution):
        raise InternalError("point_distribution needs a share for each line of the answer, and a sum above 0")
    if filler_lines_required and len(given) != len(wanted):
        return False
    earned = sum(share for share, a, b in zip(point_distribution, given, wanted, strict=False) if a == b)
    return CheckerResult(earned > 0, point_value * earned / sum(point_distribution))


CHECKERS: dict[str, Callable[..., object]] = {
    "easy": easy,
    "floats": floats,
    "floatsabs": lambda output, answer, **args: floats(output, answer, error_mode="absolute", **args),
    "floatsrel": lambda output, answer, **args: floats(output, answer, error_mode="relative", **args),
    "identical": identical,
    "linecount": linecount,
    "linematches": linematches,
    "rstripped": rstripped,
    "sorted": in_any_order,
    "standard": standard,
    "unordered": lambda output, answer, **_: in_any_order(output, answer, "whitespace"),
}


class Interactor:
    """The submission, as an InteractiveGrader talks to it."""

    def __init__(self) -> None:
        self.rest_of_line = b""
        self.incoming = sys.stdin.buffer
        self.outgoing = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # What the grader prints is not for the submission.

    @staticmethod
    def unless_ended(data: bytes) -> bytes:
        if not data:
            raise OSError("the submission has closed its output")
        return data

    def read(self) -> bytes:
        return self.unless_ended(self.incoming.read())

    def readln(self, strip_newline: bool = True) -> bytes:
        line = self.unless_ended(self.incoming.readline())
        return line.rstrip() if strip_newline else line

    def readtoken(self, delim: bytes | None = None) -> bytes:
        token, *rest = (self.rest_of_line or self.readln()).split(delim, 1) or [b""]
        self.rest_of_line = b"".join(rest)
        return token

    def read_number(self, kind: type[Number], least: float, most: float, delim: bytes | None) -> Number:
        token = self.readtoken(delim)
        try:
            number = kind(token if len(token) <= LONGEST_NUMBER else b"")
        except ValueError:
            shown = token[:5].decode(errors="replace") + "..." * (len(token) > 5)
            raise WrongAnswer(f'expected {kind.__name__}, got "{shown}"') from None
        if not least <= number <= most:
            raise WrongAnswer(f"expected {kind.__name__} from {least} to {most}, got {number}")
        return number

    def readint(self, lo: float = -math.inf, hi: float = math.inf, delim: bytes | None = None) -> int:
        return self.read_number(int, lo, hi, delim)

    def readfloat(self, lo: float = -math.inf, hi: float = math.inf, delim: bytes | None = None) -> float:
        return self.read_number(float, lo, hi, delim)

    def write(self, val: object) -> None:
        self.outgoing.write(str(val).encode())
        self.outgoing.flush()

    def writeln(self, val: object) -> None:
        self.write(f"{val!s}\n")

    def close(self) -> None:
        self.outgoing.close()


class InteractiveGrader:
    source, language = Unknown("the submission's source"), Unknown("the submission's language")

    def __init_subclass__(cls) -> None:
        if replaced := {"grade", "check_result", "_interact_with_process", "_launch_process"} & set(vars(cls)):
            raise InternalError(f"the grader replaces {min(replaced)}, which only DMOJ has")


def offer(name: str, **members: object) -> None:
    """Makes a module that can be imported."""
    parent, _, child = name.rpartition(".")
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members, __path__=[])
    if parent:
        setattr(sys.modules[parent], child, module)


def load(name: str) -> dict[str, Any]:
    offer("dmoj")
    offer("dmoj.error", InternalError=InternalError)
    offer("dmoj.result", CheckerResult=CheckerResult, Result=type("Result", (), {}))
    offer("dmoj.utils")
    offer("dmoj.utils.unicode", utf8bytes=utf8bytes, utf8text=utf8text)
    offer("dmoj.graders")
    offer(
        "dmoj.graders.interactive", InteractiveGrader=InteractiveGrader, Interactor=Interactor, WrongAnswer=WrongAnswer
    )
    offer("dmoj.checkers")
    for checker, check in CHECKERS.items():
        offer(f"dmoj.checkers.{checker}", check=check)
    return runpy.run_path(str(Path(__file__).parent / "package" / os.path.normpath(name)))


def check(test: dict[str, Any], case: types.SimpleNamespace) -> object:
    function = load(test["name"])["check"] if "." in test["name"] else CHECKERS[test["name"]]
    unknown = "submission_source", "submission_language", "execution_time", "result", "problem_id"
    facts: dict[str, object] = {name: Unknown(name) for name in unknown}
    facts |= {"point_value": case.points, "case_position": case.position, "batch": case.batch, "case": case}
    facts |= {"binary_data": test["binary"], "judge_input": case.input_data()}
    try:
        return function(sys.stdin.buffer.read(), case.output_data(), **{**(test["args"] or {}), **facts})
    except UnicodeDecodeError:
        return CheckerResult(False, 0, "the output is not UTF-8")


def interact(test: dict[str, Any], case: types.SimpleNamespace) -> object:
    submission = Interactor()
    grader = load(test["name"])["Grader"]()
    try:
        return grader.interact(case, submission)
    except WrongAnswer as wrong:
        return CheckerResult(False, 0, str(wrong))
    except OSError:
        return False


def read_answer(path: str, is_binary: bool) -> bytes:
    data = Path(path).read_bytes()
    if is_binary or not data:
        return data
    return re.sub(rb"\r\n?", b"\n", data).removesuffix(b"\n") + b"\n"


def report(result: object, case: types.SimpleNamespace, feedback: Path) -> int:
    if not isinstance(result, CheckerResult):
        return ACCEPT if result else REJECT
    if message := "\n".join(filter(None, (result.feedback, result.extended_feedback))):
        # DMOJ shows it to the submitter, but it often quotes the answer or the output, and so a secret test.
        (feedback / "judgemessage.txt").write_text(message, encoding="utf-8", errors="replace")
    # A wrong answer may keep part of its points, but in a batch it fails the batch.
    if not result.passed and (case.batch or not 0 < result.points < case.points):
        return REJECT
    (feedback / "score.txt").write_text(f"{float(result.points)!r}\n")
    return ACCEPT


def main(input_path: str, answer_path: str, feedback: str, task: str, test_json: str) -> NoReturn:
    test = json.loads(test_json)
    case = types.SimpleNamespace(
        points=int(test["points"]) if test["points"] % 1 == 0 else test["points"],
        position=test["position"],
        batch=test["batch"],
        input_data=Path(input_path).read_bytes,
        output_data=lambda: read_answer(answer_path, test["binary"]),
    )
    status = report({"check": check, "interact": interact}[task](test, case), case, Path(feedback))
    sys.stderr.flush()
    os._exit(status)  # Python's own exit would try again to write to a submission that has ended.


if __name__ == "__main__":
    main(*sys.argv[1:])
