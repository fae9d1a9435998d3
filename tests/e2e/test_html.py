"""The report's page, as Chromium shows it."""

import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import build, need, succeed
from machines import host

SERIES = {"PERFREGION_SERIES": 1}
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# What a test's script may use. It returns what it saw.
PROBE = """<script>
const all = (selector) => Array.from(document.querySelectorAll(selector));
const texts = (selector) => all(selector).map((node) => node.textContent);
const click = (selector, text) => all(selector).find((node) => node.textContent === text).click();
const names = () => texts("#regions tr:not([hidden]) td:first-child");
const seen = document.createElement("output");
try { seen.textContent = JSON.stringify((() => { %s })()); } catch (error) { seen.textContent = error.stack; }
document.body.append(seen);
</script></body>"""


def page_of(*scene, env=SERIES):
    return host().profile(build("series.c"), *scene, env=env).report.text("--format", "html")


def seen_in(page, script):
    need(shutil.which("chromium"), "chromium")
    file = Path("page.html").resolve()
    file.write_text(page.replace("</body>", PROBE % script), encoding="utf-8")
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    profile = f"--user-data-dir={file.parent}/chromium"
    document = succeed("chromium", *FLAGS, *sandbox, profile, "--dump-dom", file.as_uri()).stdout
    answer = html.unescape(re.search("<output>(.*)</output>", document, re.DOTALL)[1])
    assert answer.startswith("{"), answer
    return json.loads(answer)


def data_of(page):
    return json.loads(re.search('id="details">(.*?)</script>', page, re.DOTALL)[1])


def test_the_tree_sorts_and_folds_and_the_charts_follow_the_choice():
    script = """
        const result = { first: names() };
        click("#regions th", "page-faults"); click("#regions th", "page-faults");
        result.ascending = names();
        click("#regions td", "batch"); click(".tabs button", "page-faults");
        result.heading = texts("#detail h2");
        result.figures = texts("#detail dd");
        result.warnings = texts("#detail .warning");
        result.hints = texts("#detail svg title");
        result.broken = all("#detail svg").some((svg) => /NaN|Infinity|undefined/.test(svg.innerHTML));
        all("#regions .fold")[0].click();
        return { ...result, folded: names() };
    """
    seen = seen_in(page_of("cold", 200), script)
    assert seen["first"] == ["all", "batch", "a small one"]
    assert seen["ascending"] == ["all", "a small one", "batch"]
    assert seen["folded"] == ["all"]
    assert seen["heading"] == ["all \u203a batch"]
    assert (seen["figures"][0], seen["figures"][-1]) == ("263", "40")
    assert seen["warnings"] == ["The first call was cold: 40 against a usual 1, 40 times as much."]
    assert {"call 1: 40", "call 101: 25", "call 200: 1", "1: 198 calls", "25: 1 call"} <= set(seen["hints"])
    assert not seen["broken"]


def test_a_name_stays_text():
    name = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp;{{script}}"
    page = page_of("named", name + "\udcff\x1b")
    script = 'return { names: names(), heading: texts("#detail h2"), images: all("img").length };'
    shown = [name + r"\xFF\x1B"]
    assert seen_in(page, script) == {"names": shown, "heading": shown, "images": 0}


def test_without_a_series_it_has_distributions_threads_and_the_run_before():
    assert 'id="diff"' not in page_of("ramp", 3, env=None)
    script = """
        click(".tabs button", "page-faults");
        return { charts: texts("#detail h3"), bars: texts(".balance span:not(.muted)"),
                 changed: texts("#diff td:first-child"), loaded: performance.getEntriesByType("resource") };
    """
    page = page_of("turns", env=None)
    seen = seen_in(page, script)
    assert seen["charts"] == ["Distribution", "Threads"]
    assert seen["bars"] == ["16", "6", "3"]
    assert "page-faults" in seen["changed"]
    assert seen["loaded"] == []
    assert sum(calls for _, _, calls in data_of(page)["regions"][0]["counts"][1]["bins"]) == 7


def test_many_calls_make_a_small_page_that_keeps_the_extremes():
    page = page_of("cold", 20000)
    count = data_of(page)["regions"][1]["counts"][1]
    points = count["series"]["points"]
    assert (count["series"]["calls"], len(points)) == (20000, 400)
    assert {i: high for i, (_, _, high) in enumerate(points) if high > 1} == {0: 40, 200: 25}
    assert points[0][:2] == [1, pytest.approx(89 / 50)]
    assert sum(calls for _, _, calls in count["bins"]) == 20000
    assert len(page) < 100_000
