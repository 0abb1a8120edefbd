"""Problems from CodeContests, with all their tests."""

import json

import pytest
from harness import rows

pytestmark = pytest.mark.slow

DIGIT_JUMPS = """
#include <iostream>
#include <queue>
#include <vector>
int main() {
    std::string s;
    std::cin >> s;
    std::vector<std::vector<int>> places(256);
    for (int i = 0; i < (int)s.size(); i++) places[s[i]].push_back(i);
    std::vector<int> steps(s.size(), -1);
    std::queue<int> open({0});
    for (steps[0] = 0; !open.empty(); open.pop()) {
        int at = open.front();
        std::vector<int> next;
        next.swap(places[s[at]]);
        next.insert(next.end(), {at - 1, at + 1});
        for (int to : next)
            if (to >= 0 && to < (int)s.size() && steps[to] < 0) steps[to] = steps[at] + 1, open.push(to);
    }
    std::cout << steps.back() << '\\n';
}
"""
SHIRTS = """
from collections import Counter
n, *sizes = open(0).read().split()
print((Counter(sizes[:int(n)]) - Counter(sizes[int(n):2 * int(n)])).total())
"""
WEAK_DIVISOR = """
from math import gcd, isqrt
n, *numbers = map(int, open(0).read().split())
pairs = list(zip(numbers[:2 * n:2], numbers[1::2]))
for common in pairs[0]:
    for a, b in pairs:
        common = gcd(common, a * b)
    if common > 1:
        print(next((p for p in range(2, isqrt(common) + 1) if common % p == 0), common))
        break
else:
    print(-1)
"""
WEAK_DIVISOR_CHECKER = """
import sys
(n, *numbers), (found,), (answer,) = (map(int, open(path).read().split()) for path in sys.argv[1:])
divides = found > 1 and all(a % found == 0 or b % found == 0 for a, b in zip(numbers[:2 * n:2], numbers[1::2]))
sys.exit(0 if divides or found == answer == -1 else f"{found} does not divide one of each pair")
"""
SOUND_FILE = """
from collections import Counter
n, size, *levels = map(int, open(0).read().split())
counts = [count for _, count in sorted(Counter(levels[:n]).items())]
width = 1 << min(8 * size // n, 20)
print(n - max(sum(counts[start:start + width]) for start in range(len(counts))))
"""
SMALLEST_SHUFFLE = """
digits, claim = open(0).read().split()
digits = sorted(digits)
first = next((i for i, digit in enumerate(digits) if digit != "0"), 0)
print("OK" if claim == digits.pop(first) + "".join(digits) else "WRONG_ANSWER")
"""
XOR_OF_SUMS = """
#include <stdio.h>
int n, a[400000], all;
int main(void) {
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        scanf("%d", &a[i]);
        for (int j = 0; j < i; j++) all ^= a[i] + a[j];
    }
    printf("%d\\n", all);
}
"""


def cases(problem):
    (row,) = (row for row in rows("sandboxfusion-rows/code_contests") if row["id"] == problem)
    tests = json.loads(row["test"]) if isinstance(row["test"], str) else row["test"]
    return [{"stdin": test["input"]["stdin"], "expected_stdout": test["output"]["stdout"]} for test in tests]


@pytest.mark.parametrize(
    ("problem", "language", "source", "checker"),
    [
        (2, "cpp", DIGIT_JUMPS, None),
        (3, "python3", SHIRTS, None),
        (4, "python3", WEAK_DIVISOR, {"language": "python3", "files": [{"content": WEAK_DIVISOR_CHECKER}]}),
        (12, "python3", SOUND_FILE, None),
        (17, "python3", SMALLEST_SHUFFLE, None),
        (18, "c", XOR_OF_SUMS, None),
    ],
    ids=["jumps", "shirts", "divisor", "sound", "shuffle", "xor"],
)
def test_a_right_solution_is_accepted(one_server, problem, language, source, checker):
    tests = cases(problem)
    reply = one_server.execute(language, source, tests=tests, checker=checker)
    assert (reply["verdict"], reply["passed"]) == ("ok", len(tests)), reply["run"]


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        (SHIRTS.replace(" - Counter", " & Counter"), "wrong_answer"),
        ("for _ in range(10**11): pass" + SHIRTS, "time_limit"),
        ("table = [[0] * 10**5 for _ in range(10**5)]" + SHIRTS, "memory_limit"),
    ],
    ids=["wrong", "slow", "hungry"],
)
def test_a_faulty_solution_gets_its_own_verdict(one_server, source, verdict):
    assert one_server.execute("python3", source, tests=cases(3), stop_on_failure=True)["verdict"] == verdict
