"""Invent an activation, build it, and try its blocks. Run: python examples/build_from_python.py"""

import scratchgen

lisht = scratchgen.activation("lisht(x, k = 1) = x * tanh(k * x)").with_settings(k=2)
print(lisht.derivative_formula)

built = scratchgen.build("lisht.sb3", lisht)
for report in built.reports:
    print(f"{report.block}: {report.finding}")

sprite = scratchgen.Player(built.path).target("lisht")
sprite.set_list("lisht input", [-1, 0, 0.5])
sprite.call("lisht forward")
print("The blocks give", sprite.get_list("lisht output"))
print("The formula gives", [lisht.f(x) for x in (-1, 0, 0.5)])
