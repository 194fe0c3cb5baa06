"""IPython as a notebook's kernel has it, without the kernel."""

import ast
import base64
import builtins
import io
import re
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from . import failures
from .limits import OUTPUT_CHARACTERS
from .messages import Output, Result

DISPLAYS = 20
IMAGE_CHARACTERS = 500_000
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
# Colab's users often leave these in. They would fail, or change the packages for the whole class.
INSTALL = r"(?:pip3?|conda|mamba|apt(?:-get)?)\s+(?:-\S+\s+)*(?:un)?install\b"
AUTORELOAD = r"%(?:(?:re)?load_ext +autoreload|autoreload|aimport)\b"


class Screen(io.TextIOBase):
    """Keeps what a cell shows, up to a ration: a chatty answer may still be right."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.outputs: list[Output] = []
        self.left = OUTPUT_CHARACTERS
        self.is_cut_short = False

    def write(self, text: str) -> int:
        if kept := text[: self.left].encode(errors="replace").decode():
            follows_text = self.outputs and not self.outputs[-1].png
            self.outputs.append(Output(self.outputs.pop().text + kept if follows_text else kept))
        self.is_cut_short |= len(text) > self.left
        self.left -= len(kept)
        return len(text)

    def show(self, data: dict[str, Any], *_: object, **__: object) -> None:
        text, png = str(data.get("text/plain", "")), data.get("image/png")
        png = base64.b64encode(png).decode() if isinstance(png, bytes) else png
        if isinstance(png, str) and len(png) <= IMAGE_CHARACTERS and self.left:
            self.outputs.append(Output("A figure.", png))
            self.left = max(self.left - OUTPUT_CHARACTERS // DISPLAYS, 0)
        else:
            self.write(f"{text}\n")


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.screen.show(format_dict)  # type: ignore[union-attr]


class Shell(InteractiveShell):
    def __init__(self, **options: Any) -> None:
        config = Config(HistoryAccessor={"enabled": False}, InteractiveShell={"cache_size": 0})
        super().__init__(config=config, displayhook_class=_LastValue, **options)
        self.screen = Screen()
        self.has_skipped_install = False
        self._outermost: tuple[int | None, Callable[[int], None]] | None = None
        self.display_pub.publish = self.screen.show  # type: ignore[method-assign]
        self.input_transformers_cleanup.extend([_escape_installs, _drop_autoreload])
        for name in INSTALLERS:
            self.register_magic_function(self._skip_install, magic_name=name)

    def take_over(self) -> None:
        """Make this process's input and output the notebook's, and let it start no installer."""
        sys.stdout = sys.stderr = self.screen
        builtins.input = _no_input
        start = subprocess.Popen.__init__

        def start_unless_install(process: Any, args: Any, *more: Any, **options: Any) -> None:
            words = args if isinstance(args, list | tuple) else [args]
            if re.search(rf"\b{INSTALL}", " ".join(map(str, words))):
                self.has_skipped_install = True
                args = "exit 0" if options.get("shell") else [sys.executable, "-S", "-c", ""]
            start(process, args, *more, **options)

        subprocess.Popen.__init__ = start_unless_install  # type: ignore[assignment,method-assign]

    def run(self, source: str, fatal: int | None, announce: Callable[[int], None]) -> Result:
        """Run a cell, and announce each statement before it starts."""
        self._outermost = fatal, announce
        outcome = self.run_cell(source, store_history=True)
        return self.result(outcome.error_before_exec or outcome.error_in_exec)

    def result(self, error: BaseException | None) -> Result:
        """Report on all that happened since the last report."""
        result = Result(
            None if error is None else failures.failure(error),
            "" if error is None else failures.trace(error),
            self.screen.outputs,
            self.screen.is_cut_short,
            self.has_skipped_install,
        )
        self.screen.clear()
        self.has_skipped_install = False
        return result

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str, **options: Any
    ) -> bool:
        if self._outermost is None:  # a cell that a magic runs
            return await super().run_ast_nodes(nodelist, cell_name, interactivity, **options)
        (fatal, announce), self._outermost = self._outermost, None
        for index, node in enumerate(nodelist):
            if fatal is None or index < fatal or (index > fatal and is_definition(node)):
                announce(index)
                mode = interactivity if node is nodelist[-1] else "none"
                if await super().run_ast_nodes([node], cell_name, mode, **options):
                    return True
        return False

    def system(self, cmd: str) -> None:
        """Run a ! line. IPython's own way needs a terminal, which the sandbox denies."""
        command = self.var_expand(cmd, depth=1)
        done = subprocess.run(command, shell=True, capture_output=True, errors="replace")
        print(done.stdout + done.stderr, end="")
        self.user_ns["_exit_code"] = done.returncode

    def _skip_install(self, _line: str) -> None:
        self.has_skipped_install = True

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Whatever a student's %matplotlib asks for, only inline figures can be had."""
        return super().enable_matplotlib("inline")

    def showtraceback(self, *_: object, **__: object) -> None:
        """The result holds the traceback."""

    showsyntaxerror = showindentationerror = showtraceback


def is_definition(node: ast.stmt) -> bool:
    """Say if a statement is an import, a definition or a plain constant."""
    is_constant = isinstance(node, ast.Assign) and not any(
        isinstance(inner, ast.Call | ast.comprehension) for inner in ast.walk(node)
    )
    return is_constant or isinstance(node, DEFINITIONS)


def _escape_installs(lines: list[str]) -> list[str]:
    return [f"!{line}" if re.match(INSTALL, line) else line for line in lines]


def _drop_autoreload(lines: list[str]) -> list[str]:
    """It would try to read every module that is loaded, and complain of those that are hidden."""
    return ["\n" if re.match(AUTORELOAD, line) else line for line in lines]


def _no_input(prompt: object = "") -> str:
    raise StdinNotImplementedError("nobody is there to answer input()")
