"""Calls to /api/v2, as its clients make them."""

from harness import wait_until

EXECUTE = "/api/v2/execute"
SESSION = "/api/v2/session"


def files(source, *more_files):
    return [{"content": source}, *({"name": name, "content": content} for name, content in more_files)]


def job(language, source, *more_files, **fields):
    return {"language": language, "version": "*", "files": files(source, *more_files), **fields}


def execute(client, language, source, *more_files, **fields):
    return client.ok(EXECUTE, job(language, source, *more_files, **fields))


def refusal(reply):
    return reply.status, reply.json["message"]


def start_body(language, source, *more_files, mode="run", **fields):
    options = {name: fields.pop(name) for name in ("native", "keep_tail") if name in fields}
    execution = {"language": language, "files": files(source, *more_files), "stdin": "", "args": [], **fields}
    return {"action": "start", "mode": mode, **options, "execution": execution}


class Session:
    """Leaving a `with` block stops it, as a server that drains would wait for it."""

    def __init__(self, client, language, source, *more_files, user="ana", **fields):
        self.client, self.headers = client, {"x-scripticx-user": user}
        self.started = client.ok(SESSION, start_body(language, source, *more_files, **fields), headers=self.headers)
        self.headers["x-scripticx-session"] = self.started["token"]
        self.seen = self.sequence = 0
        self.text = {"stdout": "", "stderr": "", "system": ""}

    def act(self, **body):
        return self.client.post(SESSION, body, headers=self.headers)

    def send(self, text, eof=False):
        self.sequence += 1
        assert self.act(action="input", sequence=self.sequence, text=text, eof=eof).json == {"ok": True}

    def get(self, after=0):
        return self.client.get(f"{SESSION}?after={after}", headers=self.headers)

    def poll(self):
        reply = self.get(self.seen)
        assert reply.status == 200, reply.body
        for event in reply.json["events"]:
            assert event["seq"] > self.seen
            self.seen = event["seq"]
            self.text[event["stream"]] += event["text"]
        return reply.json

    def wait_for(self, stdout):
        wait_until(lambda: self.poll()["phase"] in ("exited", "error") or self.text["stdout"] == stdout, stdout)
        assert self.text["stdout"] == stdout, self.text

    def end(self):
        """Polls as the real client does: the first final reply is the last."""
        return wait_until(lambda: (reply := self.poll())["phase"] in ("exited", "error") and reply, "the end", 180)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.act(action="stop")
