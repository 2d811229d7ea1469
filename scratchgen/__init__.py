"""A compiler from activation functions to Scratch 3 blocks.

Names are imported on first use, so that a command loads only the libraries that it needs.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scratchgen.building import Built as Built
    from scratchgen.building import build as build
    from scratchgen.building import compile_archive as compile_archive
    from scratchgen.checker.files import check as check
    from scratchgen.checker.report import BlockReport as BlockReport
    from scratchgen.classroom.handout.writing import handout as handout
    from scratchgen.classroom.handout.writing import handout_html as handout_html
    from scratchgen.classroom.plot import plot as plot
    from scratchgen.classroom.plot import plot_svg as plot_svg
    from scratchgen.compiling import blocks_text as blocks_text
    from scratchgen.compiling import compiled as compiled
    from scratchgen.edit.add import Added as Added
    from scratchgen.edit.add import Layer as Layer
    from scratchgen.edit.add import add as add
    from scratchgen.edit.add import added as added
    from scratchgen.edit.inspection import Finding as Finding
    from scratchgen.edit.inspection import Inspection as Inspection
    from scratchgen.edit.inspection import inspect as inspect
    from scratchgen.edit.swap import Swapped as Swapped
    from scratchgen.edit.swap import swap as swap
    from scratchgen.edit.swap import swapped as swapped
    from scratchgen.errors import CheckError as CheckError
    from scratchgen.errors import InputError as InputError
    from scratchgen.errors import RunError as RunError
    from scratchgen.errors import ScratchgenError as ScratchgenError
    from scratchgen.formula.activation import Activation as Activation
    from scratchgen.lab.comparing import compare as compare
    from scratchgen.lab.comparing import compare_project as compare_project
    from scratchgen.lab.generating import Transformer as Transformer
    from scratchgen.lab.generating import gpt as gpt
    from scratchgen.lab.ranking import Comparison as Comparison
    from scratchgen.lab.settings import GptSettings as GptSettings
    from scratchgen.lookup import activation as activation
    from scratchgen.lookup import activations as activations
    from scratchgen.lookup import catalogue_names as catalogue_names
    from scratchgen.runtime import Player as Player
    from scratchgen.runtime import RunOptions as RunOptions
    from scratchgen.runtime import RunResult as RunResult

_EXPORTS = {
    "building": ("Built", "build", "compile_archive"),
    "compiling": ("blocks_text", "compiled"),
    "checker.files": ("check",),
    "checker.report": ("BlockReport",),
    "classroom.handout.writing": ("handout", "handout_html"),
    "classroom.plot": ("plot", "plot_svg"),
    "edit.add": ("Added", "Layer", "add", "added"),
    "edit.inspection": ("Finding", "Inspection", "inspect"),
    "edit.swap": ("Swapped", "swap", "swapped"),
    "errors": ("CheckError", "InputError", "RunError", "ScratchgenError"),
    "formula.activation": ("Activation",),
    "lab.comparing": ("compare", "compare_project"),
    "lab.generating": ("Transformer", "gpt"),
    "lab.ranking": ("Comparison",),
    "lab.settings": ("GptSettings",),
    "lookup": ("activation", "activations", "catalogue_names"),
    "runtime": ("Player", "RunOptions", "RunResult"),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'scratchgen' has no attribute '{name}'")
        return getattr(importlib.import_module(f"scratchgen.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
