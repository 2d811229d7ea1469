"""Getting a layer's inputs to a derivative that used to make do with its outputs."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

from scratchgen.edit.code import Cell, Code, Site
from scratchgen.edit.kernels import Kernel
from scratchgen.edit.pairing import Rewiring, is_overwritten
from scratchgen.edit.refusal import Refusal, quoted
from scratchgen.edit.rewrite import rerouted, saving
from scratchgen.edit.uses import Use
from scratchgen.runtime.program import Routine
from scratchgen.scratch.tree import List, Literal, Stack, Variable

_Named = TypeVar("_Named", List, Variable)


@dataclass
class Wiring:
    code: Code
    reads: dict[Kernel, List] = field(default_factory=dict)
    saves: dict[Kernel, List | Variable] = field(default_factory=dict)
    new_lists: dict[Cell, List] = field(default_factory=dict)  # by the outputs that each is beside
    # Statements in other scripts that pass a single value or store one, and what replaces them.
    statements: dict[tuple[Routine, str], Stack] = field(default_factory=dict)
    notes: dict[Routine, list[str]] = field(default_factory=dict)

    def connect(self, rewiring: Rewiring) -> None:
        slope, outputs = rewiring.slope, rewiring.outputs
        if slope.kernel.record or not outputs.is_list:
            raise _cannot(rewiring)
        inputs = self._intact_inputs(rewiring) or self._saved_inputs(rewiring)
        note = f"reads '{inputs.name}' instead of '{outputs.name}'"
        if slope.kernel.source.is_list:
            self.reads[slope.kernel] = inputs
            self._note(slope.kernel.routine, note)
            return
        (site,) = slope.calls
        slot = slope.kernel.source.id or ""
        passed = site.block.inputs.get(slot) or Literal("")
        turned = rerouted(self.code, site.routine, passed, outputs, inputs)
        if turned is passed:
            raise _cannot(rewiring)
        self._replace(
            site, (replace(site.block, inputs={**site.block.inputs, slot: turned}),), note
        )

    def _intact_inputs(self, rewiring: Rewiring) -> List | None:
        """The forward block's own list, if that still holds them, item for item."""
        forwards, slope = rewiring.forwards, rewiring.slope
        kernel = forwards[0].kernel
        source = kernel.copies[0] if kernel.record and kernel.copies else kernel.source
        is_aligned = source.is_list and kernel.sink == rewiring.outputs and not kernel.source_shift
        is_visible = source.owner in ("", slope.kernel.routine.sprite.name)
        if forwards[1:] or source == kernel.sink or kernel.is_placed:
            return None
        if not (is_aligned and is_visible) or is_overwritten(self.code, source, forwards, slope):
            return None
        return source.as_list

    def _saved_inputs(self, rewiring: Rewiring) -> List:
        outputs = rewiring.outputs
        if outputs not in self.new_lists:
            self.new_lists[outputs] = self._new(f"inputs of {outputs.name}", List)
        inputs = self.new_lists[outputs]
        for use in rewiring.forwards:
            if use.kernel.record:
                raise _cannot(rewiring)
            if use.kernel.sink == outputs:
                self.saves[use.kernel] = inputs
                self._note(use.kernel.routine, f"saves its inputs in '{inputs.name}'")
            else:
                self._save_in_caller(use, rewiring, inputs)
        return inputs

    def _save_in_caller(self, use: Use, rewiring: Rewiring, inputs: List) -> None:
        """The block remembers its input, and its caller stores that beside the result."""
        kernel, code = use.kernel, self.code
        if kernel not in self.saves:
            self.saves[kernel] = self._new("last activation input", Variable)
        last = self.saves[kernel]
        stores = [s for s in use.stores if code.written(s.routine, s.block) == rewiring.outputs]
        for site in stores:
            is_result = code.cell(site.routine, site.block.inputs.get("ITEM")) == kernel.sink
            is_placed = site.block.inputs.get("INDEX") not in (Literal("last"), Literal("random"))
            if site.block.opcode == "data_insertatlist" or not is_placed:
                raise _cannot(rewiring)
            if is_result:
                both = (*saving(inputs, site.block, last), site.block)
                self._replace(site, both, f"saves the inputs in '{inputs.name}'")
        if not any((site.routine, site.block.id) in self.statements for site in stores):
            raise _cannot(rewiring)

    def _new(self, stem: str, kind: type[_Named]) -> _Named:
        named = kind(self.code.free_name(stem, is_list=kind is List))
        self.code.stage.place(named)  # so that the name is not free twice
        return named

    def _replace(self, site: Site, statements: Stack, note: str) -> None:
        self.statements[site.routine, site.block.id or ""] = statements
        self._note(site.routine, note)

    def _note(self, routine: Routine, note: str) -> None:
        if note not in self.notes.setdefault(routine, []):
            self.notes[routine].append(note)


def _cannot(rewiring: Rewiring) -> Refusal:
    slope, forward = rewiring.slope, rewiring.forwards[0].kernel
    where = f" in {quoted(slope.calls[0].routine)}" if slope.calls else ""
    return Refusal(
        f"'{slope.kernel.title}'{where} works from the outputs of '{forward.title}', in "
        f"{rewiring.outputs}. Another derivative needs the inputs, and there is no safe way to "
        "get them there."
    )
