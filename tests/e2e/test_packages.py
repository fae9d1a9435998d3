"""No feature is lost in silence, and what is missing is named as the reader's distribution names it."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, ROOT, run, succeed

ROWS = [line.split() for line in (ROOT / "packaging/packages.txt").read_text().splitlines() if line[0] != "#"]
BUILD_TOOLS = ["cmake", "ninja", "cc", "c++", "as", "ld"]
# Each stands for a machine that has every package but fmt, Valgrind and Zydis, and cannot get Zydis.
STAND_INS = {
    "dnf": {
        "rpm": 'case "$*" in *fmt* | *valgrind* | *zydis*) exit 1; esac',
        "dnf": 'case "$*" in *install*) echo "$*" > "$LOG";; *zydis*) ;; *) echo found; esac',
    },
    "pacman": {
        "pacman": 'case "$*" in "-T fmt" | "-T valgrind" | *zydis) exit 1;; "-S "*) echo "$*" > "$LOG"; esac'
    },
}


def machine_with(programs, *tools):
    """An environment whose PATH has only these scripts and real tools."""
    folder = Path("path").resolve()
    folder.mkdir()
    for name, text in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    for tool in ("bash", "dirname", "uname", *tools):
        (folder / tool).symlink_to(shutil.which(tool))
    return {"PATH": folder, "LOG": Path("log").resolve()}


def configure(*options, **settings):
    return run("cmake", "-S", ROOT, "-B", "built", "-G", "Ninja", "-DBUILD_TESTING=OFF", *options, **settings)


def test_the_table_is_whole():
    assert {len(row) for row in ROWS} == {7}
    assert not [row for row in ROWS if row[1] in ("build", "model", "run") and "-" in row]


@pytest.mark.parametrize(
    ("manager", "expected"),
    [
        ("dnf", "-q -y install fmt-devel valgrind-devel valgrind\n"),
        ("pacman", "-S --needed --noconfirm fmt valgrind\n"),
    ],
)
def test_only_what_is_missing_and_can_be_had_is_installed(manager, expected):
    env = machine_with(STAND_INS[manager] | {"sudo": 'exec "$@"'}, "true")
    succeed(ROOT / "scripts/install-packages", "build", "model", env=env)
    assert Path("log").read_text() == expected


def test_with_no_root_the_release_is_offered(public_directory, unprivileged):
    for name in ("scripts", "packaging"):
        shutil.copytree(ROOT / name, name)
    path = machine_with(STAND_INS["dnf"])["PATH"]
    result = run(*unprivileged, "env", f"PATH={path}", "scripts/install-packages", "build")
    assert result.returncode == 1
    assert "root is needed to install fmt-devel\n" in result.stderr
    assert "scripts/release" in result.stderr


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "sudo apt install libfmt-dev libcli11-dev"),
        ("dnf", "sudo dnf install fmt-devel cli11-devel"),
        ("pacman", "sudo pacman -S fmt cli11"),
    ],
)
def test_one_error_names_the_missing_packages(manager, command):
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "CLI11")]
    result = configure(*absent, env=machine_with({manager: ""}, *BUILD_TOOLS))
    assert result.returncode != 0
    assert f"{command}\n" in result.stderr
    assert "scripts/install-packages build" in result.stderr


def features_in(listing):
    return {name: state == "on" for state, name in re.findall(r"^  (on|OFF) +(\w+(?: \w+)?)", listing, re.M)}


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86-64 needs Zydis")
def test_without_zydis_configuring_stops_and_offers_two_ways_on():
    result = configure("-DCMAKE_DISABLE_FIND_PACKAGE_Zydis=ON")
    assert result.returncode != 0
    assert "scripts/release" in result.stderr
    (option,) = re.findall(r"-DPERFREGION_\w+=OFF", result.stderr)

    result = succeed("cmake", "built", option, "-DCMAKE_DISABLE_FIND_PACKAGE_libunwind=ON")
    off = [name for name, is_on in features_in(result.stderr).items() if not is_on and name != "simulator"]
    assert off == ["hooks", "loops", "callers"]


def test_doctor_repeats_the_list_of_features():
    listed = features_in(configure().stderr)
    assert listed.pop("command")
    found = re.findall(r"^\w+ +(\w[\w ]*?) +(on|off): ", run(PERFREGION, "doctor").stdout, re.M)
    assert {name: state == "on" for name, state in found} == listed


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("dnf", "sudo dnf install valgrind-devel pkgconf-pkg-config"),
        ("pacman", "sudo pacman -S valgrind pkgconf"),
    ],
)
def test_the_command_names_the_readers_packages(public_directory, manager, command):
    env = machine_with({manager: ""}, "true")
    assert command in run("bin/perfregion", "doctor", env=env).stdout
    assert command in " ".join(run("bin/perfregion", "run", "-m", "simulate", "true", env=env).stderr.split())


def test_doctor_sees_a_missing_planner(public_directory):
    Path("lib/perfregion-planner").unlink()
    result = run("bin/perfregion", "doctor")
    assert result.returncode == 1
    assert re.search(r"^problem +hooks +off: .*", result.stdout, re.M)
