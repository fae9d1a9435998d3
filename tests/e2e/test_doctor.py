"""`perfregion doctor`, and `list` without privileges."""

import re
from pathlib import Path

import pytest
from harness import PERFREGION, build, countable, run, succeed
from machines import host, model
from sysfs import describe_hybrid, write_tree

SUBJECTS = [
    "PMU",
    "counters",
    "rdpmc",
    "hybrid cores",
    "paranoid level",
    "container",
    "NMI watchdog",
    "governor",
]


def doctor(*prefix, env=None, launcher=PERFREGION):
    """Each subject's verdict and text, on one line."""
    result = run(*prefix, launcher, "doctor", env=env)
    lines = re.sub(r"\n +", " ", result.stdout).splitlines()
    found = {line[9:25].strip(): f"{line[:9].strip()}: {line[25:]}" for line in lines}
    assert list(found) == SUBJECTS, result.stdout + result.stderr
    assert result.returncode == any(text.startswith("problem") for text in found.values())
    return found


@pytest.mark.parametrize(
    ("options", "subject", "expected"),
    [
        ("", "PMU", "ok: "),
        ("", "rdpmc", "ok: "),
        ("--counters 4", "counters", "ok: 4 general"),
        (
            "--counters 5 --stolen 2",
            "counters",
            "note: 5 general.* holds 2 sudo sysctl kernel.nmi_watchdog=0",
        ),
        ("--no-rdpmc", "rdpmc", r"note: .* echo 1 \| sudo tee"),
        ("--hybrid 1000", "hybrid cores", "note: .*cpu_atom.* taskset -c 0-4095 "),
        ("--hybrid 1000", "counters", "ok: 6 and 6 "),
    ],
)
def test_the_models_pmu(options, subject, expected):
    env = describe_hybrid() if "hybrid" in options else None
    assert re.match(expected, doctor(*model("auto", *options.split()).require().prefix, env=env)[subject])


def test_no_pmu_offers_the_simulator():
    if "hardware" in countable():
        pytest.skip("needs a machine without a PMU")
    report = host("auto").profile(build("one_region.c"), events="L2-misses,cpu/event=1/,page-faults").report
    assert report.event("L2-misses")["canonical"] == "L2-misses:u"
    advice = doctor()["PMU"]
    assert "apt install valgrind" in advice
    for text in (advice, report.event("L2-misses")["reason"], report.event("cpu/event=1/")["reason"]):
        assert "no PMU" in text
        assert "perfregion run --mode simulate" in text


@pytest.mark.parametrize(
    ("watchdog", "governor", "verdict"), [(1, "powersave", "note"), (0, "performance", "ok")]
)
def test_system_settings(watchdog, governor, verdict):
    host().require()
    files = {
        ".dockerenv": "",
        "proc/sys/kernel/nmi_watchdog": watchdog,
        "sys/devices/system/cpu/cpufreq/policy0/scaling_governor": "performance",
        "sys/devices/system/cpu/cpufreq/policy1/scaling_governor": governor,
    }
    write_tree(Path("root"), files)
    found = doctor(env={"PERFREGION_DOCTOR_ROOT": "root"})
    assert found["container"].startswith("ok: Docker")
    for subject in ("NMI watchdog", "governor"):
        assert found[subject].startswith(verdict)
        assert ("sudo" in found[subject]) == (verdict == "note")


def test_without_privileges(public_directory, unprivileged):
    host().require()
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() != "2":
        pytest.skip("needs kernel.perf_event_paranoid=2")
    launcher = public_directory / "bin/perfregion"
    assert doctor(*unprivileged, launcher=launcher)["paranoid level"].endswith("perf_event_paranoid=1")
    listed = succeed(*unprivileged, launcher, "list").stdout
    assert "context-switches" in listed
    assert "cpu-migrations" not in listed
    assert "paranoid" in succeed(*unprivileged, launcher, "list", "--all", "cpu-migrations").stdout


def test_a_seccomp_profile_is_the_containers_problem():
    host().require()
    found = doctor(build("without_perf.c"), env={"PERFREGION_DOCTOR_ROOT": "nowhere"})
    assert found["container"].startswith("problem")
    assert "--cap-add PERFMON" in found["container"]
