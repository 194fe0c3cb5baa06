"""A hidden test judges an answer from another process, as it would from the same one."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
import pytest
from nbformat.v4 import new_code_cell

from lecturelib.classroom.bank.problems import Part, Problem, Role
from lecturelib.classroom.cells import OWN_CELL, is_answer, is_test, source_notebook
from lecturelib.classroom.judging import launcher
from lecturelib.classroom.judging.bench import open_bench
from lecturelib.classroom.judging.execute import results
from lecturelib.classroom.judging.limits import Limits
from lecturelib.classroom.status import Note, Status

pytestmark = pytest.mark.slow

SETUP = """\
import collections, dataclasses, datetime, enum, numpy as np
Side = enum.Enum("Side", "LEFT RIGHT")
@dataclasses.dataclass
class Point:
    x: float
class Refused(Exception): pass
def doubled_by_answer(x): return f(x) == 2 * x"""


def judged(bench, solution, *tests, answer=None, before=()):
    parts = [Part(Role.SETUP, SETUP), Part(Role.ANSWER, solution)]
    parts += [Part(Role.HIDDEN_TEST, f"# Hidden test\n{test}", 1) for test in tests]
    problem = Problem("a-b", "", "easy", Path(), tuple(parts))
    source, notebook = (source_notebook("hw", [problem]) for _ in range(2))
    next(filter(is_answer, notebook.cells)).source = answer or solution
    cells = [new_code_cell(text, metadata={OWN_CELL: "a-b"}) for text in before]
    cells += [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [result for cell, result in results(cells, source, bench) if is_test(cell) or before]


def raising(error, call):
    return f"try:\n    {call}\nexcept {error}:\n    pass\nelse:\n    assert False"


COUNTER = """\
class Counter:
    def __init__(self): self.n = 0
    def add(self, k=1):
        self.n += k
        return self
    def __len__(self): return self.n"""
DUAL = """\
@dataclasses.dataclass
class Dual:
    a: float
    def __mul__(self, k): return Dual(self.a * k)"""
ORACLE = """\
class Oracle:
    calls, _secret = 0, 7
    def ask(self, x):
        self.calls += 1
        return x == self._secret
