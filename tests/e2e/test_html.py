"""The report's page, as Chromium shows it."""

import copy
import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, build, need, succeed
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
    "--window-size=1400,900",
]
# What a test's script may use. It returns what it saw.
PROBE = """<script>
const all = (selector) => Array.from(document.querySelectorAll(selector));
const texts = (selector) => all(selector).map((node) => node.textContent);
const click = (selector, text) => all(selector).find((node) => node.textContent === text).click();
const names = () => texts("#regions .label");
const chosen = () => all("tr[aria-selected=true]")[0];
const press = (key) => document.activeElement.dispatchEvent(
  new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
const type = (text) => {
  all("input")[0].value = text;
  all("input")[0].dispatchEvent(new Event("input"));
};
const figures = () =>
  Object.fromEntries(all("#detail dt").map((name) => [name.textContent, name.nextSibling.textContent]));
const listed = (part) =>
  all(`#detail .${part} tr`).slice(1).map((row) => Array.from(row.cells, (cell) => cell.textContent));
const isInView = (node, around = document.documentElement) => {
  const [inner, outer] = [node.getBoundingClientRect(), around.getBoundingClientRect()];
  return inner.top >= Math.max(outer.top, 0) && inner.bottom <= Math.min(outer.bottom, innerHeight) + 1;
};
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


def charts_of(page, row):
    """Those of the page faults of a row of the tree."""
    tree = json.loads(re.search('id="report-data">(.*?)</script>', page, re.DOTALL)[1])["tree"]
    return tree["charts"][str(tree["regions"][row])][1]


QUESTIONS = """
    const result = { status: texts(".status")[0], opened: names(), first: texts("#detail h2") };
    click("button", "Flat");
    result.mostSelf = names().slice(0, 5);
    click("button", "page-faults");
    result.mostFaults = names().slice(0, 2);
    type("alloc");
    result.flat = { names: names(), figures: figures(), callers: listed("callers"), paths: listed("paths") };
    press("ArrowRight");
    result.callerRows = names().slice(0, 3);
    click("button", "Tree");
    result.tree = { status: texts(".status")[0], path: texts("#detail .outer"), total: figures().total,
                    sum: listed("sum"), callers: listed("callers"), drawn: names().length,
                    isInView: isInView(chosen(), all(".scroll")[0]) && isInView(all("#detail dl")[0]) };
    all("#regions table")[0].focus();
    press("End");
    result.last = { name: chosen().cells[0].textContent, figures: figures(),
                    isInView: isInView(chosen(), all(".scroll")[0]) };
    type("no such name");
    result.none = names();
    type("");
    click("button", "time");
    press("Home");
    result.keys = ["Left", "Down", "Right", "Right", "Left", "Up"].map((way) => {
      press(`Arrow${way}`);
      return texts("#detail h2")[0];
    });
    return result;
