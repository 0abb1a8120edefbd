"""The harness of function tests, as docs/reference/languages/recipes.md describes it. A warm template has it loaded.

Each page of the template that a test touches costs it a fault, so `rehearse` touches most of them beforehand.
"""

import builtins
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any

STDIN, SCRIPT, RETURNED_FILE = 0, "/opt/harness/function_test.py", "/tmp/.returned"
# Where two of them have one name, the later wins. None hides a built-in, as math.pow would.
OPEN_MODULES = "typing operator copy random string itertools functools bisect heapq math collections"
CLOSED_MODULES = "dataclasses datetime decimal fractions json re sys"


def assumed_names() -> "dict[str, Any]":
    """What answers in LeetCode's style use without importing it."""
    modules = {name: __import__(name) for name in f"{OPEN_MODULES} {CLOSED_MODULES}".split()}
    names = {
        name: getattr(module, name)
        for module in map(modules.__getitem__, OPEN_MODULES.split())
        for name in getattr(module, "__all__", dir(module))
        if not name.startswith("_") and not hasattr(builtins, name)
    }
    return {**names, **modules, "Decimal": modules["decimal"].Decimal, "Fraction": modules["fractions"].Fraction}


def as_list(value: "Any") -> "Any":
    """NumPy's arrays and numbers have this method."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"it holds an object of type {type(value).__name__}")
    return value.tolist()


program = type(sys)("solution")
vars(program).update(assumed_names())
decode = json.JSONDecoder().decode
encode = json.JSONEncoder(allow_nan=False, separators=(",", ":"), default=as_list).encode
set_digit_limit, usual_digit_limit = sys.set_int_max_str_digits, sys.get_int_max_str_digits()
has_begun = False


def show_error(kind: "type[BaseException]", error: BaseException, trace: "TracebackType | None") -> None:
    while trace and not trace.tb_frame.f_code.co_filename.startswith("/box/"):
        trace = trace.tb_next
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


def read(file: "str | int") -> bytes:
    with open(file, "rb", buffering=0, closefd=file != STDIN) as opened:
        return opened.readall()


def parse(text: bytes) -> "Any":
    set_digit_limit(0)
    arguments = decode(text.decode())
    set_digit_limit(usual_digit_limit)
    return arguments


def load(path: str, source: bytes, name: str, names: "dict[str, Any]") -> "Any":
    first, _, method = name.partition(".")
    # Or a program with no gcd of its own would pass with that of math.
    names.pop(first, None)
    exec(compile(source, path, "exec", dont_inherit=True), names)
    if first not in names:
        raise NameError(f"the program defines no {first!r}")
    return getattr(names[first](), method) if method else names[first]


def report(value: object, path: str) -> None:
    set_digit_limit(0)
    try:
        text = encode([value])
    except (TypeError, ValueError, RecursionError) as error:
        print(f"The returned value is not JSON: {error}", file=sys.__stderr__)
        text = "[]"
    with open(path, "wb") as file:
        file.write(text.encode())
    for stream in sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__:
        if stream and not getattr(stream, "closed", True):
            stream.flush()


def rehearse() -> None:
    """For a template's child, which has yet to wait for its job. It leaves nothing that a program could see."""
    if has_begun:  # Then it is the program that has forked.
        return
    read(SCRIPT)
    source = b"class Solution:\n    def f(self, n: int, items): return [n * 7, len(items)]"
    function = load(os.path.abspath("solution.py"), source, "Solution.f", {"__name__": program.__name__})
    report(function(*parse(b'[6, ["a"]]')), os.devnull)
    set_digit_limit(usual_digit_limit)


def main() -> None:
    """Runs the program as a module, so that its own `if __name__ == "__main__"` is left out."""
    global has_begun
    has_begun = True
    entry, name = sys.argv[1:]
    arguments = parse(read(STDIN))
    program.__file__ = path = os.path.abspath(entry)
    sys.path[0], sys.argv, sys.modules[program.__name__] = os.path.dirname(path), [entry], program
    sys.excepthook = show_error
    report(load(path, read(path), name, vars(program))(*arguments), RETURNED_FILE)
    # The test is over, whatever threads the program has left.
    os._exit(0)


os.register_at_fork(after_in_child=rehearse)
