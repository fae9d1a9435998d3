import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("guest", "harness", "hook_cases", "jobs", "machines", "reports", "scenarios")

from harness import LIBRARY, PERFREGION, PLANNER, build, need, succeed  # noqa: E402


def pytest_sessionstart():
    if not (PERFREGION.exists() and LIBRARY.exists()):
        pytest.exit(f"no {PERFREGION}: build first, and set PERFREGION_TEST_BUILD to the build folder", 2)


@pytest.fixture(autouse=True)
def _own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def public_directory(monkeypatch):
    """A working directory that every user may use, with a copy of the product in bin/ and lib/."""
    with tempfile.TemporaryDirectory(prefix="perfregion-test-") as name:
        directory = Path(name)
        for file in (PERFREGION, LIBRARY, PLANNER):
            (directory / file.parent.name).mkdir(mode=0o755, exist_ok=True)
            shutil.copy(file, directory / file.parent.name)
        directory.chmod(0o777)
        monkeypatch.chdir(directory)
        yield directory


@pytest.fixture
def unprivileged():
    """A prefix that runs a command without privileges. Workers differ in user, as limits are per user."""
    if os.geteuid() != 0:
        return []
    need(shutil.which("setpriv"), "setpriv")
    user = 60000 + os.getpid() % 4000
    return ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]


@pytest.fixture(params=["as-is", "unprivileged"])
def as_user(request, public_directory, unprivileged):
    """Profiles a program, with the tests' own privileges and with none."""
    prefix = unprivileged if request.param == "unprivileged" else []

    def profile(machine, source, *arguments, **options):
        succeed("cp", build(source), "program")
        launcher = public_directory / "bin/perfregion"
        return machine.profile("./program", *arguments, inside=prefix, launcher=launcher, **options)

    return profile
