"""New projects and sprite files, from plain descriptions of their sprites."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.encode import ScriptWriter, stored
from scratchgen.scratch.sb3.saved_state import monitor_entry
from scratchgen.scratch.tree import List, Script, Value, Variable


@dataclass(frozen=True)
class Costume:
    name: str
    svg: str
    centre: tuple[float, float] = (0, 0)


BLANK = Costume("blank", '<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>', (1, 1))


@dataclass(frozen=True)
class Monitor:
    """A variable or list shown on the stage, placed from its top left corner."""

    shows: Variable | List
    x: int
    y: int
    slider: tuple[float, float] | None = None
    size: tuple[int, int] = (0, 0)  # of a list; zero is the editor's default
    visible: bool = True


@dataclass(frozen=True)
class Sprite:
    """A sprite or the Stage. Variables and lists that its scripts use need no entry here."""

    name: str
    scripts: Sequence[Script] = ()
    variables: Mapping[str, Value] = field(default_factory=dict)
    lists: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    costumes: Sequence[Costume] = (BLANK,)
    monitors: Sequence[Monitor] = ()
    x: float = 0
    y: float = 0
    visible: bool = True


def new_project(*sprites: Sprite, stage: Sprite | None = None) -> Archive:
    """A project whose sprites are listed from back to front. The Stage's variables are shared."""
    meta = {"semver": "3.0.0", "vm": "0.2.0", "agent": "scratchgen"}
    archive = Archive({"targets": [], "monitors": [], "extensions": [], "meta": meta})
    for layer, sprite in enumerate([stage or Sprite("Stage"), *sprites]):
        target = _target(sprite, archive, is_stage=layer == 0) | {"layerOrder": layer}
        archive.targets.append(target)
        writer = _fill(sprite, archive, target)
        archive.document["monitors"] += [
            _monitor(monitor, writer.declare(monitor.shows), archive) for monitor in sprite.monitors
        ]
    return archive


def new_sprite_file(sprite: Sprite) -> Archive:
    archive = Archive({})
    archive.document = _target(sprite, archive, is_stage=False)
    _fill(sprite, archive, archive.document)
    return archive


def _fill(sprite: Sprite, archive: Archive, target: Json) -> ScriptWriter:
    writer = ScriptWriter(archive, target)
    for name, value in sprite.variables.items():
        writer.declare(Variable(name), value)
    for name, items in sprite.lists.items():
        writer.declare(List(name), items)
    writer.add(sprite.scripts)
    return writer


def _target(sprite: Sprite, archive: Archive, *, is_stage: bool) -> Json:
    common = {
        "isStage": is_stage, "name": "Stage" if is_stage else sprite.name,
        "variables": {}, "lists": {}, "broadcasts": {}, "blocks": {}, "comments": {},
        "currentCostume": 0, "costumes": [_costume(each, archive) for each in sprite.costumes],
        "sounds": [], "volume": 100,
    }  # fmt: skip
    if is_stage:
        return common | {"tempo": 60, "videoTransparency": 50, "videoState": "off"}
    return common | {
        "visible": sprite.visible, "x": sprite.x, "y": sprite.y, "size": 100, "direction": 90,
        "draggable": False, "rotationStyle": "all around",
    }  # fmt: skip


def _costume(costume: Costume, archive: Archive) -> Json:
    picture = costume.svg.encode()
    digest = hashlib.md5(picture, usedforsecurity=False).hexdigest()
    archive.assets[f"{digest}.svg"] = picture
    return {
        "name": costume.name, "dataFormat": "svg", "assetId": digest, "md5ext": f"{digest}.svg",
        "bitmapResolution": 1,
        "rotationCenterX": costume.centre[0], "rotationCenterY": costume.centre[1],
    }  # fmt: skip


def _monitor(monitor: Monitor, key: str, archive: Archive) -> Json:
    entry = monitor_entry(archive, key)
    assert entry
    entry |= {"x": monitor.x, "y": monitor.y, "visible": monitor.visible}
    entry |= {"width": monitor.size[0], "height": monitor.size[1]}
    if isinstance(monitor.shows, List):
        return entry
    low, high = monitor.slider or (0, 100)
    return entry | {
        "mode": "slider" if monitor.slider else "default",
        "sliderMin": stored(low), "sliderMax": stored(high), "isDiscrete": False,
    }  # fmt: skip
