"""Sound is silent, but its volume and tempo can be read, and some of its blocks give way."""

from scratchgen.runtime.actor import Actor
from scratchgen.runtime.blocks.control import sleep
from scratchgen.runtime.registry import Kind, command, reporter
from scratchgen.runtime.threads import Pause, Waiting
from scratchgen.runtime.values import number
from scratchgen.scratch.tree import Value


@command("sound_playuntildone sound_seteffectto sound_changeeffectby text2speech_speakAndWait")
def rest_a_frame() -> Waiting:
    yield Pause.FRAME


@command("sound_setvolumeto")
def set_volume(me: Actor, volume: Value) -> Waiting:
    me.pose.volume = max(0.0, min(number(volume), 100.0))
    yield Pause.FRAME


@command("sound_changevolumeby")
def change_volume(me: Actor, volume: Value) -> Waiting:
    yield from set_volume(me, me.pose.volume + number(volume))


@reporter("sound_volume", Kind.NUMBER)
def volume(me: Actor) -> float:
    return me.pose.volume


@command(
    "music_playDrumForBeats music_midiPlayDrumForBeats music_restForBeats music_playNoteForBeats"
)
def play_beats(me: Actor, beats: Value) -> Waiting:
    yield from sleep(me, min(number(beats), 100) * 60 / me.world.tempo)


@command("music_setTempo")
def set_tempo(me: Actor, tempo: Value) -> None:
    me.world.tempo = max(20.0, min(number(tempo), 500.0))


@command("music_changeTempo")
def change_tempo(me: Actor, tempo: Value) -> None:
    set_tempo(me, me.world.tempo + number(tempo))


@reporter("music_getTempo", Kind.NUMBER)
def tempo(me: Actor) -> float:
    return me.world.tempo
