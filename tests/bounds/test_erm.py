import math

import pytest

from lecturelib import bounds

STRONG = {"n": 25, "lipschitz": 3, "strong_convexity": 2}
PENALISED = {"n": 25, "lipschitz": 3, "regularization": 0.5}
RISKY = {"failure_probability": 0.1}
AERM = {"stability": 0.1, "empirical_excess": 0.03}
CASES = [
    (bounds.erm_distance, STRONG, 0.12),
    (bounds.erm_stability, STRONG, 0.36),
    (bounds.erm_excess, STRONG, 0.36),
    (bounds.erm_excess, STRONG | RISKY, 3.6),
    (bounds.erm_excess_lecture, STRONG | RISKY, 7.2),
    (bounds.regularized_erm_distance, PENALISED, 0.48),
    (bounds.regularized_erm_stability, PENALISED, 1.44),
    (bounds.regularized_erm_excess, PENALISED | {"radius": 4}, 4 + 1.44),
    (bounds.regularized_erm_excess, PENALISED | {"radius": 4} | RISKY, 4 + 14.4),
    (
        bounds.regularized_erm_excess_lecture,
        {"n": 25, "lipschitz": 3, "radius": 4} | RISKY,
        1.2 + 192 + 7.68,
    ),
    (bounds.aerm_generalization, AERM | {"n": 25}, 0.26),
    (bounds.aerm_excess, AERM, 0.13),
]
ALSO_BAD = {
    "n": [0, 2.5],
    "failure_probability": [0, 1],
    "lipschitz": [0],
    "strong_convexity": [0],
    "regularization": [0],
}


@pytest.mark.parametrize(("bound", "arguments", "value"), CASES)
def test_value_and_hypotheses(bound, arguments, value):
    assert bound(**arguments) == pytest.approx(value)
    for name in arguments:
        for bad in [-1, math.nan, math.inf, *ALSO_BAD.get(name, [])]:
            with pytest.raises(ValueError, match=f"^{name} must "):
                bound(**arguments | {name: bad})
        with pytest.raises(TypeError, match=f"^{name} must "):
            bound(**arguments | {name: "1"})


def test_lemma_3_needs_a_loss_in_the_unit_interval():
    with pytest.raises(ValueError, match="stability must lie between 0 and 1"):
        bounds.aerm_generalization(n=4, stability=1.5, empirical_excess=0)
