r"""Number formulas as the book's JupyterLab does, and resolve references to them.

jupyterlab-myst gives each displayed formula but equation* one number, even if it is an align* or
has a \tag. The count runs through the whole notebook, the problems' statements included.
"""

import re
from dataclasses import dataclass

from markupsafe import Markup

LABEL = re.compile(r"\\label\{([^{}]*)\}")
TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")
REFERENCE = re.compile(r"\\(eq)?ref\{([^{}]*)\}")


@dataclass(frozen=True)
class Formula:
    tex: str
    is_displayed: bool = False
    # Some ways to display a formula work only in plain JupyterLab, which numbers nothing.
    is_numbered: bool = False
    label: str = ""


def labels_of(formula: Formula, number: int | None) -> dict[str, str]:
    """Return what a reference to each of the formula's labels reads as."""
    labels = {formula.label: str(number)} if formula.label and number else {}
    for row in formula.tex.split(r"\\"):
        tag = TAG.search(row)
        if tag or number:
            labels |= dict.fromkeys(LABEL.findall(row), tag[1][:40] if tag else str(number))
    return labels


def formula_html(formula: Formula, number: int | None, labels: dict[str, str]) -> str:
    """Return the TeX in an element for typeset.js. Without scripts, the reader sees the TeX."""

    def resolved(reference: re.Match[str]) -> str:
        target = labels.get(reference[2], "???")
        return rf"\text{{({target})}}" if reference[1] else rf"\text{{{target}}}"

    tex = REFERENCE.sub(resolved, LABEL.sub("", formula.tex)).strip()
    if not formula.is_displayed:
        return str(Markup('<span class="tex">{}</span>').format(tex))
    shown = Markup('<span class="equation-number">({})</span>').format(number) if number else ""
    equation = Markup('<span class="equation"><span class="tex display">{}</span>{}</span>')
    return str(equation.format(tex, shown))
