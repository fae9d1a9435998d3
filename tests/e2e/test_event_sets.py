"""Sets by purpose, portable names, and perf's pmu/terms/ syntax."""

import platform
import shutil

import pytest
from guest import ARMBOX, COMPILER
from harness import PERFREGION, build, need, run, succeed
from machines import RECORDING, host, model, with_report
from sysfs import INTEL_FORMAT, describe_hybrid, describe_pmu, listing

FP = "FP_ARITH_INST_RETIRED:"
HASWELL = {
    "L2-references": "L2_RQSTS:ALL_DEMAND_REFERENCES",
    "L2-misses": "L2_RQSTS:ALL_DEMAND_MISS",
    "frontend-stalls": "IDQ_UOPS_NOT_DELIVERED:CYCLES_0_UOPS_DELIV_CORE",
    "memory-stalls": "CYCLE_ACTIVITY:STALLS_LDM_PENDING",
    "total-stalls": "CYCLE_ACTIVITY:CYCLES_NO_EXECUTE",
    "resource-stalls": "RESOURCE_STALLS:ANY",
    "conditional-branches": "BR_INST_RETIRED:CONDITIONAL",
}
BROADWELL = HASWELL | {
    "fp-x1": f"{FP}SCALAR_DOUBLE+{FP}SCALAR_SINGLE",
    "fp-x2": f"{FP}128B_PACKED_DOUBLE",
    "fp-x4": f"{FP}128B_PACKED_SINGLE+{FP}256B_PACKED_DOUBLE",
    "fp-x8": f"{FP}256B_PACKED_SINGLE",
}
SKYLAKE = BROADWELL | {
    "memory-stalls": "CYCLE_ACTIVITY:STALLS_MEM_ANY",
    "total-stalls": "CYCLE_ACTIVITY:STALLS_TOTAL",
    "fp-x8": f"{FP}256B_PACKED_SINGLE+{FP}512B_PACKED_DOUBLE",
    "fp-x16": f"{FP}512B_PACKED_SINGLE",
}
ICE_LAKE = {name: code for name, code in SKYLAKE.items() if name != "resource-stalls"} | {
    "conditional-branches": "BR_INST_RETIRED:COND"
}
GOLDEN_COVE = ICE_LAKE | {"memory-stalls": "EXE_ACTIVITY:BOUND_ON_LOADS"}
L2_MISS = "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:IC_FILL_MISS:LS_RD_BLK_C"
L2_HITS = "IC_FILL_HIT_S:IC_FILL_HIT_X:LS_RD_BLK_X:LS_RD_BLK_L_HIT_S:LS_RD_BLK_L_HIT_X:LS_RD_BLK_C_S"
ZEN = {
    "L2-misses": L2_MISS,
    "L2-references": f"{L2_MISS}:{L2_HITS}",
    "conditional-branches": "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS",
}
ZEN1_FLOPS = [
    f"{size}_{kind}_FLOPS" for size in ("SP", "DP") for kind in ("ADD_SUB", "MULT", "DIV", "MULT_ADD")
]
ZEN1 = ZEN | {"fp-ops": ":".join(["RETIRED_SSE_AVX_OPERATIONS", *ZEN1_FLOPS])}
ZEN2 = ZEN | {"fp-ops": "RETIRED_SSE_AVX_FLOPS:ANY", "frontend-stalls": "UOPS_QUEUE_EMPTY"}
ZEN4 = ZEN2 | {
    "frontend-stalls": "OPS_QUEUE_EMPTY",
    "memory-stalls": "CYCLES_NO_RETIRE:NOT_COMPLETE_MISSING_LOAD",
}
ARM = {
    "L2-references": "l2d_cache",
    "L2-misses": "l2d_cache_refill",
    "frontend-stalls": "stall_frontend",
    "backend-stalls": "stall_backend",
    "memory-stalls": "stall_backend_mem",
    "total-stalls": "stall",
}
ARM_FLOPS = {"fp-fixed-ops": "fp_fixed_ops_spec", "fp-scalable-ops": "fp_scale_ops_spec"}
PORTABLE = {*SKYLAKE, *ZEN4, *ARM, *ARM_FLOPS}
SKYLAKE_ID = {"PERFREGION_CPU": "GenuineIntel-6-55"}


