"""The assertions and groups that Python katas use, with Codewars' result lines."""

import sys
import time
import traceback
from collections.abc import Callable
from typing import Any

from kata_report import note

Action = Callable[[], object]
Errors = type[BaseException] | tuple[type[BaseException], ...]


class AssertException(Exception):
    pass


def _show(tag: str, text: object) -> None:
    line = str(text).replace("\n", "<:LF:>")
    sys.stdout.write(f"\n<{tag}::>{line}\n")


def expect(passed: object = None, message: object = None, allow_raise: bool = False) -> None:
    if passed:
        note("passed")
        _show("PASSED", "Test Passed")
        return
    note("failed")
    message = "Value is not what was expected" if message is None else message
    _show("FAILED", message)
    if allow_raise:
        raise AssertException(message)


def pass_() -> None:
    expect(True)


def fail(message: object) -> None:
    expect(False, message)


def _compare(passed: object, explain: Callable[[], str], message: object, allow_raise: bool) -> None:
    if passed:
        pass_()
        return
    # A value's repr can raise, and the failure must count even then.
    note("failed")
    expect(False, explain() if message is None else f"{message}: {explain()}", allow_raise)


def assert_equals(actual: object, expected: object, message: object = None, allow_raise: bool = False) -> None:
    _compare(actual == expected, lambda: f"{actual!r} should equal {expected!r}", message, allow_raise)


def assert_not_equals(actual: object, expected: object, message: object = None, allow_raise: bool = False) -> None:
    equal = actual == expected
    _compare(not equal, lambda: f"{actual!r} should not equal {expected!r}", message, allow_raise)


def assert_approx_equals(
    actual: Any, expected: Any, margin: float = 1e-9, message: object = None, allow_raise: bool = False
) -> None:
    close = abs(actual - expected) / max(abs(actual), abs(expected), 1) < margin
    _compare(close, lambda: f"{actual!r} should be within {margin!r} of {expected!r}", message, allow_raise)


def expect_error(message: object, function: Action, exception: Errors = Exception) -> None:
    try:
        function()
    except exception:
        pass_()
    except Exception as error:
        fail(f"{message}: {error!r} should be {exception!r}")
    else:
        fail(message)


def expect_no_error(message: object, function: Action, exception: Errors = BaseException) -> None:
    try:
        function()
    except exception as error:
        fail(f"{message}: {error!r}")
        return
    except Exception:
        pass
    pass_()


def _guarded(function: Action) -> None:
    try:
        function()
    except AssertionError as error:
        fail(error)
    except Exception:
        fail("Unexpected exception raised")
        _show("ERROR", traceback.format_exc())


def _group(tag: str, name: object, before: Action | None, after: Action | None) -> Callable[[Action], None]:
    _show(tag, name)

    def run(function: Action) -> None:
        if before:
            before()
        start = time.perf_counter()
        _guarded(function)
        _show("COMPLETEDIN", f"{(time.perf_counter() - start) * 1000:.2f}")
        if after:
            after()

    return run


def describe(name: object, before: Action | None = None, after: Action | None = None) -> Callable[[Action], None]:
    return _group("DESCRIBE", name, before, after)


def it(name: object, before: Action | None = None, after: Action | None = None) -> Callable[[Action], None]:
    return _group("IT", name, before, after)


def timeout(sec: float) -> Callable[[Action], None]:
    def run(function: Action) -> None:
        import multiprocessing  # slow to import, and seldom needed

        context = multiprocessing.get_context("fork")
        receiver, sender = context.Pipe(duplex=False)

        def child() -> None:
            expect_no_error("Should not throw any exceptions inside timeout", function)
            sender.send_bytes(b"done")

        process = context.Process(target=child)
        process.start()
        process.join(sec)
        if process.is_alive():
            process.kill()
            process.join()
            fail(f"Exceeded time limit of {sec:.3f} seconds")
        elif not receiver.poll():
            fail("The program exited before the test had finished")

    return run
