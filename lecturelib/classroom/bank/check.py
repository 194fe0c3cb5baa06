"""Check that a problem's tests tell right answers from wrong ones."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from ...course.execution import TERMINAL_COLORS
from ..judging.kernel import Kernel, Limits, apart, error_name
from .problems import Problem, Role, without_solution


def faults(problem: Problem, limits: Limits) -> Iterator[str]:
    """Try each of the problem's answers alone, after nothing but the problem's own set-up."""
    with ExitStack() as kernels:

        def new_kernel() -> Kernel:
            return kernels.enter_context(closing(Kernel(limits)))

        for answer in problem.having(Role.ANSWER):
            yield from _faults(problem, answer.source, new_kernel)


def _faults(problem: Problem, solution: str, new_kernel: Callable[[], Kernel]) -> Iterator[str]:
    kernel = new_kernel()
    tests = [part.source for part in problem.having(Role.HIDDEN_TEST)]
    setup = [part.source for part in problem.having(Role.SETUP)]
    checks = [part.source for part in problem.having(Role.CHECK)]

    def failures(*sources: str) -> list[str]:
        cells = [(source, apart(source) if source in tests else source) for source in sources]
        runs = [(source, kernel.run(cell)) for source, cell in cells if kernel.is_usable]
        return [
            f"{_label(source)}\n{TERMINAL_COLORS.sub('', outputs[-1].traceback[0])}"
            for source, outputs in runs
            if error_name(outputs)
        ]

    def load(answer: str) -> list[str]:
        nonlocal kernel
        if not kernel.is_usable:  # the last answer brought it down
            kernel = new_kernel()
        return failures("%reset -f", *setup, answer)

    for answer in (solution, *(part.source for part in problem.having(Role.OTHER_ANSWER))):
        name = "the solution" if answer == solution else repr(_label(answer))
        for failure in load(answer) + failures(*checks, *tests):
            yield f"{name} fails at: {failure}"
    load(without_solution(solution))
    if len(failures(*tests)) < len(tests):
        yield "a blank answer earns points"
    for wrong in problem.having(Role.WRONG_ANSWER):
        if broken := load(wrong.source):
            yield f"{_label(wrong.source)!r} does not even run: {broken[0]}"
        elif not any(map(failures, tests)):
            yield f"{_label(wrong.source)!r} earns full marks"


def _label(source: str) -> str:
    return source.partition("\n")[0].lstrip("# ")