"""


def test_a_report_of_3000_paths_answers_the_usual_questions():
    report = host().profile(build("many_paths.c")).report
    assert len(report.paths) == 3019
    seen = seen_in(report.text("--format", "html"), QUESTIONS)

    # It opens along the costliest path: 30 modules, and what is directly in one.
    assert seen["status"].startswith("3,019 paths.")
    assert seen["opened"][:2] == ["module 20", "third"]
    assert (len(seen["opened"]), seen["first"]) == (30 + 34, ["third"])

    assert seen["mostSelf"] == ["first", "second", "third", "fourth", "fifth"]
    assert seen["mostFaults"] == ["alloc", "once"]

    flat, tree = seen["flat"], seen["tree"]
    assert (flat["names"], flat["figures"]["calls"], flat["figures"]["total"]) == (["alloc"], "990", "1,099")
    assert tree["sum"] == [["alloc", "990", "1,099", "1,099"]]

    # The costliest caller is not that of the costliest path.
    callers = [["in step 7", "30", "90", "90"], ["in step 3", "30", "79", "79"]]
    assert flat["callers"][:2] == tree["callers"][:2] == callers
    assert seen["callerRows"] == ["alloc", "in step 7", "in step 3"]
    assert flat["paths"][0] == ["module 4 \u203a step 3 \u203a", "1", "50", "50"]
    assert (tree["path"], tree["total"]) == (["module 4 \u203a step 3 \u203a "], "50")

    assert tree["status"] == "990 of 3,019 paths match."
    assert tree["isInView"]
    assert tree["drawn"] < 150
    last = seen["last"]
    assert (last["name"], last["figures"]["total"], last["isInView"]) == ("alloc", "1", True)
    assert seen["none"] == []
    top, second, inner, *back = (seen["keys"][i] for i in (0, 1, 3, 4, 5))
    assert (top, second[:6], back) == ("module 20", "module", [second, top])
    assert inner in ("first", "second", "fourth", "fifth")


def test_the_tree_sorts_and_folds_and_the_charts_follow_the_choice():
    script = """
        click(".tabs button", "page-faults");
        const result = { first: names() };
        result.bars = all("#regions td[style*=bar]").map((cell) => cell.style.cssText);
        click("#regions th button", "total");
        result.ascending = names();
        click("#regions td", "batch");
        result.heading = texts("#detail hgroup");
        result.figures = figures();
        result.warnings = texts("#detail p.warning");
        result.hints = texts("#detail svg title");
        result.broken = all("#detail svg").some((svg) => /NaN|Infinity|undefined/.test(svg.innerHTML));
        all("#regions .fold")[0].click();
        return { ...result, folded: names() };
    """
    seen = seen_in(page_of("cold", 200), script)
    assert seen["first"] == ["all", "batch", "a small one"]
    assert "100.0%" in seen["bars"][0]
    assert seen["ascending"] == ["all", "a small one", "batch"]
    assert seen["folded"] == ["all"]
    assert seen["heading"] == ["all \u203a batch"]
    assert [seen["figures"][name] for name in ("total", "median", "max")] == ["263", "1", "40"]
    assert seen["warnings"] == ["The first call was cold: 40 against a usual 1."]
    assert {"call 1: 40", "call 101: 25", "call 200: 1", "1: 198 calls", "25: 1 call"} <= set(seen["hints"])
    assert not seen["broken"]


def test_a_slow_call_is_marked_on_an_axis_with_elapsed_time():
    report = host().profile(build("series.c"), "spike", env=SERIES).report
    calls = report.region("request")["series"]
    # On a busy machine, another call may have been slower still.
    slowest = max(range(len(calls)), key=lambda i: calls[i]["counts"]["time"])
    script = """
        const box = (node) => node.getBoundingClientRect();
        const dot = all(".series circle.slow")[0];
        return { hint: dot.textContent, size: box(dot).width, label: texts(".series text.slow"),
                 isAbove: box(dot).top < box(all(".series .mean")[0]).top,
                 ticks: texts(".series text.along"), words: texts(".series text") };
    """
    seen = seen_in(report.text("--format", "html"), script)

    def nanoseconds(text):
        number, unit = text.split()
        return pytest.approx(float(number) * 1000 ** ("ns", "us", "ms", "s").index(unit), rel=0.01)

    number, took, began = re.fullmatch("call (.*): (.*), at (.*)", seen["hint"]).groups()
    assert (number, seen["label"]) == (f"{slowest + 1:,}", [took])
    assert calls[slowest]["counts"]["time"] == nanoseconds(took)
    assert calls[slowest]["start_ns"] == nanoseconds(began)
    assert seen["size"] >= 8
    assert seen["isAbove"]
    assert seen["ticks"][::2] == ["1", "500", "1,000", "1,500", "2,000"]
    starts = [calls[number - 1]["start_ns"] for number in (1, 500, 1000, 1500, 2000)]
    assert starts == [nanoseconds(text) for text in seen["ticks"][1::2]]
    assert {"logarithmic axis", "elapsed"} <= set(seen["words"])


def test_callers_are_named_and_flat_has_one_view():
    report = host().profile(build("series.c", "-g"), "sites", settings={"callers": 1}).report
    script = """
        click("button", "page-faults");
        press("ArrowRight");
        return { buttons: texts(".tabs button"), rows: names(), callers: listed("callers") };
    """
    seen = seen_in(report.text("--format", "html", "--flat"), script)
    assert "Tree" not in seen["buttons"]
    assert [total for _, _, total, _ in seen["callers"]] == ["2", "1"]
    assert seen["rows"] == ["batch", *(name for name, *_ in seen["callers"])]
    assert all("main (series.c:" in name for name in seen["rows"][1:])


def test_without_time_it_ranks_by_the_first_counted_event():
    need(shutil.which("valgrind"), "valgrind")
    succeed(PERFREGION, "run", "--mode", "simulate", "-o", "simulated", build("ranked.c"))
    page = succeed(PERFREGION, "report", "simulated", "--format", "html").stdout
    seen = seen_in(
        page, 'return { names: names(), pressed: texts("[aria-pressed=true]"), first: texts("#detail h2") };'
    )
    names = ["query", "probe", "scan", "middle", "build"]
    assert seen == {"names": names, "pressed": ["Tree", "instructions"], "first": ["probe"]}


def test_a_name_stays_text():
    name = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp;{{script}}"
    page_of("named", name + "\udcff\x1b")
    page = page_of("named", name + "\udcff\x1b")
    script = """
        type("<img");
        return { names: names(), heading: texts("#detail h2"), changed: texts("#diff .path"),
                 images: all("img").length };
    """
    shown = name + r"\xFF\x1B"
    seen = seen_in(page, script)
    assert seen.pop("changed")[0].startswith(name)
    assert seen == {"names": [shown], "heading": [shown], "images": 0}


def test_without_a_series_it_has_distributions_threads_and_the_run_before():
    assert 'id="diff"' not in page_of("ramp", 3, env=None)
    script = """
        click(".tabs button", "page-faults");
        return { charts: texts(":is(.threads, .bins, .series) h3"), bars: texts(".balance span:not(.muted)"),
                 changed: texts("#diff td:first-child"), loaded: performance.getEntriesByType("resource") };
    """
    page = page_of("turns", env=None)
    seen = seen_in(page, script)
    assert seen["charts"] == ["Threads", "Distribution, from the histogram"]
    assert seen["bars"] == ["16", "6", "3"]
    assert "page-faults" in seen["changed"]
    assert seen["loaded"] == []
    assert sum(calls for _, _, calls in charts_of(page, 0)["bins"]) == 7


def test_the_diff_has_every_row_and_sorts_by_the_picked_event():
    saved = host().profile(build("series.c"), "named", "region").report
    (template,) = saved["regions"]

    def save(file, counts_of):
        regions = [copy.deepcopy(template) | {"name": f"r{i}", "path": [f"r{i}"]} for i in range(500)]
        for i, region in enumerate(regions):
            for event, value in zip(("time", "page-faults"), counts_of(i), strict=True):
                region["counts"][event] |= {"value": value, "self": value, "uncertainty": 0}
        Path(file).write_text(json.dumps(saved | {"regions": regions}))
        return file

    # Region 250 gains the most faults of all, since it had none.
    old = save("old.json", lambda i: (10000, 0 if i == 250 else 1000))
    new = save("new.json", lambda i: (10000 + 10 * i, 2000 - i))
    script = """
        const paths = () => texts("#diff .path").map((text) => text.split(",")[0]);
        click("#diff .tabs button", "time");
        const result = { time: paths().slice(0, 3) };
        click("#diff .tabs button", "page-faults");
        result.faults = paths().slice(0, 3);
        const table = all("#diff table")[0];
        table.focus();
        press("End");
        return { ...result, last: paths().at(-1), isInView: isInView(chosen()),
                 hasScrolled: scrollY > 500 * 3 * 20 };
    """
    seen = seen_in(succeed(PERFREGION, "diff", old, new, "--format", "html").stdout, script)
    assert (seen["time"], seen["faults"]) == (["r499", "r498", "r497"], ["r250", "r0", "r1"])
    assert (seen["last"], seen["isInView"], seen["hasScrolled"]) == ("r499", True, True)


def test_many_calls_make_a_small_page_that_keeps_the_extremes():
    page = page_of("cold", 20000)
    charts = charts_of(page, 1)
    points = charts["series"]["points"]
    assert (charts["series"]["calls"], len(points)) == (20000, 400)
    assert {i: high for i, (_, _, high) in enumerate(points) if high > 1} == {0: 40, 200: 25}
    assert [(number, value) for number, _, value in charts["series"]["greatest"][:2]] == [
        (1, 40),
        (10001, 25),
    ]
    assert points[0][:2] == [1, pytest.approx(89 / 50)]
    assert sum(calls for _, _, calls in charts["bins"]) == 20000
    assert len(page) < 100_000


def test_the_source_has_a_bar_on_each_line_and_stays_text():
    need(shutil.which("valgrind"), "valgrind")
    options = ("--hot", "-m", "simulate", "-e", "instructions", "--report", "hot.html")
    succeed(PERFREGION, "run", *options, build("hot_lines.c", "-g"), 20000)
    script = """
        const hottest = () => all("#hot .source tr")
          .filter((row) => parseFloat(row.cells[0].textContent) > 99)
          .map((row) => [row.cells[0].style.getPropertyValue("--bar") !== "", row.cells[2].textContent]);
        const around = texts("#hot .code").length;
        const heavy = { functions: texts("#hot .functions button"), lines: hottest(), around };
        click("#regions .label", "light");
        return { heavy, light: texts("#hot .functions button")[0], bold: all("#hot b").length };
    """
    seen = seen_in(Path("hot.html").read_text(), script)
    ((has_bar, text),) = seen["heavy"]["lines"]
    assert has_bar
    assert text.startswith("    for (long i")
    assert text.endswith("/* <b>the mixing line</b> */")
    assert seen["heavy"]["around"] > 6
    assert (seen["heavy"]["functions"][0], seen["light"], seen["bold"]) == ("mix", "plain", 0)
