"""Events from the folder that PERFREGION_EVENT_TABLES names. All tables here are made up."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, build, run, succeed
from machines import RECORDING, host, model, with_report
from sysfs import INTEL_FORMAT, describe_hybrid, describe_pmu, listing, write_tree

TABLES = "PERFREGION_EVENT_TABLES"
RETIRED = {"EventName": "MY.RETIRED", "EventCode": "0xc0", "BriefDescription": "Work\tdone"}
FULL_FORMAT = INTEL_FORMAT | {
    "umask": "config:8-15,40-47",
    "any": "config:21",
    "eq": "config:36",
    "offcore_rsp": "config1:0-63",
    "frontend": "config1:0-23",
}


def event(name, code, **fields):
    return {"EventName": name, "EventCode": code, **fields}


def write_tables(files, cpu="GenuineIntel-6-fe", named="tables"):
    """Writes ./tables, and returns the environment that selects it on a machine that describes no PMU."""
    texts = {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()}
    write_tree(Path("tables"), texts)
    Path("sysfs").mkdir(exist_ok=True)
    return {TABLES: named, "PERFREGION_CPU": cpu, "PERFREGION_SYSFS": Path("sysfs").resolve()}


def codes(env, pattern="my.*"):
    """Each event's code, or None if it is refused."""
    entries = listing("--all", "--codes", pattern, env=env, machine=host())
    found = {name: text.split(" [")[0] for name, text in entries.items() if not name.isdigit()}
    return {name: text if ":0x" in text else None for name, text in found.items()}


def reason(env, name):
    described = host("auto").profile("true", events=name, env=env).report.event(name)
    assert described["status"] == "unsupported"
    return described["reason"]


def refusal(env, name="my.retired"):
    result = run(*host().command("echo", "ran", events=name), env=env)
    assert (result.returncode, result.stdout) == (125, ""), result.stderr
    return result.stderr


def test_a_name_counts_and_its_report_needs_no_tables():
    env = write_tables({"pipeline.json": [RETIRED]})
    report = model().profile(build("one_region.c"), events="My.Retired:u", env=env).report
    assert report.event("My.Retired:u")["canonical"] == "my.retired:u"
    assert report.count("work", "My.Retired:u")["value"] == pytest.approx(1000, abs=4)
    before = succeed(PERFREGION, "report", RECORDING, env=env).stdout
    shutil.rmtree("tables")
    assert succeed(PERFREGION, "report", RECORDING, env=env).stdout == before


@pytest.mark.parametrize("bare", [False, True])
def test_a_relative_path_holds_when_the_program_moves(bare):
    env = write_tables({"pipeline.json": [RETIRED]}, named="tables/")
    machine = model().counting("my.retired")
    program = ["env", "-C", "/", build("one_region.c")]
    command = machine.preloaded(*program) if bare else machine.command(*program)
    report = with_report(run(*command, env=env)).report
    assert report.count("work", "my.retired")["value"] == pytest.approx(1000, abs=4)


def test_passes():
    env = write_tables({"pipeline.json": [RETIRED, event("my.branches", "0xc4")]}) | describe_pmu("cpu", 4)
    options = ["--passes", "-o", RECORDING, "-e", "my.retired,cpu/my.branches,name=jumps/"]
    program = build("one_region.c")
    prefix = model("read", "--counters", 1).require().prefix
    report = with_report(run(*prefix, PERFREGION, "run", *options, program, env=env)).report
    assert [report.count("work", name)["status"] for name in ("my.retired", "jumps")] == ["measured"] * 2


def test_samples():
    env = write_tables({"pipeline.json": [RETIRED]})
    report = model().profile("true", env=env, settings={"hot-event": "my.retired"}).report
    assert list(report["hot"]) == ["my.retired"]


