"""Builds programs that use other tools' markers, or ours from another language. Tests use this too."""

from collections.abc import Callable
from pathlib import Path

from rig import ROOT, Word, output_of

EMPTY = ROOT / "bench/empty"
PYTHON_MARKERS = ROOT / "markers/python"


def nvtx_headers(venv: Path) -> list[Word]:
    return [f"-isystem{folder}" for folder in venv.glob("lib/*/site-packages/nvidia/nvtx/include")]


def built(*command: Word) -> Path:
    """Builds in the working directory."""
    output_of(*command, "-o", "client")
    return Path("client").resolve()


def fortran(source: Path, *flags: Word) -> Path:
    return built("gfortran", "-O2", ROOT / "markers/fortran/perfregion.f90", source, "-I/usr/include", *flags)


def rust(source: Path, *flags: Word) -> Path:
    rustc: list[Word] = ["rustc", "--edition=2021", "-Dwarnings"]
    output_of(*rustc, "-O", "--crate-type=lib", "--crate-name=perfregion", ROOT / "markers/rust/src/lib.rs")
    return built(*rustc, "-O", "--extern=perfregion=libperfregion.rlib", source, *flags)


def empty_programs(venv: Path) -> dict[str, Callable[[], Path]]:
    """For each kind of marker in a compiled language, what builds its program of bench/empty."""
    return {
        "LIKWID, C": lambda: built("gcc", "-O2", EMPTY / "empty.c", "-llikwid"),
        "LIKWID, Fortran": lambda: fortran(EMPTY / "empty.F90", "-DLIKWID", "-llikwid"),
        "PAPI, C": lambda: built("gcc", "-O2", "-DPAPI", EMPTY / "empty.c", "-lpapi"),
        "PAPI, Fortran": lambda: fortran(EMPTY / "empty.F90", "-DPAPI", "-lpapi"),
        "NVTX, C": lambda: built("gcc", "-O2", "-DNVTX", *nvtx_headers(venv), EMPTY / "empty.c"),
        "Rust": lambda: rust(EMPTY / "empty.rs"),
        "Fortran": lambda: fortran(EMPTY / "empty.F90"),
    }
