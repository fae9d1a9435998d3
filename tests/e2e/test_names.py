"""A name means what the user meant, or a warning says what it does mean, and why nothing matched."""

import os
import platform
import re
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, PROGRAMS, build, need, run, succeed
from machines import host

COMPILERS = ("gcc", "clang")
LOADER = {"x86_64": "/lib64/ld-linux-x86-64.so.2", "aarch64": "/lib/ld-linux-aarch64.so.1"}


def profile(*command, env=None, **settings):
    return host().counting("time").profile(*command, settings=settings, env=env).report


def calls(report):
    totals = {}
    for region in report["regions"]:
        totals[region["name"]] = totals.get(region["name"], 0) + region["calls"]
    return totals


def compiled(compiler, source, *flags):
    """In the test's own folder, for what leaves files beside the program."""
    need(shutil.which(compiler), compiler)
    succeed(compiler, *flags, PROGRAMS / "names" / source, "-o", "app")
    return Path("app").resolve()


def folding(source, linker, *flags):
    need(shutil.which(f"ld.{linker}"), f"ld.{linker}")
    options = ("-ffunction-sections", "-fno-ipa-icf", f"-fuse-ld={linker}", "-Wl,--icf=all")
    return build(f"names/{source}", *options, *flags)


@pytest.mark.parametrize("linker", ["gold", "lld"])
def test_folded_functions_are_told_from_aliases(linker):
    report = profile(folding("folded.c", linker, "-g"), function=["rare", "single"])
    assert calls(report) == {"rare": 103, "single": 7}
    (warning,) = report.warnings("folded")
    assert re.match(r"'rare' .* folded into one with 'busy'", warning)


def test_without_debug_information_a_shared_address_may_be_either():
    warnings = profile(folding("folded.c", "lld"), function="rare").warnings("folded")
    assert ["'busy', as an alias or" in warning for warning in warnings] == [True]


def test_folded_instances_are_named_and_a_constructor_is_one_function():
    report = profile(folding("templates.cpp", "lld"), function=["add<int>", "Built::Built"])
    assert calls(report) == {"add<int>": 2, "Built::Built": 1}
    (warning,) = report.warnings("folded")
    assert "folded into one with 'add<unsigned int>'" in warning


def test_the_c_librarys_aliases_get_no_warning():
    names = ["read", "malloc", "free", "strtol", "fopen", "puts", "open", "pthread_mutex_lock"]
    assert profile(build("names/folded.c"), function=names).warnings("folded") == []


def test_instances_are_found_and_kept_apart_however_long_their_names():
    found = calls(profile(build("names/templates.cpp", "-fno-ipa-icf"), function="Box::visit"))
    assert sorted(found.values()) == [1, 10, 100, 1000]
    assert all(re.fullmatch(r"Box<.*>::visit", name) for name in found)
    (whole,) = (name for name, count in found.items() if count == 10)
    assert "Tag<299>" in whole


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_coroutines_body_is_measured(compiler):
    report = profile(build("names/coroutine.cpp", "-std=c++20", compiler=compiler), function=["job", "step"])
    assert report.paths == {("job",), ("job.resume",), ("job.resume", "step")}
    assert calls(report) == {"job": 5, "job.resume": 10, "step": 10}
    (warning,) = report.warnings("coroutine")
    assert "'job.resume'" in warning


def test_laps_and_operations_are_the_coroutines_own():
    program = build("names/coroutine.cpp", "-std=c++20")
    assert calls(profile(program, lap="job")) == {"lap:job": 4}
    assert calls(profile(program, function="job.resume")) == {"job.resume": 10}
    report = profile(program, function="job", ops="arg1")
    assert (report.paths, report.region("job")["ops"]) == ({("job",)}, 15)
    assert "'job.resume'" in report.warnings("coroutine")[0]