def test_intels_fields():
    expected = {
        "4:0x4a401a3": {"EventCode": "0xA3", "UMask": "0x1", "CounterMask": "4"}
        | {"Invert": "1", "EdgeDetect": "1", "AnyThread": "1"},
        "4:0x140014a3": {"EventCode": 163, "UMask": "0X14", "CounterMask": "20", "Invert": "0"},
        "4:0x10000007f24": {"EventCode": "0x24", "UMask": "0x7f", "UMaskExt": "0x01"},
        "4:0x20000007f24": {"EventCode": "0x24", "UMask": "0x27f"},
        "4:0x10020000a5": {"EventCode": "0xa5", "CounterMask": "2", "Equal": "1"},
        "4:0x1b7 config1=0x3fbfc00001": {"EventCode": "0xB7, 0xBB", "UMask": "0x1"}
        | {"MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x3FBFC00001"},
        "4:0x1cd config1=0x80": {"EventCode": "0xcd", "UMask": "1", "MSRIndex": "0x3F6", "MSRValue": "0x80"},
        "4:0x1c6 config1=0x11": {"EventCode": "0xc6", "UMask": "1", "MSRIndex": "0x3F7", "MSRValue": "0x11"},
    }
    events = [{"EventName": f"my.e{at}", **fields} for at, fields in enumerate(expected.values())]
    env = write_tables({"a.json": events}) | describe_pmu("cpu", 4, FULL_FORMAT)
    assert list(codes(env).values()) == list(expected)


def test_fixed_counters_have_the_kernels_codes():
    expected = {
        "inst_retired.any": ({"UMask": "0x1"}, "4:0xc0"),
        "cpu_clk_unhalted.thread": ({"EventCode": "0x00", "UMask": "0x2"}, "4:0x3c"),
        "cpu_clk_unhalted.thread_any": ({"UMask": "0x2", "AnyThread": "1"}, "4:0x20003c"),
        "cpu_clk_unhalted.ref_tsc": ({"UMask": "0x3"}, "4:0x300"),
        "topdown.slots": ({"UMask": "0x4"}, "4:0x400"),
        "topdown_retiring.all": ({"UMask": "0x7"}, "4:0x2c2"),
    }
    env = write_tables({"a.json": [{"EventName": name, **fields} for name, (fields, _) in expected.items()]})
    found = codes(env, "*.*")
    assert {name: found[name] for name in expected} == {name: code for name, (_, code) in expected.items()}


def test_amds_long_codes_with_and_without_sysfs():
    env = write_tables({"a.json": [event("my.slots", "0x1a0", UMask="0x1e")]}, cpu="AuthenticAMD-27-1")
    assert codes(env) == {"my.slots": "4:0x100001ea0"}
    describe_pmu("cpu", 4, {"event": "config:0-7,32-35", "umask": "config:8-15"})
    assert codes(env) == {"my.slots": "4:0x100001ea0"}


@pytest.mark.parametrize(
    ("entries", "why"),
    [
        ([event("my.e", "0x24", UMask="0x17f")], "umask=0x17f, for which the kernel describes too few bits"),
        ([event("my.e", "0x3c", AnyThread="1")], "any=0x1, for which the kernel describes no field"),
        ([event("my.e", "0x3c", MSRIndex="0x123", MSRValue="1")], "the register 0x123"),
        ([event("my.e", "0x3c", Filter="config1=0x4")], "it has a Filter"),
        ([{"EventName": "my.e", "UMask": "0x1"}], "no EventCode"),
        ([event("my.e", "0x3c"), event("MY.E", "0x3d")], "two different codes"),
        ([event("my.e", "0x4", Unit="iMC")], "uncore unit 'iMC', which counts for a whole package"),
        ([event("my.e", "0x4", Unit="cpu_atom")], "an event of 'cpu_atom'"),
    ],
)
def test_what_cannot_be_encoded_exactly_is_refused(entries, why):
    assert why in reason(write_tables({"a.json": entries}) | describe_pmu("cpu", 4), "my.e")


def test_each_core_type_has_its_own_code():
    units = {"cpu_core": "0x11", "cpu_atom": "0x22", "cpu_lowpower": "0x33"}
    events = [event("my.all", code, Unit=unit) for unit, code in units.items()]
    events += [event("my.small", "0x44", Unit="cpu_atom"), event("my.far", "0x1", Unit="CHA")]
    env = write_tables({"a.json": events}) | describe_hybrid()
    describe_pmu("cpu_lowpower", 11, cpus="0-4095")
    assert codes(env) == {"my.all": "4:0x11, 10:0x22, 11:0x33", "my.small": "10:0x44"}
    for spelled, code in {
        "cpu_atom/MY.ALL/u": "10:0x22",
        "cpu/my.small,cmask=2/": "10:0x2000044",
        "cpu_core/inv,my.all/": "4:0x800011",
        "cpu_core/my.small/": None,
    }.items():
        assert codes(env, spelled) == {spelled: code}
    assert "second event" in refusal(env, "cpu/my.all,my.small/")
    assert "did you mean 'my.small'" in refusal(env, "cpu/my.smal/")


