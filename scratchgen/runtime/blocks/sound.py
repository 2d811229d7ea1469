"""Sound is silent, but its volume and tempo can be read, and some of its blocks give way."""

from scratchgen.runtime.blocks.control import sleep
from scratchgen.runtime.blocks.registry import implements
from scratchgen.runtime.operation_rules import number
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.threads import Pause, Waiting
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.tree import Value


@implements("sound_playuntildone sound_seteffectto sound_changeeffectby text2speech_speakAndWait")
def rest_a_frame() -> Waiting:
    yield Pause.FRAME


@implements("sound_setvolumeto")
def set_volume(me: Actor, volume: Value) -> Waiting:
    me.pose.volume = max(0.0, min(number(volume), 100.0))
    yield Pause.FRAME


@implements("sound_changevolumeby")
def change_volume(me: Actor, volume: Value) -> Waiting:
    yield from set_volume(me, me.pose.volume + number(volume))


@implements("sound_volume")
def volume(me: Actor) -> float:
    return me.pose.volume


@implements(
    "music_playDrumForBeats music_midiPlayDrumForBeats music_restForBeats music_playNoteForBeats"
)
def play_beats(world: World, beats: Value) -> Waiting:
    yield from sleep(world, min(number(beats), 100) * 60 / world.tempo)


@implements("music_setTempo")
def set_tempo(world: World, tempo: Value) -> None:
    world.tempo = max(20.0, min(number(tempo), 500.0))


@implements("music_changeTempo")
def change_tempo(world: World, tempo: Value) -> None:
    set_tempo(world, world.tempo + number(tempo))


@implements("music_getTempo")
def tempo(world: World) -> float:
    return world.tempo