@pytest.mark.parametrize("flags", [[], ["-Csymbol-mangling-version=v0"]], ids=["default", "v0"])
def test_an_async_functions_body_is_measured_and_a_closure_is_not(flags):
    program = compiled("rustc", "futures.rs", "--edition=2021", "-g", *flags)
    report = profile(program, function=["futures::job", "futures::ordinary"])
    (body,) = set(calls(report)) - {"futures::job", "futures::ordinary"}
    assert re.fullmatch(r"futures::job::\{.*closure.*\}", body)
    assert set(calls(report).values()) == {5}
    assert [body in warning for warning in report.warnings("coroutine")] == [True]


def test_without_debug_information_an_async_functions_body_is_named():
    program = compiled("rustc", "futures.rs", "--edition=2021")
    (warning,) = profile(program, function=["futures::job", "futures::ordinary"]).warnings("coroutine")
    body = re.search(r"runs as '(.*)'", warning)[1]
    assert calls(profile(program, function=body)) == {body: 5}


def fortran(compiler, *flags):
    if compiler == "gfortran":
        return compiled(compiler, "solver.f90", "-fno-inline", "-fno-ipa-cp", "-fno-ipa-sra", *flags)
    found = sorted(Path("/usr/bin").glob("flang-new*"))
    if not found:
        pytest.skip("needs flang")
    return compiled(str(found[-1]), "solver.f90", *flags)


@pytest.mark.parametrize("compiler", ["gfortran", "flang"])
def test_fortran_procedures_go_by_their_own_names(compiler):
    program = fortran(compiler)
    report = profile(program, function=["Solver::Sweep", "LEGACY", "solver::m*"])
    assert calls(report) == {"solver::sweep": 20, "solver::mixed": 20, "legacy": 20}
    assert calls(profile(program, function="legacy_")) == {"legacy_": 20}
    assert "nearest: 'solver::sweep'" in profile(program, function="sweep").warnings("no-match")[0]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_fortran_arguments_are_read_as_they_are_passed(level):
    program = fortran("gfortran", "-g", level)
    report = profile(program, function=["solver::*", "legacy"], ops="arg1")
    assert {region["name"]: region["ops"] for region in report["regions"]} == {
        "solver::sweep": 20_000,
        "legacy": 20_000,
    }
    assert "integer" in report.warnings("refused")[0]
    for argument, each in (("arg2", 7), ("arg3", 1000)):
        assert profile(program, function="solver::mixed", ops=argument)["regions"][0]["ops"] == 20 * each


def test_fortran_is_split_by_the_value_behind_a_reference():
    program = fortran("gfortran", "-g")
    report = profile(program, function=["solver::mixed", "legacy"], split=["arg1", "solver::mixed=arg2"])
    assert calls(report) == {"solver::mixed[7]": 20, "legacy[1000]": 20}
    assert "Fortran" in profile(program, function="legacy", split="arg1:string").warnings("refused")[0]


def test_an_address_never_passes_for_fortrans_operations():
    report = profile(fortran("gfortran"), function=["solver::sweep", "legacy"], ops="arg1")
    assert report["regions"] == []
    assert ["-g" in warning for warning in report.warnings("refused")] == [True, True]


def typed(program, env=None):
    return profile(program, function="batch", ops="arg1", callers=2, env=env)


def check_types_and_lines(report):
    region = report.region("batch")
    caller = region["callers"][0]
    assert (region["ops"], caller["function"], caller["line"]) == (3_000_000_000, "helper", 9)
    assert report.warnings("symbols") == []


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_split_debug_information(compiler, version):
    program = compiled(compiler, "typed.c", "-O2", version, "-gsplit-dwarf")
    check_types_and_lines(typed(program))
    assert "inlined into 'scan'" in run(PERFREGION, "functions", program, "helper").stderr

    (part,) = Path().glob("*.dwo")
    part.unlink()
    assert [part.name in warning for warning in typed(program).warnings("symbols")] == [True, True]
    assert part.name in run(PERFREGION, "functions", program, "helper").stderr


