"""The other half of the opcode table: what each block reads, writes and returns, and when it waits.

It also covers blocks that are never generated, and so have no label in `opcodes`.
"""

from dataclasses import dataclass
from enum import Enum, Flag, auto

LIST_LIMIT = 200_000  # items; `add` does nothing to a list that is this long


class Kind(Flag):
    """A set of sorts of value."""

    NUMBER = auto()  # not NaN
    NAN = auto()
    NUMERAL = auto()  # text that spells a number
    BLANK = auto()
    WORD = auto()  # any other text
    BOOLEAN = auto()

    NOTHING = 0
    DOUBLE = NUMBER | NAN
    TEXT = NUMERAL | BLANK | WORD
    ANY = DOUBLE | TEXT | BOOLEAN


class State(Flag):
    """A set of parts of a running project."""

    NAMED = auto()  # the variable or list that the block names
    DATA = auto()  # any variable or list at all
    SPRITES = auto()  # positions, costumes, layers, volumes, the tempo and the counter
    OUTPUT = auto()  # what is only seen or heard
    INPUT = auto()  # keys, the mouse, answers and devices
    CLOCK = auto()
    CHANCE = auto()
    SCRIPTS = auto()  # which are running, and in which clones

    NOTHING = 0
    ALL = DATA | SPRITES | OUTPUT | INPUT | CLOCK | CHANCE | SCRIPTS


class GivesWay(Enum):
    NEVER = auto()
    EACH_TURN = auto()  # a loop, unless it runs without screen refresh
    WAITS = auto()
    # It waits, and Scratch then finds the next block in a way of its own: it goes straight on to a
    # loop's next turn, and in the outermost stack of a no-refresh block it forgets not to refresh.
    PROMISE = auto()


@dataclass(frozen=True)
class BlockEffects:
    reads: State = State.NOTHING
    writes: State = State.NOTHING
    returns: Kind = Kind.NOTHING
    gives_way: GivesWay = GivesWay.NEVER


UNKNOWN = BlockEffects(State.ALL, State.ALL, Kind.ANY, GivesWay.WAITS)

_NAMED, _SPRITES, _OUTPUT, _INPUT = State.NAMED, State.SPRITES, State.OUTPUT, State.INPUT
_CLOCK, _CHANCE, _SCRIPTS = State.CLOCK, State.CHANCE, State.SCRIPTS
_SHOWN = _SPRITES | _OUTPUT
_WAITS, _PROMISE = GivesWay.WAITS, GivesWay.PROMISE

