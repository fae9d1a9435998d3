"""Current versions of other tools, for slow tests. Each is fetched once, into the build folder."""

import fcntl
import shutil

from harness import BUILD, need, succeed


def fetched(name, command):
    """The folder that `command(folder)` has filled."""
    folder = BUILD / "downloads" / name
    folder.parent.mkdir(exist_ok=True)
    with open(f"{folder}.state", "a+") as state:
        fcntl.flock(state, fcntl.LOCK_EX)  # another worker may want it too
        state.seek(0)
        if not state.read():
            shutil.rmtree(folder, ignore_errors=True)
            succeed(*command(folder), timeout=1200)
            state.write("complete\n")
    return folder


def from_conda_forge(package):
    need(shutil.which("micromamba"), "micromamba")
    return fetched(
        package, lambda folder: ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", folder, package]
    )


def from_pypi(package):
    python = BUILD / "venv/bin/python"
    need(python.exists(), "pip: run scripts/install-python")
    return fetched(
        package, lambda folder: [python, "-m", "pip", "install", "--no-deps", "--target", folder, package]
    )
