"""Small packages in Polygon's and CMS's formats. Each asks for twice a number."""

from problems_api import PROBLEMS, judge, put, refusal, zipped

DOUBLES = "read n; echo $((2 * n))"
MAIN = "print(2 * int(input()))\n"
CHECKER = """import sys
given, answer = (open(path).read().split() for path in sys.argv[2:4])
sys.exit(given != answer)
"""
# Whatever the program prints is the checker's line, and its first word the exit code.
OBEDIENT = """import sys
code, _, line = open(sys.argv[2]).read().partition(" ")
print(line, file=sys.stderr)  # such as "points 2.5"
sys.exit(int(code))
"""
TYPES = {"py": "python.3", "cpp": "cpp.g++17", "c": "c.gcc", "java": "java11"}


def fails_on(*numbers):
    return f"read n; case $n in {'|'.join(map(str, numbers))}) echo 0;; *) echo $((2 * n));; esac"


def source(path):
    return f'<source path="{path}" type="{TYPES.get(path.rpartition(".")[2], "other")}"/>'


def solution(path, tag, more=""):
    return f'<solution tag="{tag}">{source(path)}{more}</solution>'


def full_tests(count):
    """As a $windows package has them."""
    return {f"tests/{n:02}{end}": f"{k * n}\r\n" for n in range(1, count + 1) for end, k in (("", 1), (".a", 2))}


def polygon(tests=("",), files=None, *, judging="", groups="", checker="files/check.py", solutions=None, **parts):
    """`tests` has each test's attributes. Without `files`, the package is a full one."""
    files = {
        "files/check.py": CHECKER,
        "solutions/main.py": MAIN,
        **(full_tests(len(tests)) if files is None else files),
    }
    executables = "".join(f"<executable>{source(path)}</executable>" for path in files if path.startswith("files/gen"))
    description = f"""<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem revision="3" short-name="double">
  <names><name language="russian" value="Вдвое"/><name language="english" value="Double"/></names>
  <judging {judging}>
    <testset name="tests">
      <time-limit>2000</time-limit><memory-limit>268435456</memory-limit><test-count>{len(tests)}</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>{"".join(f"<test {test}/>" for test in tests)}</tests>
      <groups>{groups}</groups>
    </testset>{parts.get("testsets", "")}
  </judging>
  <files><resources>{parts.get("resources", "")}</resources><executables>{executables}</executables></files>
  <assets>
    <checker name="std::wcmp.cpp" type="testlib">{source(checker)}<testset/></checker>
    {parts.get("assets", "")}
    <solutions>{solution("solutions/main.py", "main") if solutions is None else solutions}</solutions>
  </assets>
</problem>
"""
    return {"problem.xml": description.replace("\n", "\r\n"), **files}


def cms(count=2, more="", files=None, streams='infile: ""\noutfile: ""\n'):
    """Test i has the number i + 1."""
    task = f"name: twice\ntitle: Twice\ntime_limit: 1.5\nmemory_limit: 128\nn_input: {count}\n{streams}{more}"
    tests = {
        f"{kind}/{kind}{i}.txt": f"{k * (i + 1)}\n" for i in range(count) for kind, k in (("input", 1), ("output", 2))
    }
    return {"task.yaml": task, **tests, **(files or {})}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


class Problem:
    """One name on a server, under which a test stores package after package."""

    def __init__(self, client, name):
        self.client, self.name = client, name

    def store(self, files, *warnings):
        reply = put(self.client, self.name, zipped(files))
        assert reply.status in (200, 201), reply.body
        given = reply.json["warnings"]
        assert len(given) == len(warnings) and all(any(w in text for text in given) for w in warnings), given
        return reply.json

    def refusal(self, files, status=400):
        return refusal(put(self.client, self.name, zipped(files)), status)

    def judge(self, code=DOUBLES, language="bash", **fields):
        return judge(self.client, self.name, code, language, **fields)

    def outcome(self, code=DOUBLES, language="bash"):
        result = self.judge(code, language)
        return result["verdict"], result["score"]

    def verdicts(self, code):
        return [test["verdict"] for test in self.judge(code)["tests"]]

    def inputs(self):
        """They come on stderr, whatever the verdicts, so the problem must not stop early."""
        return [test["stderr"] for test in self.judge("cat >&2")["tests"]]

    def remove(self):
        self.client.request("DELETE", f"{PROBLEMS}/{self.name}")
