"""--mode simulate, against loops and walks whose counts are known, and against cachegrind."""

import re
import shutil
import signal
from pathlib import Path

import pytest
from harness import BUILD, LIBRARY, PERFREGION, build, need, run, succeed
from machines import RECORDING, with_report
from scenarios import PROCESSES, THREADS

MISSES = "L1-dcache-load-misses,L2-misses,LLC-loads,LLC-load-misses,dTLB-load-misses,branch-misses"


@pytest.fixture(autouse=True)
def _simulator():
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")


def simulate(*words, events="instructions", status=0, launcher=PERFREGION):
    return with_report(run(launcher, "run", "-m", "simulate", "-o", RECORDING, "-e", events, *words), status)


def values(report):
    return {
        (*region["path"], event): count["value"]
        for region in report["regions"]
        for event, count in region["counts"].items()
    }


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_known_loops(compiler):
    program = build("known_loops.c", "-g", compiler=compiler)
    report = simulate(program, events="instructions,branches,L1-dcache-loads").report
    for name, n in {"16": 16, "1000": 1000, "last statement": 16, "run-time name": 16}.items():
        for event, truth in {"instructions": 2 * n + 1, "branches": n, "L1-dcache-loads": 0}.items():
            count = report.count(name, event)
            assert count["status"] == "simulated"
            assert truth - 4 <= count["min"] <= count["max"] <= truth + 4, (name, event)
    assert report.count("parent", "instructions")["median"] == pytest.approx(300, abs=16)


def test_a_deterministic_program_gives_the_same_counts():
    program = build("simulated_caches.c")
    first, second = (values(simulate(program, events=f"instructions,{MISSES}").report) for _ in range(2))
    assert first == second


def per_operation(report, name, event):
    return report.count(name, event)["value"] / report.region(name)["ops"]


def test_misses_follow_from_the_default_geometry():
    report = simulate(build("simulated_caches.c"), events=f"L1-dcache-loads,{MISSES}").report
    assert report["cache"] == "l1=32K:8,l1i=32K:8,l2=1M:16,llc=8M:16,tlb=1536:12,line=64"
    levels = ("L1-dcache-loads", "L1-dcache-load-misses", "L2-misses", "LLC-load-misses")
    for name, reaches in {"16K": 1, "40K": 2, "2M": 3, "16M": 4}.items():
        expected = [1] * reaches + [0] * (len(levels) - reaches)
        assert [per_operation(report, name, level) for level in levels] == pytest.approx(expected, abs=0.01)
    assert per_operation(report, "pages", "dTLB-load-misses") == pytest.approx(1, abs=0.01)
    assert per_operation(report, "2M", "dTLB-load-misses") == pytest.approx(0, abs=0.001)
    assert per_operation(report, "pattern", "branch-misses") == pytest.approx(0, abs=0.001)
    assert per_operation(report, "coin", "branch-misses") == pytest.approx(0.5, abs=0.02)


def test_markers_do_not_disturb_the_models():
    report = simulate(build("simulated_caches.c"), events=MISSES).report
    for event in ("L1-dcache-load-misses", "dTLB-load-misses", "branch-misses"):
        plain, marked = (report.count(name, event)["value"] for name in ("without markers", "with markers"))
        assert marked == pytest.approx(plain, abs=20), event


def test_the_geometry_can_be_changed():
    report = simulate("--cache", "l1=48K:12", build("simulated_caches.c"), events=MISSES).report
    assert report["cache"].startswith("l1=48K:12,")
    assert per_operation(report, "40K", "L1-dcache-load-misses") == pytest.approx(0, abs=0.01)


def test_the_hosts_geometry():
    size = Path("/sys/devices/system/cpu/cpu0/cache/index0/size")
    if not size.exists():
        pytest.skip("this machine does not describe its caches")
    report = simulate("--cache", "host", "true").report
    assert report["cache"].startswith(f"l1={size.read_text().strip()}:")


@pytest.mark.parametrize("cache", ["l9=1M", "l1=0", "l1=33K:7", "line=48", "llc=99999999999G", "l2=1M:0"])
def test_a_bad_geometry_is_refused(cache):
    result = run(PERFREGION, "run", "-m", "simulate", "--cache", cache, "touch", "ran")
    assert (result.returncode, Path("ran").exists()) == (125, False)
    assert "--cache" in result.stderr