def portable_codes(env):
    entries = listing("--codes", "*-*", env=env)
    return {name: entries[name] for name in PORTABLE & set(entries)}


@pytest.mark.parametrize(
    ("cpu", "table", "names"),
    [
        ("GenuineIntel-6-3c", "hsw", HASWELL),
        ("GenuineIntel-6-4f", "bdw_ep", BROADWELL),
        ("GenuineIntel-6-55", "clx", SKYLAKE),
        ("GenuineIntel-6-6a", "icx", ICE_LAKE),
        ("GenuineIntel-6-8F", "spr", GOLDEN_COVE),
        ("AuthenticAMD-23-1", "amd64_fam17h_zen1", ZEN1),
        ("AuthenticAMD-23-31", "amd64_fam17h_zen2", ZEN2),
        ("AuthenticAMD-25-21", "amd64_fam19h_zen3", ZEN2),
        ("AuthenticAMD-25-61", "amd64_fam19h_zen4", ZEN4),
    ],
)
def test_every_code_is_libpfms(cpu, table, names):
    ours = portable_codes(describe_pmu("cpu", 4) | {"PERFREGION_CPU": cpu})
    encoder, theirs = build("pfm_encode.c", "-lpfm"), {}
    for name, natives in names.items():
        qualified = [f"{table}::{native}" for native in natives.split("+")]
        config = 0
        for code in succeed(encoder, *qualified, env={"LIBPFM_ENCODE_INACTIVE": 1}).stdout.split():
            config |= int(code, 16)
        theirs[name] = f"4:{config:#x}"
    assert ours == theirs


@pytest.mark.slow
def test_every_arm_code_is_libpfms(tmp_path):
    """Only arm64's libpfm has Arm's tables."""
    model().require()
    if platform.machine() != "x86_64":
        pytest.skip("needs x86-64")
    need(all(map(shutil.which, (COMPILER, "qemu-system-aarch64", "cpio"))), "QEMU and a cross compiler")
    sysroot = "--sysroot=" + succeed(ARMBOX, "--sysroot", timeout=600).stdout.strip()
    shutil.copy(build("pfm_encode.c", sysroot, "-lpfm", compiler=COMPILER), tmp_path)
    names = ARM | ARM_FLOPS | {"L2-references": "l2d_cache_access"}  # libpfm's name for l2d_cache
    command = [
        "env",
        "LIBPFM_ENCODE_INACTIVE=1",
        "./pfm_encode",
        *(f"arm_v1::{name}" for name in names.values()),
    ]
    # libpfm keeps the PMU's interrupt bit above the 16 bits of the event.
    codes = [hex(int(code, 16) & 0xFFFF) for code in succeed(ARMBOX, "--", *command).stdout.split()]
    theirs = dict(zip(names, codes, strict=True))
    events = {native: f"event={theirs[name]}" for name, native in ARM.items()}
    env = describe_pmu("armv8_pmuv3_0", 4, {"event": "config:0-15"}, events, cpus="0-4095")
    # With --all, since the plain model counts no stalls, and `list` takes those events for dead.
    entries = listing("--all", "--codes", "*-*", env=env | {"PERFREGION_CPU": "Arm-65-d40"})
    assert {name: entries[name].split()[0] for name in theirs} == {n: f"4:{c}" for n, c in theirs.items()}


def test_each_arm_core_type_counts_what_its_kernel_lists():
    fields, refill = {"event": "config:0-15"}, {"l2d_cache_refill": "event=0x0017"}
    describe_pmu("armv8_cortex_a55", 10, fields, refill, cpus="0-4095")
    env = describe_pmu("armv8_cortex_a76", 4, fields, refill | {"stall": "event=0x003c"}, cpus="0-4095")
    entries = listing(
        "--codes", env=env | {"PERFREGION_CPU": "Arm-65-d0b"}, machine=model("read", "--hybrid", 99)
    )
    assert {name: entries[name] for name in PORTABLE & set(entries)} == {
        "L2-misses": "4:0x17, 10:0x17",
        "total-stalls": "4:0x3c; not on every type of core",
    }


