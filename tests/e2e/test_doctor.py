"""`perfregion doctor`, and `list` without privileges."""

import os
import re
from pathlib import Path

import pytest
from harness import PERFREGION, build, countable, run, succeed
from machines import host, model
from sysfs import describe_hybrid, listing, write_tree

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
FEATURES = ["markers", "hooks", "loops", "callers", "native events", "simulator"]


def doctor(*prefix, env=None, launcher=PERFREGION):
    """Each subject's verdict and text, on one line."""
    result = run(*prefix, launcher, "doctor", env=env)
    lines = re.sub(r"\n +", " ", result.stdout).splitlines()
    found = {line[9:25].strip(): f"{line[:9].strip()}: {line[25:]}" for line in lines}
    assert list(found) == SUBJECTS + FEATURES, result.stdout + result.stderr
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
        ("--hybrid 1000 --no-rdpmc", "hybrid cores", "note: .* without rdpmc"),
        ("--hybrid 1000 --small-counters 4", "counters", "ok: 6 and 4 "),
        ("--dead branch-misses", "PMU", r"note: .* Dead: branch-misses\. .* hypervisor"),
        ("--dead cycles --dead loads", "PMU", r"note: .* Dead: cycles, L1-dcache-loads\. "),
        ("--dead instructions", "PMU", r"problem: .* Dead: instructions\. "),
        ("--counters 2 --stolen 2", "PMU", "note: .* none got a counter"),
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
    assert "--cap-add PERFMON" in found["PMU"]
    assert "simulate" not in found["PMU"]


@pytest.mark.parametrize("refusal", ["EACCES", "EPERM"])
def test_a_denial_leads_with_the_sysctl_and_how_to_keep_it(refusal):
    write_tree(Path("root"), {"proc/sys/kernel/perf_event_paranoid": 3, ".dockerenv": ""})
    refused = build("without_perf.c", f"-DREFUSAL={refusal}")
    text = run(refused, PERFREGION, "doctor", env={"PERFREGION_DOCTOR_ROOT": "root"}).stdout
    commands = re.findall(r"^ {27}(.*)", text, re.MULTILINE)
    assert commands[:2] == [
        "sudo sysctl kernel.perf_event_paranoid=2",
        "echo kernel.perf_event_paranoid=2 | sudo tee /etc/sysctl.d/99-perfregion.conf",
    ]
    assert ("--cap-add PERFMON" in text) == (refusal == "EPERM")
    assert "Lower it on the host" in " ".join(text.split())
    assert "simulate" not in text.split(" markers ")[0]


def test_a_level_that_allows_counting_is_not_blamed():
    write_tree(Path("root"), {"proc/sys/kernel/perf_event_paranoid": 2})
    found = doctor(build("without_perf.c", "-DREFUSAL=EACCES"), env={"PERFREGION_DOCTOR_ROOT": "root"})
    assert "security module" in found["PMU"]
    assert "sudo" not in found["PMU"]


def test_root_in_a_container_is_not_told_to_be_root():
    container = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if run(*container, "true").returncode != 0:
        pytest.skip("needs a mount namespace")
    Path("level").write_text("3\n")
    script = 'mount --bind level /proc/sys/kernel/perf_event_paranoid && exec "$@"'
    refused = [*container, "sh", "-c", script, "sh", build("without_perf.c", "-DREFUSAL=EACCES")]
    text = " ".join(succeed(*refused, PERFREGION, "list", "--all", "page-faults").stdout.split())
    assert "root lacks CAP_SYS_ADMIN" in text
    assert "on the host: sudo sysctl kernel.perf_event_paranoid=2" in text
    assert "run as root" not in text


def test_list_tells_a_dead_counter_from_a_zero_that_may_be_true():
    machine = model("auto", "--dead", "branch-misses", "--dead", "instructions")
    working = listing("branch*", machine=machine)
    assert working.keys() == {"branch", "branches"}
    assert working["branch"].endswith("without instructions, branch-misses")
    everything = listing("--all", "branch-misses", machine=machine)
    assert "[not here: 1]" in everything["branch-misses"]
    assert "never counts" in everything["1"]
    assert listing("r00c0", machine=machine) == {}
    assert listing("r1234", machine=machine)["r1234"].endswith("[0 in a trial]")
    assert "trial" not in listing("r00c0")["r00c0"]


def test_a_counter_that_never_ran_is_not_called_dead():
    assert "instructions" in listing("instructions", machine=model("auto", "--counters", 2, "--stolen", 2))
