import random
from functools import partial

import pytest

from scratchgen.runtime import Player
from scratchgen.runtime.backends.tiering import Tiering
from scratchgen.runtime.backends.wasm import layout, machine, text_store, units
from scratchgen.scratch.effects import Kind


@pytest.fixture(params=[False, True], ids=["python", "wasm"])
def new_player(request):
    return partial(Player, native=request.param)


@pytest.fixture
def restless(monkeypatch):
    """Makes WebAssembly stop every few steps, hand work back, collect its texts and guess wrong."""

    def arrange(seed):
        draw = random.Random(seed)
        monkeypatch.setattr(machine, "STEPS_BETWEEN_CHECKS", draw.choice([0, 1, 3]))
        monkeypatch.setattr(units.Account, "is_losing", property(lambda _: draw.random() < 0.5))
        monkeypatch.setattr(layout, "DEEPEST", layout.NUMBER_STACK + draw.choice([0, 1, 1000]))
        monkeypatch.setattr(text_store, "ALLOWANCE", -(10**9))
        monkeypatch.setattr(text_store, "CHUNK", 64)
        monkeypatch.setattr(Tiering, "_guess", lambda *_: draw.choice([Kind.NUMBER, Kind.NUMERAL]))

    return arrange


@pytest.fixture
def each_way(restless):
    """A player in Python, and one in WebAssembly. For odd seeds that one keeps crossing back."""

    def players(archive, seed):
        yield Player(archive, native=False)
        if seed % 2:
            restless(seed)
        yield (player := Player(archive, native=True))
        assert player.native_share > 0

    return players
