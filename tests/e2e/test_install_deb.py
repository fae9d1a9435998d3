"""The Debian package, unpacked."""

import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, ROOT, need, succeed
from installed import (
    HAS_SIMULATOR,
    VERSION,
    check_profiles_example,
    check_profiles_python,
    check_simulates_example,
    check_stands_alone,
    compile_example,
    profile,
    use,
)

pytestmark = pytest.mark.xdist_group("deb")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    need(all(map(shutil.which, ("dpkg-deb", "dpkg-shlibdeps", "file"))), "dpkg-dev and file")
    folder = tmp_path_factory.mktemp("deb")
    succeed("cpack", "--config", BUILD / "CPackConfig.cmake", cwd=folder, umask=0o077)
    (made,) = folder.glob(f"perfregion_{VERSION}_*.deb")
    return made


@pytest.fixture(scope="module")
def usr(package):
    succeed("dpkg-deb", "-x", package, package.parent / "root")
    (only,) = (package.parent / "root").iterdir()
    assert only.name == "usr"
    return only


def packages_in(package, field):
    return set(re.findall(r"(?:^|, )([\w.+-]+)", succeed("dpkg-deb", "--field", package, field).stdout))


def test_the_package_profiles(usr):
    perfregion = usr / "bin/perfregion"
    check_stands_alone(usr.rglob("*"))
    assert use(perfregion, "--version").stdout == f"perfregion {VERSION}\n"
    example = compile_example(f"-I{usr}/include")
    check_profiles_example(perfregion, example)
    assert profile(perfregion, "-e", "time", "-f", "main", "--callers", "1", *example)["main"]["calls"] == 1
    check_profiles_python(
        perfregion, "/usr/bin/python3", env={"PYTHONPATH": usr / "lib/python3/dist-packages"}
    )


def test_the_package_simulates(usr):
    check_simulates_example(usr / "bin/perfregion", compile_example(f"-I{usr}/include"))


def test_files_are_where_debian_looks(package, usr):
    for name in (
        "share/man/man1/perfregion.1.gz",
        "share/bash-completion/completions/perfregion",
        "share/zsh/vendor-completions/_perfregion",
        "share/fish/vendor_completions.d/perfregion.fish",
        "share/pkgconfig/perfregion.pc",
        "lib/cmake/perfregion/perfregion-config.cmake",
    ):
        assert (usr / name).is_file()
    listing = succeed("dpkg-deb", "--contents", package).stdout.splitlines()
    assert {tuple(line.split()[:2]) for line in listing} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--")
    }


def test_every_linked_or_loaded_library_is_a_dependency(package, usr):
    programs = [usr / name for name in ("bin/perfregion", "lib/libperfregion.so", "lib/perfregion-planner")]
    dynamic = succeed("readelf", "--dynamic", *programs).stdout
    linked = set(re.findall(r"NEEDED.*\[(.*)\]", dynamic))
    folders = ("cli", "common", "events", "planner", "preload")
    sources = "".join(file.read_text() for part in folders for file in (ROOT / part).rglob("*.?pp"))
    named = set(re.findall(r'"(lib\w+\.so\.\d+)"', sources))
    built = b"".join(program.read_bytes() for program in programs)
    loaded = {name for name in named if name.encode() in built}
    assert "libpfm.so.4" in loaded
    assert "libdw.so.1" in linked

    dependencies = packages_in(package, "Depends")
    architecture = succeed("dpkg", "--print-architecture").stdout.strip()
    files = succeed("dpkg-query", "--listfiles", *(f"{name}:{architecture}" for name in dependencies)).stdout
    assert linked | loaded <= {Path(file).name for file in files.splitlines()}
    assert not [name for name in dependencies if name.endswith("-dev")]
    assert packages_in(package, "Recommends") == ({"valgrind"} if HAS_SIMULATOR else set())