def test_a_big_cores_code_never_reaches_a_small_core():
    machine = model("read", "--hybrid", 500)
    report = machine.profile(build("long_loops.c"), 5000, events="L2-misses", env=describe_hybrid()).report
    assert report.count("dense", "L2-misses")["status"] == "partial"


@pytest.mark.parametrize(
    ("events", "cpu", "members"),
    [
        (
            "Branch,instructions,tlb",
            "x",
            "branches branch-misses dTLB-loads dTLB-load-misses iTLB-load-misses",
        ),
        (
            "cache",
            "x",
            "L1-dcache-loads L1-dcache-load-misses L2-references L2-misses LLC-loads LLC-load-misses",
        ),
        ("flops", "GenuineIntel-6-4f", "cycles fp-x1 fp-x2 fp-x4 fp-x8"),
        ("flops", "AuthenticAMD-25-1", "cycles fp-ops"),
        ("flops", "x", "cycles fp-ops"),
        ("stalls", "GenuineIntel-6-55", "cycles frontend-stalls memory-stalls total-stalls"),
    ],
)
def test_a_set_expands_under_a_bare_preload(events, cpu, members):
    command = model("auto").counting(events).preloaded(build("one_region.c"))
    report = with_report(run(*command, env=describe_pmu("cpu", 4) | {"PERFREGION_CPU": cpu})).report
    canonical = [event["canonical"] for event in report["events"] if event["name"] != "time"]
    assert canonical == [f"{name}:u" for name in ["instructions", *members.split()]]
    assert report.count("work", "instructions")["value"] == pytest.approx(1000, abs=4)


def test_an_unmapped_cpu_says_so():
    env = describe_pmu("cpu", 4) | {"PERFREGION_CPU": "GenuineIntel-6-1"}
    report = model("auto").profile(build("one_region.c"), events="cache:uk", env=env).report
    event = report.event("L2-misses:uk")
    assert (event["canonical"], event["status"]) == ("L2-misses:uk", "unsupported")
    assert "no mapping of L2-misses for this CPU (GenuineIntel-6-1)" in event["reason"]
    assert report.count("work", "L2-misses:uk")["value"] is None


@pytest.fixture
def intel():
    describe_pmu("software", 1, {})
    describe_pmu("power", 20, events={"energy-pkg": "event=2", "energy-pkg.unit": "Joules"}, cpumask=0)
    describe_pmu("uncore_imc_0", 21, cpumask=0)
    describe_pmu("msr", 22, events={"tsc": "event=0"})
    fields = INTEL_FORMAT | {"wide": "config:0-7,32-35", "far": "config3:0-7", "odd": "config:9-99"}
    events = {
        "mem-loads": "event=0xcd,umask=0x1,ldlat=3",
        "retired": "event=0xc0",
        "topdown-retiring": "event=0x00,umask=0x80",
        "open": "event=1,umask=?",
        "loop": "loop",
    }
    return describe_pmu("cpu", 4, fields, events) | SKYLAKE_ID


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("cpu/event=0xa3,umask=0x14,cmask=20/u", "4:0x140014a3"),
        ("cpu/event=0x0e,umask=1,cmask=1,inv,edge/", "4:0x184010e"),
        ("cpu/wide=0x1c0/:uk", "4:0x1000000c0"),
        ("cpu/config=0x1234,config1=5,config2=6/", "4:0x1234 config1=0x5 config2=0x6"),
        ("cpu/mem-loads,ldlat=30/", "4:0x1cd config1=0x1e"),
        ("mem-loads:u", "4:0x1cd config1=0x3"),
        ("cpu/open,umask=2/", "4:0x201"),
        ("cpu/r1a8,cmask=1/", "4:0x10001a8"),
        ("cpu/instructions/", "0:0x1"),
        ("software/config=2/", "1:0x2"),
    ],
)
def test_terms_are_encoded_by_the_kernels_format(name, code, intel):
    assert list(listing("--codes", name, env=intel).values()) == [code]


def test_terms_count_under_their_name(intel):
    events = "cpu/event=0xc0,umask=0,name=done/u,retired"
    report = model().profile(build("one_region.c"), events=events, env=intel).report
    assert report.event("done")["canonical"] == "cpu/event=0xc0,umask=0/:u"
    for event in ("done", "retired"):
        model().counting(event).check(report.region("work"), 10)


