"""The table of blocks: their shapes, words and slots. What they do is in `effects`.

A label holds `{NAME:kind}` for each slot. The kind is one of `LITERAL_CODES`, `boolean`,
`branch`, `broadcast`, one of `FIELD_KINDS`, or the opcode of the menu that fills the slot.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Shape = Literal["hat", "stack", "cap", "reporter", "boolean"]

# How project.json tags a literal in each kind of slot.
LITERAL_CODES = {
    "number": 4, "positive": 5, "whole": 6, "integer": 7, "angle": 8, "colour": 9, "text": 10,
}  # fmt: skip
FIELD_KINDS = frozenset({"choice", "variable", "list", "message"})
# Where an argument stands in a custom block's name. Splitting a name at these keeps them.
ARGUMENT_MARK = re.compile("(%[snb])")


@dataclass(frozen=True)
class Slot:
    name: str
    kind: str


@dataclass(frozen=True)
class Opcode:
    name: str
    shape: Shape
    label: str

    @cached_property
    def parts(self) -> tuple[str | Slot, ...]:
        """The words and slots, in the order that the editor shows them."""
        pieces = (piece.strip() for piece in re.split(r"(\{.*?\})", self.label))
        return tuple(
            Slot(*piece[1:-1].split(":")) if piece[0] == "{" else piece for piece in pieces if piece
        )

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(part for part in self.parts if isinstance(part, Slot))


_LABELS: dict[Shape, dict[str, str]] = {
    "hat": {
        "event_whenflagclicked": "when green flag clicked",
        "event_whenkeypressed": "when {KEY_OPTION:choice} key pressed",
        "event_whenthisspriteclicked": "when this sprite clicked",
        "event_whenstageclicked": "when stage clicked",
        "event_whenbackdropswitchesto": "when backdrop switches to {BACKDROP:choice}",
        "event_whengreaterthan": "when {WHENGREATERTHANMENU:choice} > {VALUE:number}",
        "event_whenbroadcastreceived": "when I receive {BROADCAST_OPTION:message}",
        "control_start_as_clone": "when I start as a clone",
        "procedures_definition": "define",
    },
    "stack": {
        "motion_movesteps": "move {STEPS:number} steps",
        "motion_turnright": "turn right {DEGREES:number} degrees",
        "motion_turnleft": "turn left {DEGREES:number} degrees",
        "motion_goto": "go to {TO:motion_goto_menu}",
        "motion_gotoxy": "go to x: {X:number} y: {Y:number}",
        "motion_glidesecstoxy": "glide {SECS:number} secs to x: {X:number} y: {Y:number}",
        "motion_pointindirection": "point in direction {DIRECTION:angle}",
        "motion_pointtowards": "point towards {TOWARDS:motion_pointtowards_menu}",
        "motion_changexby": "change x by {DX:number}",
        "motion_setx": "set x to {X:number}",
        "motion_changeyby": "change y by {DY:number}",
        "motion_sety": "set y to {Y:number}",
        "motion_setrotationstyle": "set rotation style {STYLE:choice}",
        "motion_ifonedgebounce": "if on edge, bounce",
        "looks_sayforsecs": "say {MESSAGE:text} for {SECS:number} seconds",
        "looks_say": "say {MESSAGE:text}",
        "looks_thinkforsecs": "think {MESSAGE:text} for {SECS:number} seconds",
        "looks_think": "think {MESSAGE:text}",
        "looks_switchcostumeto": "switch costume to {COSTUME:looks_costume}",
        "looks_nextcostume": "next costume",
        "looks_switchbackdropto": "switch backdrop to {BACKDROP:looks_backdrops}",
        "looks_nextbackdrop": "next backdrop",
        "looks_changesizeby": "change size by {CHANGE:number}",
        "looks_setsizeto": "set size to {SIZE:number} %",
        "looks_seteffectto": "set {EFFECT:choice} effect to {VALUE:number}",
        "looks_show": "show",
        "looks_hide": "hide",
        "sound_setvolumeto": "set volume to {VOLUME:number} %",
        "looks_gotofrontback": "go to {FRONT_BACK:choice} layer",
        "event_broadcast": "broadcast {BROADCAST_INPUT:broadcast}",
        "event_broadcastandwait": "broadcast {BROADCAST_INPUT:broadcast} and wait",
        "control_wait": "wait {DURATION:positive} seconds",
        "control_repeat": "repeat {TIMES:whole} {SUBSTACK:branch}",
        "control_if": "if {CONDITION:boolean} then {SUBSTACK:branch}",
        "control_if_else": "if {CONDITION:boolean} then {SUBSTACK:branch} else {SUBSTACK2:branch}",
        "control_wait_until": "wait until {CONDITION:boolean}",
        "control_repeat_until": "repeat until {CONDITION:boolean} {SUBSTACK:branch}",
        "control_while": "while {CONDITION:boolean} {SUBSTACK:branch}",
        "control_for_each": "for each {VARIABLE:variable} in {VALUE:text} {SUBSTACK:branch}",
        "control_all_at_once": "all at once {SUBSTACK:branch}",
        "control_incr_counter": "increment counter",
        "control_clear_counter": "clear counter",
        "control_create_clone_of": "create clone of {CLONE_OPTION:control_create_clone_of_menu}",
        "sensing_askandwait": "ask {QUESTION:text} and wait",
        "sensing_setdragmode": "set drag mode {DRAG_MODE:choice}",
        "sensing_resettimer": "reset timer",
        "data_setvariableto": "set {VARIABLE:variable} to {VALUE:text}",
        "data_changevariableby": "change {VARIABLE:variable} by {VALUE:number}",
        "data_showvariable": "show variable {VARIABLE:variable}",
        "data_hidevariable": "hide variable {VARIABLE:variable}",
        "data_addtolist": "add {ITEM:text} to {LIST:list}",
        "data_deleteoflist": "delete {INDEX:integer} of {LIST:list}",
        "data_deletealloflist": "delete all of {LIST:list}",
        "data_insertatlist": "insert {ITEM:text} at {INDEX:integer} of {LIST:list}",
        "data_replaceitemoflist": "replace item {INDEX:integer} of {LIST:list} with {ITEM:text}",
        "data_showlist": "show list {LIST:list}",
        "data_hidelist": "hide list {LIST:list}",
        "procedures_call": "",
        "pen_clear": "erase all",
        "pen_stamp": "stamp",
        "pen_penDown": "pen down",
        "pen_penUp": "pen up",
        "pen_setPenColorToColor": "set pen color to {COLOR:colour}",
        "pen_setPenSizeTo": "set pen size to {SIZE:number}",
    },
    "cap": {
        "control_forever": "forever {SUBSTACK:branch}",
        "control_stop": "stop {STOP_OPTION:choice}",
        "control_delete_this_clone": "delete this clone",
        "procedures_return": "return {VALUE:text}",  # TurboWarp's
    },
    "reporter": {
        "motion_xposition": "x position",
        "motion_yposition": "y position",
        "motion_direction": "direction",
        "looks_costumenumbername": "costume {NUMBER_NAME:choice}",
        "looks_backdropnumbername": "backdrop {NUMBER_NAME:choice}",
        "looks_size": "size",
        "control_get_counter": "counter",
        "sensing_answer": "answer",
        "sensing_mousex": "mouse x",
        "sensing_mousey": "mouse y",
        "sensing_loudness": "loudness",
        "sensing_timer": "timer",
        "sensing_dayssince2000": "days since 2000",
        "sensing_of": "{PROPERTY:choice} of {OBJECT:sensing_of_object_menu}",
        "operator_add": "{NUM1:number} + {NUM2:number}",
        "operator_subtract": "{NUM1:number} - {NUM2:number}",
        "operator_multiply": "{NUM1:number} * {NUM2:number}",
        "operator_divide": "{NUM1:number} / {NUM2:number}",
        "operator_random": "pick random {FROM:number} to {TO:number}",
        "operator_join": "join {STRING1:text} {STRING2:text}",
        "operator_letter_of": "letter {LETTER:whole} of {STRING:text}",
        "operator_length": "length of {STRING:text}",
        "operator_mod": "{NUM1:number} mod {NUM2:number}",
        "operator_round": "round {NUM:number}",
        "operator_mathop": "{OPERATOR:choice} of {NUM:number}",
        "data_itemoflist": "item {INDEX:integer} of {LIST:list}",
        "data_itemnumoflist": "item # of {ITEM:text} in {LIST:list}",
        "data_lengthoflist": "length of {LIST:list}",
        "argument_reporter_string_number": "{VALUE:choice}",
    },
    "boolean": {
        "sensing_touchingobject": "touching {TOUCHINGOBJECTMENU:sensing_touchingobjectmenu} ?",
        "sensing_keypressed": "key {KEY_OPTION:sensing_keyoptions} pressed?",
        "sensing_mousedown": "mouse down?",
        "operator_gt": "{OPERAND1:text} > {OPERAND2:text}",
        "operator_lt": "{OPERAND1:text} < {OPERAND2:text}",
        "operator_equals": "{OPERAND1:text} = {OPERAND2:text}",
        "operator_and": "{OPERAND1:boolean} and {OPERAND2:boolean}",
        "operator_or": "{OPERAND1:boolean} or {OPERAND2:boolean}",
        "operator_not": "not {OPERAND:boolean}",
        "operator_contains": "{STRING1:text} contains {STRING2:text} ?",
        "data_listcontainsitem": "{LIST:list} contains {ITEM:text} ?",
        "argument_reporter_boolean": "{VALUE:choice}",
    },
}

OPCODES = {
    name: Opcode(name, shape, label)
    for shape, labels in _LABELS.items()
    for name, label in labels.items()
}