def test_a_package_of_split_debug_information_is_read_or_named():
    need(shutil.which("dwp"), "dwp")
    program = compiled("gcc", "typed.c", "-O2", "-gdwarf-4", "-gsplit-dwarf")
    succeed("dwp", "-e", program)
    next(Path().glob("*.dwo")).unlink()
    report = typed(program)
    if warnings := report.warnings("symbols"):
        assert all("'app.dwp'" in warning for warning in warnings)
    else:
        check_types_and_lines(report)


@pytest.mark.parametrize("way", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_debug_information(way):
    if run("objcopy", f"--compress-debug-sections={way}", build("names/typed.c", "-g"), "app").returncode:
        pytest.skip(f"needs an objcopy with {way}")
    check_types_and_lines(typed("./app"))


def test_damaged_debug_information_is_named():
    Path("junk").write_bytes(b"\xff" * 64)
    succeed("objcopy", "--update-section", ".debug_info=junk", build("names/typed.c", "-g"), "app")
    assert ["damaged" in warning for warning in typed("./app").warnings("symbols")] == [True, True]


def test_mini_debug_info():
    whole = build("names/folded.c", "-fno-ipa-icf")
    succeed("objcopy", "--only-keep-debug", whole, "symbols")
    succeed("xz", "symbols")
    succeed("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=symbols.xz", whole, "app")
    assert calls(profile("./app", function="rare")) == {"rare": 3}


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("DEBUGINFOD_CACHE_PATH", ""),
        ("XDG_CACHE_HOME", "debuginfod_client"),
        ("HOME", ".cache/debuginfod_client"),
    ],
)
def test_a_local_debuginfod_cache(tmp_path, monkeypatch, variable, folder):
    build_id = "0123456789abcdef"
    whole = build("names/typed.c", "-g", f"-Wl,--build-id=0x{build_id}")
    entry = tmp_path / folder / build_id
    entry.mkdir(parents=True)
    succeed("objcopy", "--only-keep-debug", whole, entry / "debuginfo")
    succeed("objcopy", "--strip-all", whole, "app")
    monkeypatch.delenv("DEBUGINFOD_CACHE_PATH", raising=False)
    monkeypatch.setenv(variable, str(tmp_path))
    check_types_and_lines(typed("./app"))


@pytest.mark.parametrize(
    ("mark", "runtime"), [("caml_call_gc", "OCaml"), ("hs_init", "GHC"), ("mono_jit_init", "Mono")]
)
def test_in_a_runtime_that_walks_its_stack_only_laps_are_allowed(mark, runtime):
    report = profile(build("names/runtime.c", f"-DMARK={mark}"), function="step", lap="step")
    assert calls(report) == {"lap:step": 4}
    (warning,) = report.warnings("refused")
    assert re.match(rf"'step' .* {runtime} .*--lap", warning)


def test_a_program_that_embeds_luajit_keeps_its_own_functions():
    report = profile(build("names/runtime.c", "-DMARK=luaJIT_setmode"), function=["step", "luaJIT_setmode"])
    assert calls(report) == {"step": 5}
    assert "LuaJIT" in report.warnings("refused")[0]


@pytest.mark.slow
def test_node_runs_as_before():
    if not shutil.which("node"):
        pytest.skip("needs node")
    source = "for (var i = 0; i < 2e4; i++) a = [1, 2, 3].map(x => Array(99).fill(x)); console.log(a.length)"
    settings = {"function": ["v8::internal::Runtime_*", "Builtins_ArrayMap"], "lap": "uv_run"}
    result = host().counting("time").profile("node", "-e", source, settings=settings)
    assert result.stdout == "3\n"
    assert any("V8" in warning for warning in result.report.warnings("refused"))


