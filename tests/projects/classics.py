"""Programs that Scratchers write for fun. Each leaves its answer in the Stage's list `result`."""

from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable, block

i, j, k, carry, held, text = map(Variable, ("i", "j", "k", "carry", "held", "text"))
items, result = List("items"), List("result")
MAIN = b.signature("main")


def _project(*body, more=()):
    scripts = [b.when_flag_clicked(result.clear(), items.clear(), MAIN()), b.define(MAIN, body)]
    return new_project(stage=Sprite("Stage", [*scripts, *more], lists={"result": []}))


def _floor(value):
    return b.mathop("floor", value)


def sorting(count):
    """Insertion sort of numbers from a congruential generator."""
    shift = items.replace(j + "1", items.item(j)), j.change("-1")
    return _project(
        k.set("1"),
        b.repeat(count, k.set(k * "16807" % "2147483647"), items.add(k)),
        i.set("1"),
        b.repeat(
            items.length() - "1",
            i.change("1"),
            held.set(items.item(i)),
            j.set(i - "1"),
            b.repeat_until((j < "1") | ~(items.item(j) > held), shift),
            items.replace(j + "1", held),
        ),
        [result.add(items.item(place)) for place in ("1", "2", "last")],
    )


def digits_of_pi(count):
    """The spigot of Rabinowitz and Wagon, in base 10,000."""
    return _project(
        b.repeat(count * 14 // 4, items.add("2000")),
        k.set(items.length()),
        held.set("0"),
        b.repeat_until(
            k < "14",
            carry.set("0"),
            i.set(k),
            b.repeat(
                k,
                carry.set(carry * i + items.item(i) * "10000"),
                items.replace(i, carry % (i * "2" - "1")),
                carry.set(_floor(carry / (i * "2" - "1"))),
                i.change("-1"),
            ),
            result.add(held + _floor(carry / "10000")),
            held.set(carry % "10000"),
            k.change("-14"),
        ),
    )


def sieve(times, limit=100_000):
    cross_out = j.set(i * i), b.repeat_until(j > limit, items.replace(j, "no"), j.change(i))
    return _project(
        b.repeat(
            times,
            items.clear(),
            b.repeat(limit, items.add("yes")),
            i.set("1"),
            k.set("0"),
            b.repeat(
                limit - 1,
                i.change("1"),
                b.if_(items.item(i).equals("yes"), k.change("1"), cross_out),
            ),
        ),
        result.add(k),
    )


def recursion(depth):
    """Fibonacci's number, the slow way."""
    fibonacci, n = b.signature("fibonacci %s", "n"), b.argument("n")
    body = b.if_else(n < "2", k.change(n), (fibonacci(n - "1"), fibonacci(n - "2")))
    return _project(k.set("0"), fibonacci(depth), result.add(k), more=[b.define(fibonacci, body)])


def string_building(times, count=2000):
    """Writes numbers into one text, reverses that, and counts its sevens."""
    letter = block("operator_letter_of", i, text)
    return _project(
        k.set("0"),
        b.repeat(
            times,
            text.set(""),
            j.set("0"),
            b.repeat(count, j.change("1"), text.set(b.join(text, j * "7", ","))),
            held.set(""),
            i.set(block("operator_length", text)),
            b.repeat(
                i,
                held.set(b.join(held, letter)),
                b.if_(letter.equals("7"), k.change("1")),
                i.change("-1"),
            ),
        ),
        result.add(k),
        result.add(block("operator_length", held)),
    )
