"""The codes and formulas of events/design_table.cpp, against perf's JSON in Debian's kernel source."""

import csv
import functools
import json
import operator
import random
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, PERFREGION, need, succeed
from sysfs import describe_pmu

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("vendor tables")]

SOURCE = "linux-source-6.12"
SHARES = ("retiring", "bad_speculation", "frontend_bound", "backend_bound")
FP = "fp_arith_inst_retired."
# The vendors' names for a portable event. `+` joins the unit masks of one event.
PORTABLE = {
    "L2-references": "l2_rqsts.all_demand_references l2_request.all l2_cache_req_stat.all "
    "l2_cache_req_stat.ic_dc_miss_in_l2+l2_cache_req_stat.ic_dc_hit_in_l2",
    "L2-misses": "l2_rqsts.all_demand_miss l2_request.miss l2_cache_req_stat.ic_dc_miss_in_l2",
    "frontend-stalls": "idq_uops_not_delivered.cycles_0_uops_deliv.core idq_bubbles.cycles_0_uops_deliv.core "
    "de_op_queue_empty de_dis_uop_queue_empty_di0",
    "memory-stalls": "cycle_activity.stalls_ldm_pending cycle_activity.stalls_mem_any "
    "exe_activity.bound_on_loads ex_no_retire.load_not_complete",
    "total-stalls": "cycle_activity.stalls_total cycle_activity.cycles_no_execute",
    "resource-stalls": "resource_stalls.any",
    "conditional-branches": "br_inst_retired.cond br_inst_retired.conditional ex_ret_cond",
    "fp-ops": "fp_ret_sse_avx_ops.all fp_flops_retired.all "
    + "+".join(f"fp_ret_sse_avx_ops.{kind}_flops" for kind in ("add_sub", "mult", "div", "mac")),
    "fp-x1": f"{FP}scalar_double+{FP}scalar_single",
    "fp-x2": f"{FP}128b_packed_double",
    "fp-x4": f"{FP}128b_packed_single+{FP}256b_packed_double",
    "fp-x8": f"{FP}256b_packed_single {FP}256b_packed_single+{FP}512b_packed_double",
    "fp-x16": f"{FP}512b_packed_single",
    "fp-fixed-ops": "fp_fixed_ops_spec",
    "fp-scalable-ops": "fp_scale_ops_spec",
}
# A design's row holds for all its parts, and some parts' lists lack these. Another's must have them.
ON_SOME_PARTS = {"L2-references", "L2-misses", "fp-x8", "fp-x16", "memory-stalls"}
SAME_DESIGN = [
    {"skylake", "skylakex"},
    {"icelake", "icelakex", "tigerlake", "rocketlake"},
    {"alderlake", "sapphirerapids", "emeraldrapids"},
]
INTEL_WITH_FORMULAS = (0x4E, 0x55, 0x6A, 0x7E, 0x8C, 0xA7, 0x8F, 0xCF, 0x97, 0xBE, 0xAA, 0xAF, 0xB6)
NEOVERSE = {
    "Arm-65-d40": "arm/neoverse-v1",
    "Arm-65-d49-r0p2": "arm/neoverse-n2-v2",
    "Arm-65-d49-r0p3": "arm/neoverse-n2-v2",
    "Arm-65-d4f": "arm/neoverse-n2-v2",
}


@pytest.fixture(scope="module")
def tables():
    """The folder pmu-events/arch. It is kept in the build, since the package has 150 MB."""
    folder = BUILD / "tests" / SOURCE
    if not (folder / "arch").exists():
        need(shutil.which("apt-get") and succeed("apt-cache", "search", f"^{SOURCE}$").stdout, SOURCE)
        folder.mkdir(exist_ok=True)
        succeed("apt-get", "download", SOURCE, cwd=folder, timeout=600)
        unpack = (
            f"dpkg-deb --fsys-tarfile *.deb | tar -xO --wildcards '*/{SOURCE}.tar.xz' | "
            f"tar -xJ --strip-components=4 {SOURCE}/tools/perf/pmu-events/arch && rm *.deb"
        )
        succeed("sh", "-c", unpack, cwd=folder, timeout=600)
    return folder / "arch"


@functools.cache
def entries_in(folder):
    lists = (json.loads(file.read_text()) for file in sorted(folder.glob("*.json")))
    return [entry for entries in lists if isinstance(entries, list) for entry in entries]


def is_of(entry, pmu):
    return entry.get("Unit", "cpu") in ("cpu", pmu)


