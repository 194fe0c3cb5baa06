"""run.py's set-up. Installing is faked here; CI does it for real."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lecturelib
from lecturelib.cli.arguments import parse


class Machine:
    """Stands in for the programs that run.py starts."""

    def __init__(self, script):
        self.script, self.commands, self.broken, self.interruption = script, [], (), None

    def succeeds(self, *command, quiet=False):
        line = " ".join(map(str, command[1:]))
        if line.startswith("-I -c"):
            return self.script.PYTHON.exists()
        self.commands.append(line)
        if line.startswith("-m venv"):
            self.script.PYTHON.parent.mkdir(parents=True)
            self.script.PYTHON.touch()
        if self.interruption and self.interruption in line:
            raise KeyboardInterrupt
        return not line.startswith(self.broken)

    def run(self, *arguments):
        self.commands.clear()
        return self.script.main(list(arguments))

    def installs(self):
        return [line for line in self.commands if " -r " in line]


@pytest.fixture
def machine(root, tmp_path, monkeypatch):
    for name in ("run.py", "pyproject.toml", "requirements.txt", "requirements-dev.txt"):
        shutil.copy(root / name, tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    machine = Machine(script)
    script.succeeds = machine.succeeds
    script.hand_over = lambda step, folder: machine.commands.append(" ".join(step)) or 0
    return machine


def test_each_requirements_file_is_installed_once_and_only_when_needed(machine):
    assert machine.run("build") == 0
    assert [line.split()[-1] for line in machine.installs()] == ["requirements.txt"]
    machine.run("test", "--quick")
    assert [line.split()[-1] for line in machine.installs()] == ["requirements-dev.txt"]
    assert machine.commands[-1] == "-m pytest --quick"
    machine.run("lab")
    assert machine.commands == [f"-m jupyterlab {machine.script.ROOT / 'chapters'}"]


@pytest.mark.parametrize("damage", ["new pins", "lost interpreter", "moved folder"])
def test_a_stale_environment_is_mended(machine, damage, tmp_path):
    machine.run("build")
    if damage == "new pins":
        (tmp_path / "requirements.txt").write_text("numpy\n", encoding="utf-8")
    elif damage == "lost interpreter":
        machine.script.PYTHON.unlink()
    else:
        machine.script.ROOT = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name} 2"))
    assert machine.run("build") == 0
    assert len(machine.installs()) == 1
    # After a move, installing alone would leave programs that point at the old folder.
    assert machine.commands[0].startswith("-m venv") == (damage != "new pins")


def test_an_environment_whose_making_was_interrupted_is_still_ours_to_remake(machine):
    machine.interruption = "-m venv"
    assert machine.run("build") == 130
    machine.interruption = None
    assert machine.run("build") == 0
    assert machine.commands[0].startswith("-m venv")


@pytest.mark.parametrize(
    ("command", "requirements"),
    [
        *((name, "requirements.txt") for name in ("lab", "refresh", "handout copy", "new copy")),
        *((name, "requirements-dev.txt") for name in ("pdf", "problems", "mark", "lint", "bench")),
    ],
)
def test_a_command_gets_its_packages_in_one_install(machine, command, requirements):
    machine.run(*command.split())
    assert [line.split()[-1] for line in machine.installs()] == [requirements]
    machine.run("build")
    assert machine.installs() == []


@pytest.mark.parametrize("arguments", ["--help", "--version", "-k a -- b", "-n0 tests --quick"])
def test_a_tool_gets_its_arguments_as_they_were_typed(machine, arguments):
    machine.run("test", *arguments.split())
    assert machine.commands[-1] == f"-m pytest {arguments}"


@pytest.mark.parametrize(
    ("fault", "value", "message"),
    [("broken", ("-m pip",), "could not install"), ("interruption", " -r ", "interrupted")],
)
def test_an_unfinished_set_up_says_why_and_the_next_run_mends_it(
    machine, capsys, fault, value, message
):
    setattr(machine, fault, value)
    assert machine.run("build") != 0
    assert message in capsys.readouterr().err
    assert not any("lecturelib.cli" in line for line in machine.commands)
    setattr(machine, fault, ())
    assert machine.run("build") == 0
    assert "--force-reinstall" in machine.installs()[0]


def test_the_book_and_the_course_are_beside_run_py_unless_others_are_named(machine):
    root = machine.script.ROOT

    def options(*arguments):
        _, [step], _ = machine.script.plan(list(arguments))
        given_root, *given = step[step.index("-c") + 2 :]
        return parse(given, Path(given_root))

    assert options("grade", "hw1").course == root / "course"
    assert options("grade", "hw1", "--course", "mine").course == Path("mine")
    assert options("build").directory == options("refresh").root == root


@pytest.mark.parametrize("slip", ["biuld", "build --hide-answers", "assign"])
def test_a_slip_in_a_command_installs_nothing(machine, capsys, slip):
    with pytest.raises(SystemExit, match="2"):
        machine.run(*slip.split())
    assert machine.commands == []
    assert slip.split()[-1] in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", ["build", "lab", "grade", "accuracy"]),
        ("grade --help", ["--roster"]),
        ("--version", [lecturelib.__version__]),
    ],
)
def test_help_needs_no_package(root, tmp_path, arguments, words):
    command = [sys.executable, "-I", "-S", root / "run.py", *arguments.split()]
    output = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert all(word in output for word in words)
