"""The hooks' cases on arm64, in one boot."""

import pytest
from guest import COMPILER, Guest
from hook_cases import KNOWN_FUNCTIONS, PORTABLE, check_known_functions
from machines import MODES

pytestmark = pytest.mark.xdist_group("arm64")


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))

    def add(name, case, mode):
        program = case.install(guest.directory, guest.sysroot, compiler=COMPILER)
        command = [f"/tmp/{program.name}", *case.arguments]
        guest.add_command(f"{name}-plain", *command)
        guest.add_preloaded(name, *command, mode=mode, events="instructions", **case.all_settings)

    for case in PORTABLE:
        add(case.name, case, "rdpmc")
    for mode in MODES:
        add(f"known-{mode}", KNOWN_FUNCTIONS, mode)
    return guest.boot()


@pytest.mark.parametrize("case", PORTABLE, ids=str)
def test_case(guest, case):
    report = guest.report(case.name)
    assert guest.stdout(case.name) == guest.stdout(f"{case}-plain") != ""
    case.check(report)


@pytest.mark.parametrize("mode", MODES)
def test_known_functions(guest, mode):
    check_known_functions(guest.report(f"known-{mode}"))