@pytest.mark.parametrize("workload", [("matrix", 300), ("hash", 200_000)], ids=str)
def test_cachegrind_agrees(workload):
    program = build("workloads.c")
    report = simulate(program, *workload, events="instructions,L1-dcache-load-misses").report
    geometry = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64", "--vex-guest-chase=no"]
    options = ["--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=peer", *geometry]
    succeed("valgrind", *options, program, *workload)
    text = Path("peer").read_text()
    names = re.search("^events: (.*)", text, re.M)[1].split()
    rows = [line.split()[1:] for line in re.search(r"^fn=work\n((\d.*\n)+)", text, re.M)[1].splitlines()]
    peer = dict(zip(names, (sum(map(int, column)) for column in zip(*rows, strict=True)), strict=True))
    assert report.count("work", "instructions")["value"] == pytest.approx(peer["Ir"], abs=8)
    assert report.count("work", "L1-dcache-load-misses")["value"] == pytest.approx(peer["D1mr"], rel=0.05)


def test_what_cannot_be_simulated_says_why():
    result = simulate(build("one_region.c"), events="instructions,cycles,page-faults")
    for event in ("time", "cycles", "page-faults"):
        assert result.report.count("work", event)["status"] == "unsupported"
        assert "simulat" in result.report.event(event)["reason"]
    assert (result.report["mode"], result.report.event("instructions")["status"]) == ("simulate", "simulated")
    assert "simulated" in result.stderr


@pytest.mark.parametrize("scenario", THREADS + PROCESSES, ids=str)
def test_threads_and_processes(scenario):
    report = simulate(scenario.build()).report
    for name, truth in scenario.regions.items():
        assert report.region(name)["calls"] == truth.calls
        allowed = 4 * (truth.calls + truth.inner_calls)
        assert report.count(name, "instructions")["value"] == pytest.approx(100 * truth.units, abs=allowed)


def test_hooks_and_series():
    program = build("workloads.c")
    report = simulate("-f", "work", "--series", program, "matrix", 20).report
    marked, hooked = report.named("work")
    assert hooked["path"] == ["work", "work"]
    (call,) = hooked["series"]
    assert call["counts"]["instructions"] == hooked["counts"]["instructions"]["value"] > 20**3
    plain = simulate(program, "matrix", 20).report.count("work", "instructions")["value"]
    assert marked["counts"]["instructions"]["value"] == pytest.approx(plain, abs=8)


def test_a_library_function_that_ran_before_it_was_hooked():
    report = simulate("-f", "malloc", "-f", "getenv", "sh", "-c", "cd /").report
    assert sum(region["calls"] for region in report.named("malloc")) > 0


@pytest.mark.parametrize("wrapper", [(), ("env",)], ids=["directly", "after exec"])
def test_valgrinds_launcher_is_not_measured(wrapper):
    result = simulate("-f", "malloc", *wrapper, "sh", "-c", "cd /")
    assert len(result.report["processes"]) == 1 + len(wrapper)
    assert {count["status"] for count in result.report.region("malloc")["counts"].values()} == {
        "simulated",
        "unsupported",
    }
    assert result.report["warnings"] == []


def test_the_program_runs_as_it_would():
    script = 'read line; echo "$line $0 $1 ${GLIBCXX_FORCE_NEW-none}"; exit 7'
    result = run(PERFREGION, "run", "-m", "simulate", "sh", "-c", script, "a b", "--x", stdin="in\n")
    assert (result.returncode, result.stdout) == (7, "in a b --x none\n")
    assert result.stderr.startswith("perfregion: sh"), "Valgrind has something to say"


def test_an_instruction_that_valgrind_lacks():
    Path("wide.c").write_text('int main(void) { __asm__(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0"); }')
    succeed("gcc", "wide.c", "-o", "wide")
    report = simulate("./wide", status=-signal.SIGILL).report
    assert "-march=x86-64-v3" in report.warnings("unknown-instruction")[0]


def test_without_the_simulator(public_directory):
    result = run(public_directory / "bin/perfregion", "run", "-m", "simulate", "true")
    assert result.returncode == 125
    assert "not in this build, which found no Valgrind" in result.stderr


def test_an_installation_with_a_space_in_its_path():
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, Path("my tools") / folder, symlinks=True)
    result = simulate(build("one_region.c"), launcher="my tools/bin/perfregion")
    assert result.report.count("work", "instructions")["value"] == pytest.approx(1000, abs=4)
    assert "ld.so" not in result.stderr


def test_a_bare_preload_cannot_simulate():
    result = succeed(build("one_region.c"), env={"LD_PRELOAD": LIBRARY, "PERFREGION_MODE": "simulate"})
    assert result.stderr.count("\n") == 1
    assert "perfregion run" in result.stderr


def test_a_gate_on_simulated_counts():
    def record(name, n, *options):
        succeed(PERFREGION, "run", "-o", name, *options, build("workloads.c"), "matrix", n)

    def gate(old, new):
        return run(PERFREGION, "diff", old, new, "--fail-above", "instructions=2%").returncode

    for name, n in {"base": 50, "same": 50, "more": 51}.items():
        record(name, n, "-m", "simulate")
    record("measured", 50, "-e", "instructions")
    assert [gate("base", new) for new in ("same", "more", "measured")] == [0, 1, 2]