KERNEL_TREE = {
    "arch/x86/mapfile.csv": "\ufeffFamily-model,Version,Filename,EventType\r\n"
    "GenuineIntel-6-55-[01234],v1,old,core\r\n"
    "GenuineIntel-6-55-[56789ABCDEF],v1,new,core\r\n"
    "GenuineIntel-6-(8F|A[DE]),v1,new,core\r\n"
    "AuthenticAMD-25-[[:xdigit:]],v1,old,core\r\n"
    "AuthenticAMD-25-[[:xdigit:]]+,v1,new,core\r\n",
    "arch/x86/old/a.json": [event("my.e", "0x1")],
    "arch/x86/new/a.json": "\ufeff" + json.dumps([event("my.e", "0x2")], indent=1).replace("\n", "\r\n"),
    "arch/x86/new/counter.json": [{"Unit": "core", "CountersNumFixed": "3"}],
    "arch/x86/new/metricgroups.json": {"Backend": "A group"},
    "arch/x86/new/metrics.json": [{"MetricName": "my.ratio", "MetricExpr": "my.e / 2"}],
    "arch/x86/new/._a.json": "\0\5",
    "arch/arm64/mapfile.csv": "# MIDR\n0x00000000410fd490,v1,arm/big,core\n"
    "0x00000000410fd050,v1,arm/little,core",
    "arch/arm64/common.json": [event("MY.STANDARD", "0x8162"), {"MetricName": "my.share", "MetricExpr": "1"}],
    "arch/arm64/arm/big/a.json": [{"ArchStdEvent": "MY.STANDARD"}, {"ArchStdEvent": "my.share"}],
    "arch/arm64/arm/little/a.json": [event("my.e", "0x1a0")],
}


@pytest.mark.parametrize(
    ("named", "cpu", "expected"),
    [
        ("", "GenuineIntel-6-55-4", {"my.e": "4:0x1"}),
        ("arch", "GenuineIntel-6-55-b", {"my.e": "4:0x2"}),
        ("arch/x86/", "GenuineIntel-6-ad-1", {"my.e": "4:0x2"}),
        ("arch/x86/mapfile.csv", "AuthenticAMD-25-01", {"my.e": "4:0x1"}),
        ("arch/x86/new", "AuthenticAMD-25-11", {"my.e": "4:0x2"}),
        ("arch/x86/old/a.json", "GenuineIntel-6-fe", {"my.e": "4:0x1"}),
        ("", "Arm-65-d49-r0p2", {"my.standard": "4:0x8162"}),
        ("arch/arm64/arm/big", "Arm-65-fff", {"my.standard": "4:0x8162"}),
        ("arch/arm64", "Arm-65-d05", {"my.e": "4:0x1a0"}),
    ],
)
def test_any_level_of_perfs_tree(named, cpu, expected):
    assert codes(write_tables(KERNEL_TREE, cpu, f"tables/{named}")) == expected


@pytest.mark.parametrize(
    ("named", "cpu", "why"),
    [
        ("tables", "GenuineIntel-6-8", "has no row for this CPU, GenuineIntel-6-8;"),
        ("tables", "GenuineIntel-6-55", "may need a stepping"),
        ("tables/arch/x86/old", "GenuineIntel-6-8f", "old' is for another CPU"),
        ("nowhere", "GenuineIntel-6-8f", "'nowhere' does not exist"),
        ("sysfs", "GenuineIntel-6-8f", "sysfs' holds no events"),
    ],
)
def test_a_wrong_folder(named, cpu, why):
    assert why in refusal(write_tables(KERNEL_TREE, cpu, named))


def test_the_mapfile_chooses_by_the_real_cpu():
    rows = "Other-1-1,v1,old,core\n[A-Za-z]+-[0-9]+-[0-9A-F]+-[0-9A-F]+,v1,new,core"
    files = {"mapfile.csv": rows, "old/a.json": [event("my.e", "1")], "new/a.json": [event("my.e", "2")]}
    if "stepping" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs an x86 CPU")
    assert codes(write_tables(files, cpu="")) == {"my.e": "4:0x2"}


def test_standard_events_must_be_there():
    env = write_tables(KERNEL_TREE, "Arm-65-d49")
    Path("tables/arch/arm64/common.json").write_text("[{")
    assert "common.json' is damaged" in refusal(env)
    Path("tables/arch/arm64/common.json").unlink()
    assert "a.json' needs the standard event 'my.standard'" in refusal(env)


