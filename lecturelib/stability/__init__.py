"""Measure any learning algorithm: its gap, excess risk and replace-one stability.

`measure` sees one distribution, and `measure_on` one data set. The lecture's quantities are suprema
over all of them, so what is measured here estimates a lower bound.
"""

from ._estimate import Estimate
from ._measure import Measurement, measure
from ._measure_on import Changes, measure_on

__all__ = ["Changes", "Estimate", "Measurement", "measure", "measure_on"]
