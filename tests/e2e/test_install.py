"""`cmake --install`, and the ways in which another build finds the markers."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, ROOT, need, run, succeed
from installed import (
    EXAMPLE,
    VERSION,
    check_profiles_example,
    check_profiles_python,
    check_simulates_example,
    check_stands_alone,
    commands,
    commit_checkout,
    compile_example,
    hiding,
    install_and_move,
    options_of,
    profile,
    use,
)

pytestmark = pytest.mark.xdist_group("install")

USES_MARKERS = f"""
add_executable(matrix {EXAMPLE.name})
target_link_libraries(matrix PRIVATE perfregion::markers)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_and_move(tmp_path_factory.mktemp("install"))


def write_project(body, languages="C"):
    Path("user").mkdir(exist_ok=True)
    shutil.copy(EXAMPLE, "user")
    Path("user/CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(user LANGUAGES {languages})\n{body}\n"
    )
    return ["cmake", "-S", "user", "-B", "built", "-G", "Ninja"]


def test_the_build_and_the_checkout_can_be_hidden():
    if not hiding():
        pytest.skip("needs a mount namespace")
    assert run(*hiding(), "test", "-e", PERFREGION).returncode == 1
    assert use("ls", "-A", ROOT).stdout == ""


def test_a_moved_tree_profiles(prefix):
    perfregion = prefix / "bin/perfregion"
    check_stands_alone(prefix.rglob("*"))
    assert use(perfregion, "--version").stdout == f"perfregion {VERSION}\n"
    assert use(perfregion, "--prefix").stdout == f"{prefix}\n"
    check_profiles_example(perfregion, compile_example(f"-I{prefix}/include"))


def test_a_moved_tree_simulates(prefix):
    check_simulates_example(prefix / "bin/perfregion", compile_example(f"-I{prefix}/include"))


def test_a_link_to_the_command_finds_the_prefix(prefix):
    Path("link").symlink_to(prefix / "bin/perfregion")
    assert use("./link", "--prefix").stdout == f"{prefix}\n"
    check_profiles_example("./link", compile_example(f"-I{prefix}/include"))


def test_the_python_module_is_installed(prefix):
    path = {"PYTHONPATH": prefix / "lib/python3/dist-packages"}
    check_profiles_python(prefix / "bin/perfregion", "/usr/bin/python3", env=path)


def test_the_rust_crate_is_installed(prefix):
    need(shutil.which("cargo"), "cargo")
    crate = shutil.copytree(prefix / "share/perfregion-rust", "crate")
    succeed("cargo", "check", "--offline", cwd=crate)


def test_pkg_config(prefix):
    def ask(question):
        path = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
        return shlex.split(use("pkg-config", question, "perfregion", env=path).stdout)

    assert ask("--modversion") == [VERSION]
    assert ask("--libs") == []
    (flag,) = ask("--cflags")
    assert Path(flag.removeprefix("-I")).resolve() == prefix / "include"
    check_profiles_example(prefix / "bin/perfregion", compile_example(flag))


def test_find_package(prefix):
    find = f"find_package(perfregion {VERSION} REQUIRED)\n"
    version = "add_custom_target(version ALL COMMAND perfregion::perfregion --version)"
    use(*write_project(2 * find + USES_MARKERS + version), f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"perfregion {VERSION}\n" in use("cmake", "--build", "built").stdout
    assert "libperfregion" not in succeed("readelf", "--dynamic", "built/matrix").stdout
    check_profiles_example(prefix / "bin/perfregion", ["built/matrix", "16"])


def test_find_package_refuses_a_later_version(prefix):
    configure = write_project("find_package(perfregion 99 REQUIRED)", "NONE")
    result = run(*configure, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert result.returncode != 0
    assert f"version: {VERSION}" in result.stderr


def test_find_package_gives_the_fortran_module(prefix):
    need(shutil.which("gfortran"), "gfortran")
    configure = write_project(
        "find_package(perfregion REQUIRED)\nadd_executable(marked marked.f90)\n"
        "target_link_libraries(marked PRIVATE perfregion::fortran)",
        "Fortran",
    )
    Path("user/marked.f90").write_text(
        "program marked\nuse perfregion\ncall region_begin('x')\ncall region_end('x')\nend program\n"
    )
    use(*configure, f"-DCMAKE_PREFIX_PATH={prefix}")
    use("cmake", "--build", "built")
    assert profile(prefix / "bin/perfregion", "-e", "time", "built/marked")["x"]["calls"] == 1


def test_fetch_content_gives_only_the_markers(prefix, tmp_path):
    repository = commit_checkout(tmp_path / "repository")
    configure = write_project(f"""
include(FetchContent)
FetchContent_Declare(perfregion GIT_REPOSITORY file://{repository} GIT_TAG main)
get_cmake_property(before CACHE_VARIABLES)
FetchContent_MakeAvailable(perfregion)
get_cmake_property(added CACHE_VARIABLES)
list(REMOVE_ITEM added ${{before}})
list(FILTER added EXCLUDE REGEX "^(FETCHCONTENT|GIT)_")
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
message(STATUS "added [${{added}}], languages [${{languages}}], type [${{CMAKE_BUILD_TYPE}}]")
{USES_MARKERS}
install(TARGETS matrix)
""")
    assert "added [], languages [C], type []" in use(*configure).stdout
    use("cmake", "--build", "built")
    assert [file.name for file in Path("built").rglob("*.o")] == ["matrix.c.o"]
    use("cmake", "--install", "built", "--prefix", "out")
    assert [str(file) for file in Path("out").rglob("*") if file.is_file()] == ["out/bin/matrix"]
    check_profiles_example(prefix / "bin/perfregion", ["out/bin/matrix", "16"])


def test_the_man_page_has_all_of_the_help(prefix):
    need(shutil.which("man"), "man-db")
    settings = {"MANPATH": prefix / "share/man", "MANWIDTH": 80, "LC_ALL": "C.UTF-8"}
    result = succeed("man", "--warnings", "perfregion", env=settings)
    assert result.stderr == ""
    page = result.stdout
    for heading in ("SYNOPSIS", "OPTIONS", "COMMANDS", "EXIT STATUS", "ENVIRONMENT", "FILES", "EXAMPLES"):
        assert f"\n{heading}\n" in page
    assert f"perfregion {VERSION}" in page
    sections = dict(re.findall(r"^   perfregion (\w+)(.*?)(?=^ {0,3}\S)", page, re.M | re.S))
    assert list(sections) == commands()
    for command, section in sections.items():
        assert options_of(command) - {"-h", "--help"} <= set(re.findall(r"-[\w-]+", section))
    variables = re.findall(r"\[(PERFREGION_\w+)\]", succeed(PERFREGION, "run", "--help").stdout)
    assert variables
    assert all(f"{variable}=" in page.split("\nENVIRONMENT\n")[1] for variable in variables)