def test_each_of_a_thousand_patterns_finds_its_function():
    numbers = range(1000)
    functions = "".join(f"void f{i}(void) {{ sink += {i}; }}\n" for i in numbers)
    body = "".join(f"f{i}();" for i in numbers)
    Path("many.c").write_text(f"volatile int sink;\n{functions}int main(void) {{ {body} }}")
    succeed("gcc", "many.c", "-o", "many")
    report = profile("./many", function=[f"f{i}" for i in range(1, 1050)])
    assert calls(report) == {f"f{i}": 1 for i in range(1, 1000)}
    assert len(report.warnings("no-match")) == 50


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-f", ";".join(f"f{i}" for i in range(4096)), "--lap", "g"], "4097 patterns"),
        ([f"-f{i}{'x' * os.sysconf('SC_PAGESIZE')}" for i in range(32)], "bytes in all"),
    ],
    ids=["count", "size"],
)
def test_too_many_patterns_are_refused_before_the_program_starts(options, cause):
    result = run(PERFREGION, "run", *options, "echo", "it ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert cause in result.stderr


def script(text):
    Path("script").write_text(f"#!/bin/sh\n{text}\n")
    Path("script").chmod(0o755)
    return ["./script"]


WRAPPERS = {
    "env": lambda app: ["env", "A=1", app],
    "taskset": lambda app: ["taskset", "-c", str(min(os.sched_getaffinity(0))), app],
    "loader": lambda app: [LOADER[platform.machine()], app],
    "script": lambda app: script(f"{app}; cat /dev/null"),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_behind_a_wrapper_the_advice_is_about_the_program(wrapper):
    report = profile(*WRAPPERS[wrapper](build("names/typed.c", "-g")), function=["bacth", "helper", "scan"])
    typo, inlined = report.warnings("no-match")
    assert typo.startswith("no function matches 'bacth'; nearest: 'batch'")
    assert "stripped" not in typo
    assert "inlined into 'scan'" in inlined
    assert calls(report) == {"scan": 1}


def test_a_stripped_program_behind_a_wrapper_is_named():
    (warning,) = profile("env", build("names/typed.c", "-s"), function="batch").warnings("no-match")
    assert "'typed' is stripped" in warning


@pytest.mark.slow
def test_behind_cargo_run():
    need(shutil.which("cargo"), "cargo")
    succeed("cargo", "init", "--quiet", "--vcs=none", "--name=futures", "--edition=2021")
    shutil.copy(PROGRAMS / "names/futures.rs", "src/main.rs")
    succeed("cargo", "build", "--offline")
    (warning,) = profile("cargo", "run", "--offline", function="futures::ordinry").warnings("no-match")
    assert "nearest: 'futures::ordinary'" in warning
    assert "stripped" not in warning


@pytest.mark.parametrize("name", ["batch", "bacth"])
@pytest.mark.parametrize("way", ["command", "shell", "script"])
def test_a_dropped_preload_is_the_cause(way, name):
    line = f"env -i {build('names/typed.c')}"
    command = {"command": line.split(), "shell": ["sh", "-c", line], "script": script(line)}[way]
    (warning,) = profile(*command, function=name).warnings("no-match")
    assert "LD_PRELOAD" in warning
    assert "stripped" not in warning


def test_the_calls_of_a_wrapper_do_not_pass_for_the_programs():
    (warning,) = profile("env", "-i", build("names/typed.c"), function="malloc").warnings("partly-hooked")
    assert re.search("in 'env' .*LD_PRELOAD", warning)


def test_a_static_program_behind_a_wrapper_is_the_cause():
    (warning,) = profile("env", build("names/typed.c", "-static"), function="batch").warnings("no-match")
    assert "statically linked" in warning


def test_a_program_that_is_only_an_argument_is_not_blamed():
    (warning,) = profile("wc", "-c", build("names/typed.c"), function="raed").warnings("no-match")
    assert "LD_PRELOAD" not in warning


def test_suggestions_come_from_libraries_loaded_later():
    library = build("names/late.c", "-DLIBRARY", "-shared", "-fPIC")
    (warning,) = profile(build("names/late.c", "-ldl"), library, function="transform_row").warnings(
        "no-match"
    )
    assert "nearest: 'transform_rows'" in warning
