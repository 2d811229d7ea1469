"""The blocks compute a transformer, its gradients and Adam, as PyTorch does."""

import random

import pytest

import scratchgen
from scratchgen.formula import lookup
from scratchgen.networks.gpt.project import transformer
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.gpt.training_text import load_text, split_text
from tests.networks.reference import LISTS, Reference, torch

ODD_TEXT = split_text("a\nanna\nzoë\n🐱 cat 🐱\n10\n1e1\nbanana band\n", "odd.txt")


def interpreted(made):
    return scratchgen.Player(made.archive).target("Transformer")


def test_every_gradient_of_a_deep_model_that_learns_k_in_the_official_vm(vm):
    settings = GptSettings(width=20, heads=2, layers=2)
    made = transformer(scratchgen.activation("remoid").with_learnt("k"), load_text(), settings)
    with vm.load(made.archive.to_bytes()) as project:
        assert_gradients_match(project, made, settings, ["christopher", "jo"])


def assert_gradients_match(sprite, made, settings, lines):
    sprite.call("start afresh")
    # The letter scores start at 0, which would make every other gradient 0 too.
    draw = random.Random(1)
    for name in LISTS:
        sprite.set_list(name, [draw.gauss(0, 0.4) for _ in sprite.get_list(name)])
    reference = Reference(sprite, made, settings)
    assert sum(each.numel() for each in reference.weights.values()) == made.weights
    for line in lines:  # in turn, so that a gradient left from the line before would show
        sprite.call("read %s", line)
        for name in reference.learnt:
            sprite.set(f"{name} gradient", 0)
        for block in ("forward pass", "cross-entropy loss", "backward pass"):
            sprite.call(block)
        loss = reference.loss(line)
        expected = torch.autograd.grad(loss, list(reference.weights.values()))
        found = reference.read(sprite, " gradient")
        assert sprite.get("line loss") == pytest.approx(loss.item(), abs=1e-9)
        for (name, gradient), wanted in zip(found.items(), expected, strict=True):
            assert wanted.abs().max() > 1e-4, name
            assert (gradient - wanted).abs().max() < 1e-9, name


def test_every_gradient_of_the_default_model_in_the_official_vm(vm):
    made = transformer(scratchgen.activation("remoid"), load_text())
    with vm.load(made.archive.to_bytes()) as project:
        assert_gradients_match(project, made, GptSettings(), ["christopher", "anna", "jo"])


@pytest.mark.parametrize(
    ("name", "width", "heads", "layers"),
    [("gelu", 6, 2, 3), ("swiglu", 5, 1, 2), ("identity", 3, 3, 1)],
)
def test_every_gradient_at_other_sizes(name, width, heads, layers):
    settings = GptSettings(width, heads, layers)
    made = transformer(lookup.function(name), ODD_TEXT, settings)
    lines = (*ODD_TEXT.training, *ODD_TEXT.held_out, "banana band")
    assert_gradients_match(interpreted(made), made, settings, lines)


def test_training_and_scoring_follow_pytorch():
    settings = GptSettings(width=8, heads=2, layers=2, steps=25)
    text = split_text("\n".join(load_text().training[::100]), "some.txt")
    made = transformer(scratchgen.activation("remoid").with_learnt("k"), text, settings)
    sprite = interpreted(made)
    sprite.call("start afresh")
    reference = Reference(sprite, made, settings)
    adam = torch.optim.Adam(reference.weights.values(), 0.01, betas=(0.85, 0.99))
    schedule = torch.optim.lr_scheduler.LinearLR(adam, 1, 0, settings.steps)
    for _ in range(settings.steps):
        sprite.call("train on one line")
        line = "".join(text.letters[int(token) - 2] for token in sprite.get_list("tokens")[1:])
        assert line in text.training
        adam.zero_grad()
        reference.loss(line).backward()
        adam.step()
        schedule.step()
    for name, found in reference.read(sprite).items():
        assert (found - reference.weights[name]).abs().max() < 1e-8, name
    sprite.call("score the held-out lines")
    surprise = sum(reference.loss(line).item() * (len(line) + 1) for line in text.held_out)
    characters = sum(len(line) + 1 for line in text.held_out)
    assert sprite.get("validation loss") == pytest.approx(surprise / characters, abs=1e-8)
