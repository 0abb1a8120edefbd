"""The rows of fcgi/http/routes.def."""

import re
from dataclasses import dataclass

from harness import ROOT


@dataclass
class Route:
    method: str | None
    path: str
    dialect: str
    handler: str
    input: str
    access: str
    rate: str

    @property
    def example(self):
        return re.sub(r"\{.*?}", "x", self.path)


def read_routes():
    rows = re.findall(r"^ROUTE\((.*)\)$", text := (ROOT / "fcgi/http/routes.def").read_text(), re.MULTILINE)
    assert len(rows) == text.count("\nROUTE") > 20
    cells = (row.replace('"', "").split(", ") for row in rows)
    return [Route(None if method == "NULL" else method, *rest) for method, *rest in cells]


ROUTES = read_routes()