# A block's own effects. Those of its inputs, its branches and the block that it calls come on top.
_ROWS = {
    "operator_add operator_subtract operator_multiply operator_divide operator_mod "
    "operator_mathop": BlockEffects(returns=Kind.DOUBLE),
    "operator_round operator_length": BlockEffects(returns=Kind.NUMBER),
    "operator_lt operator_gt operator_equals operator_and operator_or operator_not "
    "operator_contains": BlockEffects(returns=Kind.BOOLEAN),
    "operator_join operator_letter_of motion_xscroll motion_yscroll sensing_userid": BlockEffects(
        returns=Kind.TEXT
    ),
    "operator_random": BlockEffects(_CHANCE, _CHANCE, Kind.DOUBLE),
    "argument_reporter_string_number argument_reporter_boolean procedures_call": BlockEffects(
        returns=Kind.ANY
    ),
    "control_if control_if_else control_all_at_once procedures_return": BlockEffects(),
    "control_repeat control_repeat_until control_while control_forever": BlockEffects(
        gives_way=GivesWay.EACH_TURN
    ),
    "control_for_each": BlockEffects(writes=_NAMED, gives_way=GivesWay.EACH_TURN),
    "control_wait_until": BlockEffects(gives_way=_WAITS),
    # Variables and lists. An index may be the word "random".
    "data_variable": BlockEffects(_NAMED, returns=Kind.ANY),
    "data_setvariableto data_deletealloflist": BlockEffects(writes=_NAMED),
    "data_changevariableby data_addtolist": BlockEffects(_NAMED, _NAMED),
    "data_deleteoflist data_insertatlist data_replaceitemoflist": BlockEffects(
        _NAMED | _CHANCE, _NAMED | _CHANCE
    ),
    "data_itemoflist": BlockEffects(_NAMED | _CHANCE, _CHANCE, Kind.ANY),
    "data_lengthoflist data_itemnumoflist": BlockEffects(_NAMED, returns=Kind.NUMBER),
    "data_listcontainsitem": BlockEffects(_NAMED, returns=Kind.BOOLEAN),
    "data_listcontents": BlockEffects(_NAMED, returns=Kind.TEXT),
    "sensing_of": BlockEffects(State.DATA | _SPRITES, returns=Kind.ANY),
    # Other scripts
    "event_broadcast control_stop control_delete_this_clone": BlockEffects(writes=_SCRIPTS),
    "event_broadcastandwait": BlockEffects(_SCRIPTS, _SCRIPTS, gives_way=_WAITS),
    "control_create_clone_of": BlockEffects(State.DATA | _SPRITES, _SCRIPTS | _SHOWN),
    "looks_switchbackdropto looks_nextbackdrop": BlockEffects(
        _SPRITES | _CHANCE, _SCRIPTS | _SHOWN | _CHANCE
    ),
    "looks_switchbackdroptoandwait": BlockEffects(
        _SCRIPTS | _SPRITES | _CHANCE, _SCRIPTS | _SHOWN | _CHANCE, gives_way=_WAITS
    ),
    # Sprites
    "motion_movesteps motion_turnright motion_turnleft motion_gotoxy motion_pointindirection "
    "motion_changexby motion_setx motion_changeyby motion_sety motion_ifonedgebounce "
    "motion_setrotationstyle looks_switchcostumeto looks_nextcostume looks_changesizeby "
    "looks_setsizeto looks_show looks_hide looks_gotofrontback looks_goforwardbackwardlayers "
    "pen_penDown pen_penUp sensing_setdragmode music_setTempo music_changeTempo "
    "control_incr_counter control_clear_counter": BlockEffects(_SPRITES, _SHOWN),
    "motion_goto motion_pointtowards": BlockEffects(_SPRITES | _INPUT | _CHANCE, _SHOWN | _CHANCE),
    "motion_glidesecstoxy motion_glideto": BlockEffects(
        _SPRITES | _INPUT | _CHANCE | _CLOCK, _SHOWN | _CHANCE, gives_way=_WAITS
    ),
    "motion_xposition motion_yposition motion_direction looks_size sound_volume music_getTempo "
    "control_get_counter": BlockEffects(_SPRITES, returns=Kind.DOUBLE),
    "looks_costumenumbername looks_backdropnumbername": BlockEffects(_SPRITES, returns=Kind.ANY),
    "sound_setvolumeto sound_changevolumeby": BlockEffects(_SPRITES, _SHOWN, gives_way=_PROMISE),
    # What no other block can tell
    "looks_say looks_think looks_changeeffectby looks_seteffectto looks_cleargraphiceffects "
    "data_showvariable data_hidevariable data_showlist data_hidelist pen_clear pen_stamp "
    "pen_setPenColorToColor pen_changePenColorParamBy pen_setPenColorParamTo pen_changePenSizeBy "
    "pen_setPenSizeTo pen_setPenShadeToNumber pen_changePenShadeBy pen_setPenHueToNumber "
    "pen_changePenHueBy looks_hideallsprites looks_changestretchby looks_setstretchto "
    "motion_scroll_right motion_scroll_up motion_align_scene sound_play sound_stopallsounds "
    "sound_cleareffects music_setInstrument music_midiSetInstrument text2speech_setVoice "
    "text2speech_setLanguage": BlockEffects(writes=_OUTPUT),
    "looks_sayforsecs looks_thinkforsecs sound_playuntildone sound_seteffectto "
    "sound_changeeffectby": BlockEffects(_CLOCK, _OUTPUT, gives_way=_PROMISE),
    "control_wait text2speech_speakAndWait music_playDrumForBeats music_midiPlayDrumForBeats "
    "music_restForBeats music_playNoteForBeats": BlockEffects(
        _CLOCK | _SPRITES, _OUTPUT, gives_way=_WAITS
    ),
    # The world outside
    "sensing_askandwait": BlockEffects(_INPUT, _INPUT | _OUTPUT, gives_way=_PROMISE),
    "sensing_answer sensing_username": BlockEffects(_INPUT, returns=Kind.TEXT),
    "sensing_keypressed sensing_mousedown": BlockEffects(_INPUT, returns=Kind.BOOLEAN),
    "sensing_mousex sensing_mousey sensing_loudness": BlockEffects(_INPUT, returns=Kind.NUMBER),
    "sensing_touchingobject sensing_touchingcolor sensing_coloristouchingcolor": BlockEffects(
        _INPUT | _SHOWN, returns=Kind.BOOLEAN
    ),
    "sensing_distanceto": BlockEffects(_INPUT | _SPRITES, returns=Kind.DOUBLE),
    "sensing_timer sensing_dayssince2000 sensing_current": BlockEffects(
        _CLOCK, returns=Kind.NUMBER
    ),
    "sensing_resettimer": BlockEffects(_CLOCK, _CLOCK),
}

EFFECTS = {opcode: effects for opcodes, effects in _ROWS.items() for opcode in opcodes.split()}


def effects_of(opcode: str) -> BlockEffects:
    return EFFECTS.get(opcode, UNKNOWN)
