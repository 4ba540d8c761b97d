"""From the equations of a pendulum on a motor to a verdict, and the cost of an affine family.

With the angle φ from upright and the torque u,  inertia · φ'' = mass · g · l · φ − b · φ' + u.
"""

import numpy as np
from numpy.typing import ArrayLike

import regretta

GRAVITY, LENGTH, FRICTION = 9.81, 0.4, 0.1
NOMINAL = {"mass": 1.2, "inertia": 0.3}
ACTUAL = {"mass": 1.5, "inertia": 0.24}
DT = 0.05


def pendulum(mass: float, inertia: float) -> tuple[ArrayLike, ArrayLike]:
    A = np.array([[0, 1], [mass * GRAVITY * LENGTH / inertia, -FRICTION / inertia]])
    return A, [0, 1 / inertia]


# The sampled pendulum is not affine in its mass and inertia, so the real one lies a little outside
# the family. Its matrices are the truth, and a learner can only find the member that fits it best.
actual = regretta.linearize(pendulum, ACTUAL, dt=DT)
study = {
    "title": "Inverted pendulum",
    "system": regretta.linearize(pendulum, NOMINAL, dt=DT) | {"Q": [10, 1], "R": 0.1},
    "noise": {"W": [1e-4, 1e-2]},
    "truth": {"A": actual["A"], "B": actual["B"]},
    "study": {"horizons": {"from": 1024, "to": 65536}, "trajectories": 1000},
    "policy": [{"kind": "dual"}, {"kind": "nominal"}],
}
report = regretta.analyze(study)
print("The regime is", report["regime"])

results = regretta.run(study)
print(regretta.summary(results))
regretta.plot(results).savefig("physical_model.png")

# A truth outside the family costs a term linear in T, as even the best fit's gain is a little off.
best_fit = {"kind": "fixed", "gain": regretta.analyze(study, at=report["true_theta"])["K"]}
floor = regretta.table(regretta.run(study | {"policy": [best_fit]})).bellman_loss_mean.iloc[-1]
print(f"At T = 65,536, the gain of the family's best fit still loses {floor:.2g}.")
