import pytest

from tests.kills import Kills


@pytest.mark.parametrize("kind", Kills.KINDS)
def test_a_killed_command_loses_nothing(tiny_model, other_backbone_model, tmp_path, kind):
    kills = Kills(tmp_path, [tiny_model, other_backbone_model])
    kills.run(kind, 3)
    assert (kills.kills, kills.faults) == ({kind: 3}, [])