def codes_in(folder, pmu):
    def code_of(entry):
        def field(key):
            return int(entry.get(key, "0").split(",")[0], 0)

        event, mask = field("EventCode"), field("UMask")
        if "arm64" in folder.parts:
            return event
        low = event & 0xFF | (mask & 0xFF) << 8 | field("EdgeDetect") << 18 | field("CounterMask") << 24
        return low | field("Invert") << 23 | event >> 8 << 32 | mask >> 8 << 40

    events = (entry for entry in entries_in(folder) if "EventName" in entry and is_of(entry, pmu))
    return {entry["EventName"].lower(): code_of(entry) for entry in events}


def x86_cpus(tables):
    """Each id, with the name of its table."""
    ids = [f"GenuineIntel-6-{model:X}" for model in range(256)]
    ids += [f"AuthenticAMD-{family}-{model:X}" for family in (23, 25, 26) for model in range(1, 0xB0, 16)]
    rows = list(csv.reader((tables / "x86/mapfile.csv").read_text().splitlines()))[1:]
    for cpu in ids:
        for pattern, _, table, _ in rows:
            pattern = pattern.replace("[[:xdigit:]]", "[0-9A-F]")
            if re.fullmatch(pattern, cpu) or re.fullmatch(pattern, f"{cpu}-0"):
                yield cpu, table
                break


def core_types(tables, table):
    """By PMU, each with its type."""
    is_hybrid = any(entry.get("Unit") == "cpu_atom" for entry in entries_in(tables / "x86" / table))
    return {"cpu_core": 4, "cpu_atom": 10} if is_hybrid else {"cpu": 4}


