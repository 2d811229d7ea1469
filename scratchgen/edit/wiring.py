"""Getting a layer's inputs to a derivative that used to make do with its outputs."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

from scratchgen.edit.code import Cell, Code, Site, stored_by
from scratchgen.edit.kernels import Kernel
from scratchgen.edit.pairing import Rewiring, is_overwritten
from scratchgen.edit.refusal import Refusal, quoted
from scratchgen.edit.rewrite import rerouted, saving
from scratchgen.edit.uses import Use
from scratchgen.program.symbols import Routine
from scratchgen.scratch.tree import List, Literal, Stack, Variable

_Named = TypeVar("_Named", List, Variable)


@dataclass
class Wiring:
    code: Code
    reads: dict[Kernel, List] = field(default_factory=dict)
    saves: dict[Kernel, List | Variable] = field(default_factory=dict)
    new: dict[Cell, List | Variable] = field(default_factory=dict)  # by the outputs beside each
    # Statements in other scripts that pass a single value or store one, and what replaces them.
    statements: dict[tuple[Routine, str], Stack] = field(default_factory=dict)
    notes: dict[Routine, list[str]] = field(default_factory=dict)

    def connect(self, rewiring: Rewiring) -> None:
        slope, outputs = rewiring.slope, rewiring.outputs
        # Outputs that were dropped at random tell the derivative something that inputs cannot.
        if slope.kernel.record or any(use.kernel.footprint.draws for use in rewiring.forwards):
            raise _cannot(rewiring)
        inputs = self._intact_inputs(rewiring) or self._saved_inputs(rewiring)
        note = f"reads '{inputs.name}' instead of '{outputs.name}'"
        if slope.kernel.source.is_list and isinstance(inputs, List):
            self.reads[slope.kernel] = inputs
            self._note(slope.kernel.routine, note)
            return
        (site,) = slope.calls
        slot = slope.kernel.source.id or ""
        passed = slope.item or site.block.inputs.get(slot) or Literal("")
        if isinstance(inputs, List):
            turned = rerouted(self.code, site.routine, passed, outputs, inputs)
        else:
            turned = inputs if self.code.cell(site.routine, passed) == outputs else passed
        if turned is passed or slope.kernel.source.kind != "argument":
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

    def _saved_inputs(self, rewiring: Rewiring) -> List | Variable:
        outputs = rewiring.outputs
        if outputs not in self.new:
            self.new[outputs] = (
                self._new(f"inputs of {outputs.name}", List)
                if outputs.is_list
                else self._new(f"input of {outputs.name}", Variable)
            )
        inputs = self.new[outputs]
        for use in rewiring.forwards:
            if use.kernel.record:
                raise _cannot(rewiring)
            if use.kernel.sink == outputs:
                self.saves[use.kernel] = inputs
                self._note(use.kernel.routine, f"saves its inputs in '{inputs.name}'")
            else:
                self._save_in_caller(use, rewiring, inputs)
        return inputs

    def _save_in_caller(self, use: Use, rewiring: Rewiring, inputs: List | Variable) -> None:
        """The block remembers its input, and its caller stores that beside the result."""
        kernel, code = use.kernel, self.code
        if kernel not in self.saves:
            self.saves[kernel] = self._new("last activation input", Variable)
        last = self.saves[kernel]
        stores = [
            s for s in use.result_stores if code.written(s.routine, s.block) == rewiring.outputs
        ]
        for site in stores:
            stored = stored_by(site.block)
            is_result = code.cell(site.routine, stored) == kernel.sink
            is_placed = site.block.inputs.get("INDEX") not in (Literal("last"), Literal("random"))
            if site.block.opcode == "data_insertatlist" or not (is_placed and is_result):
                raise _cannot(rewiring)
            save = (
                saving(inputs, site.block, last) if isinstance(inputs, List) else [inputs.set(last)]
            )
            self._replace(site, (*save, site.block), f"saves the inputs in '{inputs.name}'")
        if not stores:
            raise _cannot(rewiring)

    def _new(self, stem: str, kind: type[_Named]) -> _Named:
        named = kind(self.code.free_name(stem))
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
