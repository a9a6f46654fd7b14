import pytest
from oversized import FILES

import exactcbn


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(write, name):
    with pytest.raises(exactcbn.LimitError, match="limit") as caught:
        exactcbn.load(write(name, FILES[name]()))
    assert len(str(caught.value)) < 400


def test_a_result_may_be_longer_than_pythons_own_limit_on_digits(cli):
    assert cli("query", "umbrella.toml", "(10^1000)^10").out == "1" + "0" * 10_000 + "\n"