def our_codes(cpu, pmus):
    """By PMU, and then by name."""
    shutil.rmtree("sysfs", ignore_errors=True)
    for pmu, number in pmus.items():
        env = describe_pmu(pmu, number, **({"cpus": "0-4095"} if len(pmus) > 1 else {}))
    text = succeed(PERFREGION, "list", "--all", "--codes", env=env | {"PERFREGION_CPU": cpu}).stdout
    sections = re.findall(r"^(?:Portable|Top-down) events:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
    codes = {pmu: {} for pmu in pmus}
    for name, about in re.findall(
        r"^  (\S+) +(.*)", re.sub(r"\n {6,}", " ", "\n".join(sections)), re.MULTILINE
    ):
        for pmu, number in pmus.items():
            for code in re.findall(rf"\b{number}:(0x\w+)", about):
                codes[pmu][name.removeprefix(f"{pmu}/").rstrip("/")] = int(code, 16)
    return codes


def candidates(name, theirs):
    for spelling in PORTABLE.get(name, name).split():
        parts = spelling.split("+")
        if all(part in theirs for part in parts):
            yield functools.reduce(operator.or_, (theirs[part] for part in parts))


def test_every_x86_code_is_perfs(tables):
    wrong, seen = set(), set()
    for cpu, table in x86_cpus(tables):
        for pmu, codes in our_codes(cpu, core_types(tables, table)).items():
            relatives = next((names for names in SAME_DESIGN if table in names), {table})
            for name, code in codes.items():
                seen.add((table, pmu, name))
                lists = relatives if name in ON_SOME_PARTS else {table}
                known = [
                    each
                    for other in lists
                    for each in candidates(name, codes_in(tables / "x86" / other, pmu))
                ]
                # Lunar Lake's list is an early one, with little but the top-down events.
                is_unlisted = table == "lunarlake" and name in PORTABLE and not known
                if code not in known and not is_unlisted:
                    wrong.add((table, pmu, name, hex(code), *map(hex, known)))
    assert not wrong, "\n".join(map(str, sorted(wrong)))
    assert {("lunarlake", "cpu_atom", "topdown_be_bound.all_p"), ("amdzen5", "cpu", "ex_ret_ops")} <= seen


@pytest.mark.parametrize("cpu", [*NEOVERSE, "Arm-65-d8e", "Arm-65-d84"])
def test_every_arm_code_is_perfs(tables, cpu):
    theirs = codes_in(tables / "arm64", "cpu")
    ours = our_codes(cpu, {"cpu": 4})["cpu"]
    assert len(ours) == 8
    ours.pop("stall_frontend_flush", None)  # it is newer than these tables
    assert ours == {name: next(candidates(name, theirs)) for name in ours}


def their_share(folders, pmu, key, counts, constants):
    """perf's expressions are Python's, once the names are numbers. The first folder that has one counts."""
    formulas = {}
    for folder in reversed(folders):
        for entry in entries_in(folder):
            if "MetricExpr" in entry and is_of(entry, pmu):
                formulas[entry.get("MetricName") or entry["ArchStdEvent"]] = entry["MetricExpr"]

    def expanded(text):
        def replace(found):
            name = found[0]
            if name in ("if", "else", "max", "d_ratio", "strcmp_cpuid_str"):
                return name
            if name in formulas:
                return f"({expanded(formulas[name])})"
            return str((counts | constants).get(name.lower().replace("\\", ""), "unknown"))

        return re.sub(r"(?<!\w)[#A-Za-z](?:[\w.]|\\-)*", replace, re.sub(r"cpu_\w+@([^@]*)@", r"\1", text))

    name = key if key in formulas else f"tma_{key}"
    return eval(expanded(formulas[name]), {"d_ratio": operator.truediv, **constants})


def our_shares(core, all_counts):
    """Through `diff`, which works out the metrics of a saved region that it has to add up."""
    events = [{"name": name, "canonical": f"{name}:u", "cores": [core]} for name in all_counts[0]]
    regions = []
    for number, counts in enumerate(all_counts):
        half = {name: {"value": value // 2} for name, value in counts.items()} | {"time": {"value": 1000}}
        regions += [{"name": str(number), "calls": 1, "counts": half}] * 2
    Path("saved.json").write_text(json.dumps({"events": [{"name": "time"}, *events], "regions": regions}))
    result = json.loads(succeed(PERFREGION, "diff", "saved.json", "saved.json", "--format", "json").stdout)
    by_name = {region["path"][-1]: region["metrics"] for region in result["regions"]}
    return [[by_name[str(number)][key]["new"] for key in SHARES] for number in range(len(all_counts))]


def random_counts(names, generator):
    cycles = generator.randrange(10**8, 10**9)
    counts = {name: int(cycles * generator.uniform(0.2, 1.2)) for name in names}
    rare = ("int_misc.", "br_mis_pred")
    counts |= {name: count // 50 for name, count in counts.items() if name.startswith(rare)}
    slots = {"stall_slot": 3, "stall_slot_frontend": 2, "topdown.slots_p": 5}
    counts |= {name: counts[name] + slots[name] * cycles for name in slots if name in names}
    counts["cpu_clk_unhalted.core_p" if "cpu_clk_unhalted.core_p" in names else "cycles"] = cycles
    return {name: count // 2 * 2 for name, count in counts.items()}


def in_their_names(counts):
    """With Intel's PERF_METRICS, which divide the same slots as the ordinary events do."""
    cycles = counts.get("cpu_clk_unhalted.core_p") or counts["cycles"]
    names = ("cpu_clk_unhalted.thread", "cpu_clk_unhalted.core", "ls_not_halted_cyc", "cpu_cycles")
    theirs = counts | dict.fromkeys(names, cycles)
    if "topdown.slots_p" in counts:
        parts = {
            "topdown-fe-bound": counts["idq_uops_not_delivered.core"],
            "topdown-be-bound": counts["topdown.backend_bound_slots"],
            "topdown-retiring": counts["uops_retired.slots"],
        }
        slots = counts["topdown.slots_p"]
        theirs |= parts | {"topdown.slots": slots, "topdown-bad-spec": slots - sum(parts.values())}
    return theirs


def check_formulas(cpu, pmus, pmu, folders, scale=1, **constants):
    names = [name for name in our_codes(cpu, pmus)[pmu] if name not in PORTABLE]
    generator = random.Random(cpu)
    all_counts = [random_counts(names, generator) for _ in range(20)]
    constants = {"#smt_on": 0, "#core_wide": 1} | constants
    core = f"{cpu}-{pmu}" if pmu == "cpu_atom" else cpu
    inside = 0
    for counts, ours in zip(all_counts, our_shares(core, all_counts), strict=True):
        theirs = [their_share(folders, pmu, key, in_their_names(counts), constants) / scale for key in SHARES]
        assert ours == pytest.approx([min(max(share, 0), 1) for share in theirs], abs=1e-9), counts
        inside += all(0 < share < 1 for share in theirs)
    assert inside


@pytest.mark.parametrize(
    "cpu",
    [
        *(f"GenuineIntel-6-{model:X}" for model in INTEL_WITH_FORMULAS),
        "AuthenticAMD-25-11",
        "AuthenticAMD-26-1",
    ],
)
def test_x86_formulas_are_perfs(tables, cpu):
    table = dict(x86_cpus(tables))[cpu]
    pmus = core_types(tables, table)
    for pmu in pmus:
        check_formulas(cpu, pmus, pmu, [tables / "x86" / table])


@pytest.mark.parametrize(("cpu", "width"), zip(NEOVERSE, (8, 5, 5, 8), strict=True))
def test_arm_formulas_are_perfs(tables, cpu, width):
    def is_at_least(midr):
        part, _, revision = cpu.removeprefix("Arm-65-").partition("-r0p")
        return int(part == f"{midr >> 4 & 0xFFF:x}" and int(revision) >= midr & 0xF)

    folders = [tables / "arm64" / NEOVERSE[cpu], tables / "arm64"]
    check_formulas(cpu, {"cpu": 4}, "cpu", folders, 100, strcmp_cpuid_str=is_at_least, **{"#slots": width})
