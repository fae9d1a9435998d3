"""Threads, processes and nesting, each against counts known in advance."""

import pytest
from machines import on_every_machine
from scenarios import SCENARIOS


@on_every_machine
@pytest.mark.parametrize("scenario", SCENARIOS, ids=str)
def test_scenario(machine, scenario):
    scenario.check(machine, machine.profile(scenario.build()).report)
