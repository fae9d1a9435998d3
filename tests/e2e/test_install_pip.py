"""`pip install`. Each case compiles everything, and pip fetches scikit-build-core from its index."""

import sys
from pathlib import Path

import pytest
from harness import ROOT, run, succeed
from installed import (
    VERSION,
    check_profiles_example,
    check_profiles_python,
    check_simulates_example,
    check_stands_alone,
    commit_checkout,
    compile_example,
    use,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("pip")]

BUILD_TIMEOUT = 1200


def new_environment(folder, *options):
    succeed(sys.executable, "-m", "venv", *options, folder)
    return [folder / "bin/python", "-B", "-m", "pip"]


def files_in(folder):
    return {path for path in folder.rglob("*") if not path.is_dir()}


def check_installation(prefix, python, **options):
    perfregion = prefix / "bin/perfregion"
    assert use(perfregion, "--version").stdout == f"perfregion {VERSION}\n"
    assert use(perfregion, "--prefix").stdout == f"{prefix}\n"
    example = compile_example(f"-I{prefix}/include")
    check_profiles_example(perfregion, example)
    check_profiles_python(perfregion, python, **options)
    check_simulates_example(perfregion, example)


def check_program_sees_no_python(perfregion):
    """Python ignores SIGPIPE and SIGXFSZ, and sets LC_CTYPE where there is no locale."""
    show = ["sh", "-c", "grep SigIgn /proc/self/status; echo $LC_CTYPE"]
    bare = ["env", "-i", "PATH=/usr/bin:/bin"]
    assert use(*bare, perfregion, "run", "-e", "time", *show).stdout == use(*bare, *show).stdout


def test_the_checkout_installs_and_uninstalls(tmp_path):
    venv = tmp_path / "a venv"
    pip = new_environment(venv)
    before = files_in(venv)
    succeed(*pip, "install", ROOT, timeout=BUILD_TIMEOUT)
    assert f"Version: {VERSION}\n" in succeed(*pip, "show", "perfregion").stdout
    # pip notes where a package came from.
    check_stands_alone(file for file in files_in(venv) - before if file.name != "direct_url.json")
    check_installation(venv, pip[0])

    Path("link").symlink_to(venv / "bin/perfregion")  # as pipx does
    check_program_sees_no_python("./link")

    succeed(*pip, "uninstall", "--yes", "perfregion")
    assert files_in(venv) == before
    assert not list(venv.rglob("*perfregion*"))


def test_a_git_url_installs_for_the_user(tmp_path):
    # Only such an environment lets pip use --user where the system's Python is externally managed.
    pip = new_environment(tmp_path / "venv", "--system-site-packages")
    user = {"PYTHONUSERBASE": tmp_path / "user"}
    url = f"git+file://{commit_checkout(tmp_path / 'repository')}"
    succeed(*pip, "install", "--user", "--no-cache-dir", url, env=user, timeout=BUILD_TIMEOUT)
    check_installation(tmp_path / "user", pip[0], env=user)


@pytest.mark.parametrize(
    ("lack", "advice"),
    [
        ({"CMAKE_ARGS": "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON"}, "sudo apt install libfmt-dev"),
        ({"CXX": "no-such-compiler"}, "needs a C++20 compiler"),
    ],
)
def test_a_failure_says_what_to_install(tmp_path, lack, advice):
    result = run(*new_environment(tmp_path / "venv"), "install", ROOT, env=lack, timeout=BUILD_TIMEOUT)
    assert result.returncode != 0
    assert advice in result.stderr
    assert "scripts/install-packages build" in result.stderr
