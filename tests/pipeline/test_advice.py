import pytest

from simcore.errors import ConfigError
from tests.studies.running import study_of


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"viscosity": 1}, "unknown key; see the config reference, config/README.md"),
        ({"rotation": 1}, "unknown key; see the config reference, config/README.md"),
        ({"restitusion": 1}, "did you mean 'restitution'?"),
        ({"sede": 1}, "did you mean 'seed'?"),
        ({"packing": 0.1}, "did you mean 'packing_fraction'?"),
        ({"box": {"x": 30, "w": 3}}, "choose from x, y, z"),
    ],
)
def test_an_unknown_key_gets_a_near_miss_or_a_short_list_or_the_reference(keys, advice):
    with pytest.raises(ConfigError) as mistake:
        study_of(kind="pressure", **keys)
    assert str(mistake.value).endswith(advice)
