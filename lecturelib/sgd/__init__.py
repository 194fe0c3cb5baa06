"""Projected stochastic gradient descent, run on two data sets with the same random indices.

`coupled` takes any gradient. Two come ready: that of the logistic loss, which is convex, and that
of a small neural network, which is not.
"""

from ._coupled import coupled
from ._descent import DivergenceError
from ._logistic import logistic_gradient
from ._network import Network
from ._runs import CoupledRuns

__all__ = ["CoupledRuns", "DivergenceError", "Network", "coupled", "logistic_gradient"]