def test_intels_own_repository():
    files = {
        "mapfile.csv": "GenuineIntel-6-97,V1,/X/small.json,hybridcore,0x20,0x1,Atom\n"
        "GenuineIntel-6-97,V1,/X/big.json,hybridcore,0x40,0x1,Core\n"
        "GenuineIntel-6-97,V1,/X/absent.json,metrics,,,",
        "X/small.json": {"Header": {}, "Events": [event("my.e", "0x1", MSRIndex="0x00", MSRValue="0x00")]},
        "X/big.json": {"Header": {}, "Events": [event("my.e", "0x2")]},
    }
    env = write_tables(files) | describe_hybrid()
    assert codes(env) == {"my.e": "4:0x2, 10:0x1"}
    env[TABLES] = "tables/X/small.json"
    assert codes(env) == {"my.e": "10:0x1"}
    Path("tables/mapfile.csv").unlink()
    assert "which type of core" in reason(env, "my.e")


DAMAGE = {
    "cut": ("b.json", '[{"EventName": "x"', "it ends before its JSON does"),
    "syntax": ("b.json", "[\n{},\n{]", "line 3 is not JSON"),
    "object": ("b.json", RETIRED, "is not a list of events"),
    "number": ("b.json", [event("X", "c0")], "in 'X', EventCode is 'c0', and not a number"),
    "negative": ("b.json", [event("X", "1", UMask=-1)], "UMask is '-1'"),
    "nameless": ("b.json", [{}, {"EventCode": "1"}], "in entry 2, it has no EventName"),
    "deep": ("b.json", "[" * 200_000 + "]" * 200_000, "in entry 1, it is not an object"),
    "deep-value": (
        "b.json",
        '[{"EventName": "X", "UMask": ' + "[" * 200_000 + "]" * 200_000 + "}]",
        "'array'",
    ),
    "row": ("mapfile.csv", "\nGenuineIntel-6-fe;v1;.;core", "line 2 is not CPU,VERSION,FOLDER,TYPE"),
    "no-rows": ("mapfile.csv", "", "no line is CPU,VERSION,FOLDER,core"),
    "pattern": ("mapfile.csv", "GenuineIntel-6-[,v1,.,core", "line 1 is not a regular expression"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused_by_name(damage):
    name, text, why = DAMAGE[damage]
    message = refusal(write_tables({"a.json": [RETIRED], name: text}))
    assert f"tables/{name}'" in message
    assert why in message


def test_files_that_are_not_read():
    env = write_tables({"a.json": [RETIRED], "b.json": ""})
    os.truncate("tables/b.json", 1 << 32)
    assert "b.json' has over 16 MiB" in refusal(env)
    Path("tables/b.json").unlink()
    os.mkfifo("tables/b.json")
    assert "b.json' is not an ordinary file" in refusal(env)


def test_damage_stops_only_what_needs_the_tables():
    env = write_tables({"a.json": "[{"})
    listed = run(PERFREGION, "list", env=env)
    assert listed.returncode != 0
    assert "a.json' is damaged" in listed.stderr
    assert "page-faults" in succeed(PERFREGION, "__complete", "run", "-e", "page", env=env).stdout
    host().profile("true", env=env)
    bare = succeed(*host().counting("my.retired").preloaded("echo", "ran"), env=env)
    assert bare.stdout == "ran\n"
    assert "a.json' is damaged" in bare.stderr


def test_completion_and_suggestions():
    env = write_tables({"a.json": [RETIRED]})
    completed = succeed(PERFREGION, "__complete", "run", "-e", "cycles,my.", env=env).stdout
    assert completed == "items\ncycles,\nmy.retired\tWork done\n"
    assert "did you mean 'my.retired'" in refusal(env, "my.retierd")
    assert "unknown modifier" in refusal(env, "my.retired:pp")
    bare = succeed(*host().counting("my.retierd").preloaded("true"), env=env)
    assert "did you mean 'my.retired'" in bare.stderr


def test_the_tables_win_over_libpfm_and_work_without_it():
    env = write_tables({"a.json": [event("L2_RQSTS.REFERENCES", "0x99")]}) | {"LIBPFM_FORCE_PMU": "skl"}
    for name in ("l2_rqsts.references", "L2_RQSTS:REFERENCES"):
        assert codes(env, name)[name] == "4:0x99"
    write_tree(Path("lib"), {"libpfm.so.4": "not a library"})
    env["LD_LIBRARY_PATH"] = Path("lib").resolve()
    assert codes(env, "l2_rqsts.*") == {"l2_rqsts.references": "4:0x99"}
