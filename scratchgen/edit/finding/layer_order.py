"""With no recording: which activations feed another layer, and which end the network."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from scratchgen.edit.finding.data_flow import sums_products
from scratchgen.edit.finding.fragments import Fragment
from scratchgen.edit.finding.neuron_roles import Label, kept_in
from scratchgen.edit.finding.survey import Survey
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import Line
from scratchgen.program.symbols import Place
from scratchgen.program.terms import Term


class LayerOrder:
    """Each set holds labels' sites. One that is neither `hidden` nor `last` may be either."""

    def __init__(self, survey: Survey, activations: Iterable[tuple[Fragment, Label]]) -> None:
        self._survey = survey
        scripts = survey.scripts
        weights, explained = scripts.weights, set()
        below: dict[Hashable, set[Hashable]] = defaultdict(set)
        for fragment, label in activations:
            for line, term, _ in scripts.origins(fragment.lines[0], fragment.root):
                if line.routine in scripts.in_use and kept_in(term) == label.source:
                    for each in scripts.upstream(line, term, weights):
                        for weight, sites in self._weighted(*each):
                            explained.add(weight)
                            below[label.site] |= sites
        products = [
            each
            for routine in scripts.in_use.intersection(scripts.routines)
            for line in scripts.lines(routine)
            if line.node.op is not Op.IF and line.operands and line.node.data not in weights
            for each in self._weighted(line, line.operands[-1])
        ]
        explained.update(weight for weight, sites in products if sites)
        self.feeding = {each for _, sites in products for each in sites}
        alone = {each for _, sites in products if len(sites) == 1 for each in sites}
        # One that feeds itself is a loop over the layers, which may take in the last.
        self.hidden = {each for each in alone if each not in below.get(each, ())}
        is_whole = explained.issuperset(weight for weight, _ in products)
        self.last = {each for each in below if is_whole and below[each]} - self.feeding

    def _weighted(self, line: Line, term: Term) -> Iterator[tuple[Place, set[Hashable]]]:
        """Each weight in a sum of products, with the activations whose result it multiplies."""
        scripts = self._survey.scripts
        for product in (each for part in term.parts() for each in sums_products(part)):
            for weight, value in (product.args, product.args[::-1]):
                if weight.place and weight.place in scripts.weights:
                    labels = self._survey.deduced.of(scripts.origins(line, value))
                    yield weight.place, {each.site for each in labels if each.kind == "output"}
