"""For tests of the `squashbox` command: a home without a server, a recipe that builds at once, and a terminal."""

import fcntl
import json
import os
import pty
import select
import shutil
import socket
import struct
import subprocess
import tempfile
import termios
from contextlib import contextmanager
from pathlib import Path

from harness import BUILD, ROOT, SLOWDOWN, slow_settings, wait_until

NOBODY = 65534
TINY_SCRIPT = r"""
step "Copying the shell"
install -D "$BASH" "$ROOT/bin/bash"
for library in $(ldd "$BASH" | grep -o '/[^ ]*'); do
	install -D "$library" "$ROOT$library"
done
install -D "$(find /usr/lib* -maxdepth 3 -name libstdbuf.so -print -quit)" "$ROOT/usr/libexec/coreutils/libstdbuf.so"
add_libraries() { echo "$*" >"$ROOT/libraries"; }
"""
DOUBLING = {
    "name": "doubling",
    "files": [{"lines": ["read -r n", "echo $((2 * n))"]}],
    "stdin": "21\n",
    "stdout": "42\n",
}


def write_recipe(parent, name="tiny", more="", sample=DOUBLING):
    """A bundle of the host's Bash, whose language is NAME-sh, in files named *.NAME. /mark holds its version."""
    folder = Path(parent) / name
    folder.mkdir(parents=True, exist_ok=True)
    language = {
        "id": f"{name}-sh",
        "extensions": [f".{name}"],
        "default_file": f"main.{name}",
        "version_command": ["bash", "-c", 'echo "$(</mark)"'],
        "run": ["bash", "{entry}", "{args}"],
    }
    manifest = {"format": 1, "bundle": name, "versions": ["2.0", "1.0"], "languages": [language]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "samples.json").write_text(json.dumps([{"language": language["id"], **sample}]))
    (folder / "recipe.sh").write_text(f'{TINY_SCRIPT}echo "$VERSION" >"$ROOT/mark"\n{more}\n')
    return folder


class Home:
    """An instance with no server. Its `listen` address is a socket of ours that refuses connections."""

    def __init__(self):
        self.path = Path(tempfile.mkdtemp(prefix="squashbox-test-", dir="/var/tmp"))
        self.path.chmod(0o755)
        self.bundles = self.path / "bundles"
        self.program = BUILD / "squashbox"
        self.deaf = socket.socket()
        self.deaf.bind(("127.0.0.1", 0))
        self.listen = f"127.0.0.1:{self.deaf.getsockname()[1]}"
        settings = {"listen": self.listen, **slow_settings()}
        (self.path / "squashbox.ini").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SQUASHBOX_", "CHADBOX_")) and name != "NO_COLOR"
        }
        self.env = {**kept, "SQUASHBOX_HOME": str(self.path), "TERM": "xterm", "no_proxy": "*"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.deaf.close()
        shutil.rmtree(self.path)

    def ship(self, *names):
        """Use a copy of the program, which anyone can run, and which comes with only these tiny recipes."""
        recipes = self.path / "bin/source/languages"
        (recipes / "common").mkdir(parents=True)
        for script in ("build.sh", "recipe-lib.sh", "conformance.json"):
            shutil.copy(ROOT / "languages/common" / script, recipes / "common")
        for webserver in ("nginx", "caddy"):
            shutil.copytree(ROOT / webserver, recipes.parent / webserver)
        self.program = Path(shutil.copy(self.program, self.path / "bin"))
        shutil.copy(BUILD / "squashbox-init", self.path / "bin")
        for name in names:
            write_recipe(recipes, name)
        return recipes

    def command(self, *arguments):
        return [str(self.program), *map(str, arguments)]

    def run(self, *arguments, status=0, env=None, wrapper=(), **options):
        """Run to the end, and check the exit status unless that is None."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options = {"stdout": subprocess.PIPE, "text": True, "cwd": self.path, **options}
        done = subprocess.run(
            [*wrapper, *self.command(*arguments)],
            env={**self.env, **(env or {})},
            stderr=subprocess.PIPE,
            timeout=300 * SLOWDOWN,
            **options,
        )
        assert status in (None, done.returncode), (arguments, done.returncode, done.stdout, done.stderr)
        assert "Sanitizer" not in str(done.stderr), done.stderr
        return done

    def refusal(self, *arguments, status=1, **options):
        return self.run(*arguments, status=status, **options).stderr

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def files(self):
        return sorted(path.name for path in self.bundles.glob("*"))

    @contextmanager
    def started(self, *arguments, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        with subprocess.Popen(self.command(*arguments), env=self.env, cwd=self.path, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def terminal(self, *arguments, env=None):
        return Terminal(self.command(*arguments), {**self.env, **(env or {})}, self.path)


class Terminal:
    """A command on a pseudo-terminal of 100 columns. `text` is all that it has shown."""

    def __init__(self, command, env, cwd):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 100, 0, 0))
        self.process = subprocess.Popen(
            ["env", "--default-signal", "setsid", "--ctty", *command],
            env=env,
            cwd=cwd,
            stdin=slave,
            stdout=slave,
            stderr=slave,
        )
        os.close(slave)
        self.shown, self.seen = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        print(self.text)
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    @property
    def text(self):
        return self.shown.decode(errors="replace").replace("\r\n", "\n")

    def read(self):
        try:
            while select.select([self.master], [], [], 0)[0] and (data := os.read(self.master, 65536)):
                self.shown += data
        except OSError:
            pass  # Nothing holds the other end any more.

    def expect(self, text):
        """Wait for `text` to appear after what was last waited for."""
        wait_until(lambda: self.read() or text.encode() in self.shown[self.seen :], repr(text))
        self.seen = self.shown.index(text.encode(), self.seen) + len(text.encode())

    def type(self, text):
        os.write(self.master, text.encode())

    def answer(self, prompt, line):
        self.expect(prompt)
        self.type(line + "\n")

    def wait(self):
        wait_until(lambda: self.read() or self.process.poll() is not None, "the command to end")
        self.read()
        return self.process.returncode
