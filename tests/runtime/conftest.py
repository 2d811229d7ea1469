from functools import partial

import pytest

from scratchgen.runtime import Player


@pytest.fixture(params=[False, True], ids=["python", "wasm"])
def new_player(request):
    return partial(Player, native=request.param)