def test_named_terms_survive_passes(intel):
    events = "cpu/event=0xc4,name=jumps/,cpu/event=0xc0,name=done/"
    command = [PERFREGION, "run", "--passes", "-o", RECORDING, "-e", events, build("one_region.c")]
    report = with_report(run(*model("auto", "--counters", 1).require().prefix, *command, env=intel)).report
    model().counting("done").check(report.region("work"), 10)


def test_terms_go_to_the_core_types_that_they_name():
    events = "cpu/event=0xc0,name=all/,cpu_core/instructions,name=big/,cpu_atom/event=0xc0,name=small/"
    machine = model("read", "--hybrid", 500)
    report = machine.profile(build("long_loops.c"), 5000, events=events, env=describe_hybrid()).report
    both, big, small = (report.count("dense", name) for name in ("all", "big", "small"))
    assert [count["status"] for count in (both, big, small)] == ["measured", "partial", "partial"]
    assert both["value"] == pytest.approx(10_001, abs=100)
    assert big["raw"] + small["raw"] == both["raw"]


def test_what_cannot_count_a_region_has_its_reason(intel):
    reasons = {
        "power/energy-pkg/": "cannot count one thread",
        "energy-pkg:k": "cannot count one thread",
        "uncore_imc/event=4/": "cannot count one thread",
        "msr/tsc/": "not a CPU core's",
        "topdown-retiring": "slots",
        "r8100": "slots",
    }
    report = (
        model().profile(build("one_region.c"), events=",".join([*reasons, "instructions"]), env=intel).report
    )
    model().check(report.region("work"), 10)
    for name, reason in reasons.items():
        assert report.event(name)["status"] == "unsupported"
        assert reason in report.event(name)["reason"]


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ("cpu/evnt=1/", "did you mean 'event'"),
        ("cpo/event=1/", "did you mean 'cpu'"),
        ("stals", "did you mean 'stalls'"),
        ("mem-lods", "did you mean 'mem-loads'"),
        ("cache:p", "unknown modifier"),
        ("cpu/event=256/", "8 bits"),
        ("cpu/event=/", "needs a number"),
        ("cpu/event=?/", "needs a number"),
        ("cpu/config=0x10000000000000000/", "needs a number"),
        ("cpu/event=1", "not of the form"),
        ("cpu/event=1/pp", "not of the form"),
        ("cpu//", "names no event"),
        ("../type/", "no PMU named"),
        ("cpu/far=1/", "not supported"),
        ("cpu/odd=1/", "not supported"),
        ("cpu/loop/", "no field or event"),
        ("cpu/open/", "needs a value for 'umask'"),
        ("cpu/event=1,name=time/", "cannot be an event's name"),
        ("cycles,cpu/event=1,name=cycles/", "two events"),
        ("cpu/" + "inv," * 37 + "edge=1/", "too long"),
    ],
)
def test_bad_terms_are_refused_with_the_cause(events, cause, intel):
    result = run(*host("auto").command("echo", "started", events=events), env=intel)
    assert (result.returncode, result.stdout) == (125, "")
    assert cause in result.stderr


def test_a_pattern_that_matches_nothing_fails():
    result = run(PERFREGION, "list", "L2-mises")
    assert (result.returncode, result.stdout) == (2, "")
    assert "did you mean 'L2-misses'" in result.stderr


def test_list_shows_what_works_and_all_says_why_not(intel):
    entries = listing(env=intel | {"LIBPFM_FORCE_PMU": "skl"})
    assert {"instructions", "page-faults", "time", "cpu/mem-loads/", "l2_rqsts.references"} <= set(entries)
    assert not {"branch-misses", "power/energy-pkg/", "tlb", "fp-ops"} & set(entries)
    assert entries["branch"].endswith("instructions, branches; without branch-misses")
    power = listing("--all", "POWER/*", env=intel)
    assert list(power) == ["power/energy-pkg/", "1"]
    assert power["power/energy-pkg/"].endswith("[not here: 1]")
    assert "cannot count one thread" in power["1"]