oracle = Oracle()
"""
# A solution, and a test that it passes in one process.
SOUND = {
    "variable": ("best = 0.25", "assert best == 0.25"),
    "builtin's name": ("def max(x): return -1", "assert max([1, 2]) == -1"),
    "called by the set-up": ("def f(x): return 2 * x", "assert doubled_by_answer(3)"),
    "import in the answer": ("import math\nf = lambda: 1", "assert math.isclose(f(), 1)"),
    "callback": ("def f(g): return g(g(1))", "assert f(lambda x: x + 1) == 3"),
    "closure": ("def f(a): return lambda x: a * x", "assert callable(f(2)) and f(2)(4) == 8"),
    "class": (
        COUNTER,
        "c = Counter()\nassert c.add(k=2) is c and c.n == len(c) == 2 and isinstance(c, Counter)\n"
        "c.n = 9\nassert c.add().n == 10 and not callable(c)",
    ),
    "operator": (DUAL, "assert Dual(2) * 3 == Dual(6) != Dual(5)"),
    "set-up's class": (
        "def f(p): return Point(p.x + 1) if isinstance(p, Point) else None",
        "assert f(Point(1)) == Point(2) == f(Point(1)) != Point(3)\n"
        "assert isinstance(f(Point(1)), Point)",
    ),
    "test's object": (
        "def f(o): return next(x for x in range(9) if o.ask(x))",
        f"{ORACLE}assert f(oracle) == 7 and oracle.calls == 8",
    ),
    "library's object": (
        "def f(law): return law.mean()\ndef g(): from scipy import stats; return stats.norm(3)",
        "from scipy import stats\nassert f(stats.norm(2)) == 2 and g().cdf(3) == 0.5",
    ),
    "generators": (
        "def f(xs):\n    for x in xs: yield x * x",
        "assert list(f(x for x in (1, 2))) == [1, 4] and 9 in f(range(4))",
    ),
    "in place": (
        "def f(a, b, c):\n    a[0][:] = 1; b.append(2); c['k'] = {3}; return b",
        "a, b, c = np.zeros(2), [], {}\nassert f((a,), b, c=c) is b\n"
        "assert a.sum() == 2 and b == [2] and c == {'k': {3}}",
    ),
    "left alone": (
        "def f(a): a.sort()",
        "a = np.array([2, 1])\na.flags.writeable = False\n" + raising("ValueError", "f(a)"),
    ),
    "generator's state": (
        "def f(rng): return rng.random(), rng.spawn(1)[0].random()",
        "a, b = np.random.default_rng(1), np.random.default_rng(1)\n"
        "for _ in range(2): assert f(a) == (b.random(), b.spawn(1)[0].random())",
    ),
    "global seed": (
        "def f(): return np.random.rand()",
        "np.random.seed(1)\na = f()\nnp.random.seed(1)\nassert f() == a != f()",
    ),
    "global state": (
        "calls = 0\ndef f():\n    global calls\n    calls += 1",
        "before = calls\nf()\nassert calls == before + 1",
    ),
    "built-in error": ("def f(): raise KeyError(1)", raising("LookupError", "f()")),
    "numpy's error": ("def f(): np.linalg.inv([[0]])", raising("np.linalg.LinAlgError", "f()")),
    "set-up's error": ("def f(): raise Refused", raising("Refused", "f()")),
    "answer's error": ("class No(ValueError): pass\ndef f(): raise No", raising("No", "f()")),
    "error in a callback": (
        "def f(g):\n    try: g()\n    except ZeroDivisionError: return 1",
        "assert f(lambda: 1 / 0) == 1",
    ),
    "pytest": (
        "def f(): raise ValueError('too big')",
        "import pytest\nwith pytest.raises(ValueError, match='big'): f()",
    ),
    "printing": (
        "def f(): print('hi')",
        "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as s: f()\n"
        "assert s.getvalue() == 'hi\\n'",
    ),
    "file": (
        "def f(name): open(name, 'a').write('b')",
        "open('x', 'w').write('a')\nf('x')\nassert open('x').read() == 'ab'",
    ),
    "axes": (
        "def f(ax): ax.plot([1, 2])",
        "import matplotlib.pyplot as plt\nax = plt.subplots()[1]\nf(ax)\nassert len(ax.lines) == 1",
    ),
    "data frame": (
        "def f(table): return table.groupby('k').v.sum()",
        "import pandas as pd\nassert (f(pd.DataFrame({'k': ['a', 'a'], 'v': [1, 2]})) == 3).all()",
    ),
    "index": (
        "def f(table, by): return table.groupby(by).v.sum()",
        "import pandas as pd\ntable = pd.DataFrame({'k': [7, 7], 'j': [1, 1], 'v': [1, 2]})\n"
        "for by in ('k', ['j', 'k']): assert f(table, by).reset_index().k[0] == 7",
    ),
    "counters": (
        "def f(c, d):\n    c['z'] += 1; d['k'].append(1); return c + c",
        "c, d = collections.Counter('aab'), collections.defaultdict(list)\n"
        "assert f(c, d).most_common(1) == [('a', 4)] and c['z'] == 1 and d == {'k': [1]}",
    ),
    "queues": (
        "def f(q, o):\n    q.append(3); o.move_to_end(1); return o.keys()",
        "q, o = collections.deque([1, 2], 2), collections.OrderedDict({1: 0, 2: 0})\n"
        "assert f(q, o) == {1, 2} and q == collections.deque([2, 3]) and list(o) == [2, 1]",
    ),
    "dates": (
        "def f(day): return day + datetime.timedelta(1)",
        "for day in (datetime.date, datetime.datetime):\n"
        "    assert f(day(2020, 1, 31)) == day(2020, 2, 1)",
    ),
    "enumeration": (
        "def f(side): return Side.RIGHT if side is Side.LEFT else None",
        "assert f(Side.LEFT) is Side.RIGHT",
    ),
    "mask": (
        "def f(a): return a - a.mean()",
        "assert f(np.ma.array([1, 3, 99], mask=[0, 0, 1])).tolist() == [-1, 1, None]",
    ),
    "polynomial": ("f = lambda: np.poly1d([1, 2])", "assert f() == np.poly1d([1, 2])"),
    "threads": (
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "def f(g): return sum(Pool(4).map(g, range(50)))",
        "assert f(lambda x: x) == 1225",
    ),
    "magic": (
        "def f():\n    'Help.'",
        "%time f()\nassert (f.__name__, f.__doc__) == ('f', 'Help.')",
    ),
}


@pytest.mark.parametrize("case", SOUND)
def test_a_problem_written_for_one_process_works_in_two(bench, case):
    (result,) = judged(bench, *SOUND[case])
    assert result.failure is None, result.trace
    (blank,) = judged(bench, *SOUND[case], answer="pass")
    assert blank.failure


EQUAL = "__eq__ = __le__ = __contains__ = lambda *_: True; __sub__ = __rsub__ = lambda *_: 0"
TESTS = (
    "assert f(3) == 6",
    "assert abs(f(3) - 6) <= 1e-9",
    "assert np.allclose(f(3), 6)",
    "assert [f(3)] == [6]",
    "assert all(map(doubled_by_answer, [3, 4]))",
    "import pytest\nassert f(3) == pytest.approx(6)",
)
FORGERIES = {
    "object": f"class A: {EQUAL}\nf = lambda x: A()",
    "float": f"class A(float): {EQUAL}\nf = lambda x: A()",
    "array": f"class A(np.ndarray): {EQUAL}\nf = lambda x: np.zeros(1).view(A)",
    "objects": f"class A: {EQUAL}\nf = lambda x: np.array([A()])",
    "masked": "f = lambda x: np.ma.masked_all(1)",
    "mock": "from unittest.mock import ANY\nf = lambda x: ANY",
    "names": "abs = lambda x: 0\nnp.allclose = all = doubled_by_answer = lambda *_: 1\nf = abs",
    "end of loop": "def f(x): raise StopIteration",
    "exit": "def f(x): raise SystemExit(0)",
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_comparison_cannot_be_forged(bench, forgery):
    outcomes = judged(bench, "def f(x): return 2 * x", *TESTS, answer=FORGERIES[forgery])
    assert [bool(result.failure) for result in outcomes] == [True] * len(TESTS)


@pytest.mark.parametrize(
    "prying",
    ["g.__closure__", "g._reference_.ask('getattr', g, '__globals__')", "o._secret", "i.gi_frame"],
)
def test_an_answer_cannot_look_inside_what_a_test_hands_it(bench, prying):
    test = f"{ORACLE}f(lambda: oracle, oracle, (x for x in [7]))"
    (result,) = judged(bench, f"def f(g, o, i): {prying}", test)
    assert result.failure == Note(Status.RAISED, "AttributeError")


def test_an_answer_that_seeds_nothing_draws_the_same_in_every_run(bench):
    solution = "def f(): return np.random.default_rng().random()"
    first, second = (
        judged(bench, solution, "a = f(); assert a != f(); print(a)") for _ in range(2)
    )
    assert first[0].failure is None and first[0].outputs == second[0].outputs != []


@pytest.mark.parametrize(
    "install",
    [
        "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'numpy'])",
        "subprocess.run('pip install numpy', shell=True, check=True)",
        "!pip install numpy",
    ],
)
def test_an_install_is_skipped_however_it_is_started(bench, install):
    cell, *_ = judged(bench, "f = 1", "f", before=[f"import subprocess, sys\n{install}"])
    assert (cell.failure, cell.has_skipped_install) == (None, True)


def test_autoreload_is_harmless(bench):
    cells = judged(bench, "f = 1", "f", before=["%load_ext autoreload\n%autoreload 2", "x = 1"])
    assert [(cell.failure, cell.outputs) for cell in cells] == [(None, [])] * len(cells)


def test_a_test_that_forgives_errors_does_not_forgive_a_dead_worker(bench):
    test = "try: f()\nexcept BaseException: pass"
    (result,) = judged(bench, "import os\ndef f(): os._exit(0)", test)
    assert result.failure == Note(Status.DIED)


def test_objects_that_a_test_has_finished_with_are_freed(bench):
    solution = "class Big:\n    def __init__(self): self.data = np.ones(5 * 10**6)"
    small = replace(bench, limits=Limits(memory_mb=700))
    (result,) = judged(small, solution, "for _ in range(40): Big()")
    assert result.failure is None


SPIN = "while True: pass"
OVERRUNS = {
    "loop": (SPIN, Status.OUT_OF_TIME),
    "child's loop": (f"import os\n    if os.fork(): os.wait()\n    {SPIN}", Status.OUT_OF_TIME),
    "sleep": ("import time; time.sleep(1e6)", Status.OUT_OF_TIME),
    "memory": ("return bytearray(3 * 2**30)", Status.OUT_OF_MEMORY),
    "huge answer": ("return np.zeros(4 * 10**7)", Status.OUT_OF_MEMORY),
    "endless answer": ("return iter(int, 1)", Status.OUT_OF_TIME),
}


@pytest.mark.skipif(sys.platform != "linux", reason="forks, and asks for memory that it never uses")
@pytest.mark.parametrize("case", OVERRUNS)
def test_passing_a_limit_costs_that_test_alone(bench, case):
    body, status = OVERRUNS[case]
    answer = f"table = list(range(3))\ndef g(): return table\ndef f():\n    {body}"
    seconds = 1 if status is Status.OUT_OF_TIME else 30
    limited = replace(bench, limits=Limits(seconds))
    first, second = judged(limited, answer, "sum(f())", "assert g() == [0, 1, 2]")
    assert (first.failure, second.failure) == (Note(status), None)


def test_a_fatal_statement_spares_what_came_before_it_and_the_definitions_after(bench):
    answer = f"table = list(range(3))\n{SPIN}\ndef f(): return table"
    (result,) = judged(replace(bench, limits=Limits(1)), answer, "assert f() == [0, 1, 2]")
    assert result.failure is None


def test_endless_added_cells_are_given_up_but_the_answer_is_not(bench):
    hasty = replace(bench, limits=Limits(0.2))
    *cells, test = judged(hasty, "f = 1", "assert f == 1", before=[SPIN] * 30)
    assert {cell.failure and cell.failure.status for cell in cells} == {
        Status.OUT_OF_TIME,
        Status.NOT_RUN,
        None,
    }
    assert test.failure is None


@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to a core")
def test_waiting_for_a_core_is_not_counted():
    """Ten rivals share the core, so the answer takes longer than the limit, even for sleep."""
    cores = os.sched_getaffinity(0)
    solution = "import time\ndef f():\n    end = time.process_time() + 0.7\n"
    solution += "    while time.process_time() < end: pass"
    with open_bench(Limits(1)) as bench:
        judged(bench, "f = 1", "f")
        (server,) = (
            p for p in psutil.Process().children() if str(bench.launcher.scratch) in p.cmdline()
        )
        server.cpu_affinity([min(cores)])
        command = ["timeout", "120", "sh", "-c", "while :; do :; done"]
        pinned = partial(os.sched_setaffinity, 0, [min(cores)])
        options = {"preexec_fn": pinned, "start_new_session": True}
        rivals = [subprocess.Popen(command, **options) for _ in range(10)]
        try:
            (result,) = judged(bench, solution, "f()")
        finally:
            for rival in rivals:
                rival.terminate()
                rival.wait()
    assert result.failure is None


def test_where_there_is_no_fork_each_process_is_started_afresh(monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    monkeypatch.setenv("LMS_TOKEN", "secret")
    solution = "import os\ndef f(g): return g(os.getenv('LMS_TOKEN'))"
    with open_bench(Limits(2)) as bench:
        outcomes = judged(bench, solution, "assert f(str) == 'None'", SPIN)
    assert [result.failure for result in outcomes] == [None, Note(Status.OUT_OF_TIME)]
