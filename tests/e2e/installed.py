"""Installing the build, and using an installation as someone would who has neither build nor checkout."""

import functools
import json
import os
import re
import shutil
from pathlib import Path

from harness import BUILD, PERFREGION, ROOT, need, run, succeed

VERSION = re.search(r"project\(perfregion VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
EXAMPLE = ROOT / "examples/matrix/matrix.c"
HAS_SIMULATOR = (BUILD / "lib/perfregion").exists()
HIDE = 'while [ "$1" != -- ]; do mount -t tmpfs hidden "$1" || exit; shift; done; shift; exec "$@"'


def install_and_move(folder):
    succeed("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved prefix")


@functools.cache
def hiding():
    """A prefix for a command that sees the build and the checkout empty. Other tests still see them."""
    command = [
        "unshare",
        "--mount" if os.geteuid() == 0 else "-rm",
        "sh",
        "-c",
        HIDE,
        "sh",
        BUILD,
        ROOT,
        "--",
    ]
    works = shutil.which("unshare") and run(*command, "true").returncode == 0
    return command if works else []


def use(*command, **options):
    return succeed(*hiding(), *command, **options)


def compile_example(*flags):
    shutil.copy(EXAMPLE, ".")
    use("gcc", "-O2", *flags, EXAMPLE.name, "-o", "matrix")
    return ["./matrix", "16"]


def profile(perfregion, *arguments, **options):
    """The regions of a run, by name."""
    use(perfregion, "run", *arguments, **options)
    report = json.loads(use(perfregion, "report", "--format", "json").stdout)
    return {region["name"]: region for region in report["regions"]}


def check_profiles_example(perfregion, example):
    regions = profile(perfregion, "-e", "time", *example)
    assert {name: region["ops"] for name, region in regions.items()} == {
        "naive": 16**3,
        "interchanged": 16**3,
    }


def check_simulates_example(perfregion, example):
    need(HAS_SIMULATOR, "Valgrind")
    count = profile(perfregion, "--mode", "simulate", "-e", "instructions", *example)["naive"]["counts"]
    assert count["instructions"]["status"] == "simulated"
    assert count["instructions"]["value"] > 16**3
    # Python is a link, which some releases of Valgrind resolve wrongly.
    own_file = "import os; print(os.readlink('/proc/self/exe'))"
    python = ["/usr/bin/python3", "-I", "-S", "-c", own_file]
    assert use(perfregion, "run", "--mode", "simulate", *python).stdout == use(*python).stdout


def check_profiles_python(perfregion, python, **options):
    Path("marked.py").write_text("import perfregion\nwith perfregion.region('x'):\n    pass\n")
    regions = profile(perfregion, "-e", "time", python, "-B", "marked.py", **options)
    assert regions["x"]["calls"] == 1


def check_stands_alone(files):
    """No file leads back to the build or the checkout. This holds even where those cannot be hidden."""
    files = [file for file in files if file.is_symlink() or not file.is_dir()]
    assert files
    for file in files:
        assert not file.is_symlink(), file
        content = file.read_bytes()
        if content.startswith(b"\x7fELF"):  # its debug information may name the sources
            content = succeed("readelf", "--dynamic", "--segments", file).stdout.encode()
        for folder in (BUILD, ROOT):
            assert not re.search(rb"(?<![\w./])" + re.escape(bytes(folder)) + rb"\b", content), file


def commit_checkout(folder):
    """A repository of the checkout as it is now, with or without a history of its own."""
    need(shutil.which("git"), "git")
    succeed("git", "init", "--quiet", "--initial-branch=main", folder)
    git = ["git", f"--git-dir={folder}/.git", f"--work-tree={ROOT}"]
    own_build = [f":!{BUILD.relative_to(ROOT)}/*"] if BUILD.is_relative_to(ROOT) else []
    names = succeed(*git, "ls-files", "-z", "--others", "--exclude-standard", *own_build, cwd=ROOT).stdout
    succeed(*git, "update-index", "--add", "-z", "--stdin", stdin=names, cwd=ROOT)
    author = ["-c", "user.name=test", "-c", "user.email=test@test.invalid", "-c", "commit.gpgsign=false"]
    succeed(*git, *author, "commit", "--quiet", "--no-verify", "--message=test")
    return folder


def commands():
    """As the help lists them."""
    listing = succeed(PERFREGION, "--help").stdout.lower().split("subcommands:\n")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, re.M)


def options_of(*command):
    """As the help lists them."""
    names = re.findall(
        r"^ {2,10}(?:(-\w), *)?(--[\w-]+)", succeed(PERFREGION, *command, "--help").stdout, re.M
    )
    assert names
    return {name for pair in names for name in pair if name}
