"""The manual's links and paths exist, and its commands work as they are written there."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, PERFREGION, ROOT, countable, need, run, succeed
from jobs import mpirun

TUTORIAL = ROOT / "docs/guides/tutorial.md"
MAP = ROOT / "docs/internals/map.md"
SESSION = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Their subfolders are data, or a language's own layout.
MAPPED_WHOLE = ("tests/programs/", "tests/recordings/", "tests/fuzz/inputs/", "examples/languages/")
MAPPED_WHOLE += ("markers/python/", "markers/rust/")
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def name_of(path):
    return str(path.relative_to(ROOT))


def source_files():
    listing = run("git", "-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard", cwd=ROOT)
    if listing.returncode != 0:
        pytest.skip("needs a git checkout")
    return [ROOT / name for name in listing.stdout.splitlines() if (ROOT / name).is_file()]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the project."""
    found = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / to).resolve() if to else page, at) for to, at in found if "://" not in to]


def test_every_link_leads_somewhere():
    pages = [file for file in source_files() if file.suffix == ".md"]
    assert set(MANUAL) <= set(pages)
    broken = [
        f"{name_of(page)}: {file}#{anchor}"
        for page in pages
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert set(MANUAL[1:]) <= {file for file, _ in links(ROOT / "README.md")}


def test_every_page_that_the_source_names_exists():
    named = {
        (name_of(file), page)
        for file in source_files()
        for page in re.findall(r"\bdocs/[\w/-]+\.md\b", file.read_text(errors="replace"))
    }
    assert len(named) > 10
    assert [(file, page) for file, page in named if not (ROOT / page).exists()] == []


def test_every_source_path_that_the_manual_names_exists():
    tops = {file.relative_to(ROOT).parts[0] for file in source_files()}
    named = {
        (name_of(page), path)
        for page in MANUAL
        for path, top in re.findall(r"`(([\w.]+)/[\w./-]*)[` ]", prose(page))
        if top in tops
    }
    assert len(named) > 100
    assert [(page, path) for page, path in named if not (ROOT / path).exists()] == []


def test_the_map_has_every_folder():
    folders = {f"{folder}/" for file in source_files() for folder in file.relative_to(ROOT).parents[:-1]}
    wanted = {name for name in folders if name in MAPPED_WHOLE or not name.startswith(MAPPED_WHOLE)}
    first_cells = "".join(re.findall(r"^\| (`[^|]*)", MAP.read_text(), re.MULTILINE))
    assert set(re.findall(r"`([^`]+)`", first_cells)) == wanted


def commands_of(page):
    """Each command of the page's sessions, with its lines of continuation."""
    sessions = "".join(SESSION.findall(page.read_text()))
    commands = re.findall(r"^\$ (.*\n(?:> .*\n)*)", sessions, re.MULTILINE)
    return [command.replace("\n> ", "\n").strip() for command in commands]


def in_one_shell(commands, **variables):
    """What each command printed. They must all succeed."""
    divider = "=== next command ==="
    script = "".join(f"{command}\n[[ $? == 0 ]] || exit 1\necho '{divider}'\n" for command in commands)
    result = succeed("bash", "-o", "pipefail", "-c", f"exec 2>&1 < /dev/null\n{script}", env=variables)
    return list(zip(commands, result.stdout.split(f"{divider}\n")[:-1], strict=True))


def printed_by(session, words):
    return [output for command, output in session if words in command]


def with_the_command():
    return {"PATH": f"{PERFREGION.parent}:{os.environ['PATH']}"}


@pytest.fixture
def _checkout():
    """Makes the working directory a checkout that has been built."""
    need("software" in countable(), "perf_event_open: sysctl kernel.perf_event_paranoid=2")
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")
    Path("build").mkdir()
    for folder in ("bin", "lib"):
        Path("build", folder).symlink_to(BUILD / folder)
    for folder in ("examples", "markers"):
        Path(folder).symlink_to(ROOT / folder)


@pytest.mark.usefixtures("_checkout")
def test_the_tutorial_finds_the_line_and_gates_the_fix():
    session = in_one_shell(commands_of(TUTORIAL))

    (picked,) = printed_by(session, "--auto")
    assert re.search(r"^  perfregion run .*-f add_up\b", picked, re.MULTILINE), picked

    # It has over nine tenths of hundreds of samples.
    (hot,) = printed_by(session, "--hot")
    hottest = re.search(r"^ +orders\.c:(\d+) ", hot, re.MULTILINE)[1]
    source = (ROOT / "examples/tutorial/orders.c").read_text()
    assert f"on line {hottest}," in " ".join(TUTORIAL.read_text().split())
    assert source.splitlines()[int(hottest) - 1].strip().startswith("while (totals[slot]")
    assert re.search(r"^```c\n(.*?)^```", TUTORIAL.read_text(), re.MULTILINE | re.DOTALL)[1] in source

    def per_order(report):
        (region,) = json.loads(report)["regions"]
        return region["metrics"]["instructions_per_op"]

    assert per_order(Path("build/tutorial/baseline.json").read_text()) < 40
    assert per_order(succeed(PERFREGION, "report", "--format", "json", cwd="build/tutorial").stdout) > 700
    assert "add_up, per operation" in printed_by(session, "diff before after")[0]

    # The fix leaves the program's answer as it was.
    assert len(set(re.findall(r"^customer .*", "".join(printed_by(session, "100000")), re.MULTILINE))) == 1
    passed, failed = printed_by(session, "sh gate.sh")
    assert passed == "exit status 0\n"
    assert "Gate instructions=2% failed: add_up" in failed
    assert failed.endswith("exit status 1\n")


def quick_start():
    """What it prints where the packages are installed and the build is up to date."""
    Path("scripts").mkdir()
    shutil.copy(ROOT / "scripts/quickstart", "scripts")
    for done in ("install-packages", "build"):
        Path("scripts", done).symlink_to(shutil.which("true"))
    return succeed("sh", "-c", "scripts/quickstart 2>&1", env={"BUILD": "build"}).stdout


def suggestions_in(printed):
    return re.findall(r"^  ([a-z].*)", printed.partition("What to try next")[2], re.MULTILINE)


@pytest.mark.usefixtures("_checkout")
def test_the_quick_start_prints_one_report_and_what_to_try():
    printed = quick_start()
    assert printed.count("\nperfregion: build/grid\n") == printed.count("\nregion ") == 1
    calls = re.findall(r"^(fill|by rows|by columns) +(\d+) ", printed, re.MULTILINE)
    assert sorted(calls) == [("by columns", "10"), ("by rows", "10"), ("fill", "1")]
    for_counts = "-e cache" if "hardware" in countable() else "--mode simulate"
    assert f"perfregion run {for_counts} build/grid" in suggestions_in(printed)


@pytest.mark.slow
@pytest.mark.usefixtures("_checkout")
def test_what_the_quick_start_suggests_works():
    # doctor exits with 1 where there is no PMU.
    commands = [line.replace("doctor", "doctor || [[ $? == 1 ]]") for line in suggestions_in(quick_start())]
    session = in_one_shell(commands)
    assert "by columns against by rows" in printed_by(session, "diff")[0]
    assert "sum += grid[y][x]" in printed_by(session, "--hot")[0]


@pytest.mark.slow
@pytest.mark.usefixtures("_checkout")
@pytest.mark.parametrize(
    "page", [page for page in MANUAL if page != TUTORIAL and commands_of(page)], ids=name_of
)
def test_a_pages_commands_work_after_the_quick_start(page):
    quick_start()
    for command, output in in_one_shell(commands_of(page), **with_the_command()):
        assert not re.search(r"^warning: (?!hooks made)", output, re.MULTILINE), command


def test_the_batch_job_gives_one_report_of_all_ranks_and_threads():
    need("software" in countable(), "perf_event_open: sysctl kernel.perf_event_paranoid=2")
    launch = " ".join(mpirun("-np", "2"))
    page = (ROOT / "docs/guides/mpi.md").read_text()
    assert (ROOT / "examples/cluster/job.sbatch").read_text() in page
    for folder in ("examples", "markers"):
        Path(folder).symlink_to(ROOT / folder)
    # In place of Slurm. The shift drops --cpus-per-task.
    slurm = f"""
        srun() {{ shift; {launch} "$@"; }}
        sbatch() {{ export SLURM_JOB_ID=7 SLURM_CPUS_PER_TASK=2; source "$1"; }}"""
    commands = re.findall(r"^    ((?:mpicc|sbatch) .*)", page, re.MULTILINE)
    session = in_one_shell([slurm, *commands], OMP_WAIT_POLICY="passive", **with_the_command())

    assert printed_by(session, "job.sbatch")[0].count("perfregion: ./heat") == 1
    report = json.loads(succeed(PERFREGION, "report", "heat-7", "--format", "json").stdout)
    parallel = re.search(r"`(omp:heat\.c:\d+)`", page)[1]
    assert {tuple(region["path"]): region["calls"] for region in report["regions"]} == {
        ("exchange",): 200,
        ("spread",): 200,
        ("spread", parallel): 200,
        (parallel,): 200,
    }
    assert [rank["rank"] for rank in report["ranks"]] == [0, 1]
