"""A recording, as `perfregion report` shows it."""

import json

from harness import PERFREGION, succeed

UNCOUNTED = ("not-counted", "unsupported", "denied")


class Report(dict):
    """The JSON report. Loading one checks what must hold for all."""

    def __init__(self, recording):
        self.recording = recording
        super().__init__(json.loads(self.text("--format", "json")))
        for region in self["regions"]:
            assert "time" in region["counts"]
            for count in region["counts"].values():
                if count["status"] in UNCOUNTED:
                    assert all(count[key] is None for key in ("value", "raw", "self", "min", "median", "max"))
                else:
                    assert count["value"] >= 0

    def text(self, *options):
        return succeed(PERFREGION, "report", self.recording, *options).stdout

    @property
    def paths(self):
        return {tuple(region["path"]) for region in self["regions"]}

    def named(self, name):
        return [region for region in self["regions"] if region["name"] == name]

    def region(self, name):
        found = self.named(name)
        assert len(found) == 1, f"{len(found)} regions named {name!r} among {self.paths}"
        return found[0]

    def count(self, name, event):
        return self.region(name)["counts"][event]

    def event(self, name):
        (found,) = (event for event in self["events"] if event["name"] == name)
        return found

    def warnings(self, kind=None):
        return [warning["message"] for warning in self["warnings"] if kind in (None, warning["kind"])]
