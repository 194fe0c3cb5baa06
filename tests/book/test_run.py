"""run.py's set-up. Installing is faked here; CI does it for real."""

import importlib.util
import shutil
from pathlib import Path

import pytest

from lecturelib.cli.arguments import parse
from lecturelib.course.files import write_file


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
def machine(root, tmp_path):
    for name in ("run.py", "pyproject.toml", "requirements.txt", "requirements-dev.txt"):
        shutil.copy(root / name, tmp_path)
    write_file(tmp_path / "lecturelib/classroom/__init__.py", "")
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


def test_pip_takes_over_from_uv(machine):
    machine.broken = ("-m uv",)
    assert machine.run("build") == 0
    assert machine.installs()[-1].startswith("-m pip")


@pytest.mark.parametrize(
    ("fault", "value", "message"),
    [("broken", ("-m uv", "-m pip"), "could not install"), ("interruption", " -r ", "interrupted")],
)
def test_an_unfinished_set_up_says_why_and_the_next_run_mends_it(
    machine, capsys, fault, value, message
):
    setattr(machine, fault, value)
    assert machine.run("build") != 0
    assert message in capsys.readouterr().err
    assert not any(line.startswith("-m lecturelib") for line in machine.commands)
    setattr(machine, fault, ())
    assert machine.run("build") == 0
    assert "--force-reinstall" in machine.installs()[0]


def test_the_course_folder_is_the_ignored_one_unless_another_is_named(machine):
    script = machine.script
    for extra, folder in (([], script.ROOT / "course"), (["--course", "mine"], Path("mine"))):
        _, [step] = script.plan("grade", ["hw1", *extra])
        assert parse(step[step.index("grade") :]).course == folder


def test_an_unknown_command_installs_nothing(machine, capsys):
    assert machine.run("biuld") == 2
    assert machine.commands == []
    assert "'biuld'" in capsys.readouterr().err
