"""A student's Markdown reads as it did in JupyterLab, and can do nothing else."""

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell

from lecturelib.classroom.cells import OWN_CELL
from lecturelib.classroom.reports.markup import render, render_cells
from lecturelib.classroom.reports.sanitizer import CLEANER, sanitize

PICTURE = "data:image/png;base64,iVBORw0KGgo="


def soup(html):
    return BeautifulSoup(html, "html.parser")


def texts(html, selector):
    return [element.text for element in soup(html).select(selector)]


def own(source):
    return new_markdown_cell(source, metadata={OWN_CELL: "p"})


def given(source):
    return new_markdown_cell(source, metadata={"nbgrader": {"grade_id": "p"}})


# Each count is what JupyterLab 4.7 showed, with jupyterlab-myst 2.7.
@pytest.mark.parametrize(
    ("markdown", "numbers"),
    [
        ("so $$a$$, and\n\n$$\nb\n$$", 2),
        (r"\begin{equation}a\end{equation}", 1),
        (r"\begin{equation*}a\end{equation*}", 0),
        ("text\n\\begin{align}\na&=b\\\\\nc&=d\n\\end{align}", 1),
        (r"\begin{align*}a&=b\end{align*}", 1),
        (r"$$a\tag{7}$$", 1),
        (r"so \begin{equation}a\end{equation}", 0),
        (r"\begin{aligned}a&=b\end{aligned}", 0),
        ("1. x\n   $$a$$\n2. y\n\n   $$b$$", 2),
        ("```{math}\na\n```\n:::{prf:proof}\n$$b$$\n:::", 2),
        ("<div>\n$$a$$\n</div>", 0),
        ("$$\na\n\nb\n$$", 0),
        ("    $$a$$\n\n`$$a$$` <!-- $$a$$ -->", 0),
    ],
)
def test_formulas_are_numbered_as_in_jupyterlab(markdown, numbers):
    assert len(texts(render_cells([own(markdown)])[0], ".equation-number")) == numbers


def test_numbers_run_through_the_cells_that_the_student_had():
    solution, edited = new_markdown_cell("$$s$$"), own("## 2\n\n$$b$$ My note.")
    cells = [given("## 1\n\n$$a$$"), own("$$x$$"), solution, edited, given("## 2\n\n$$b$$")]
    shown = render_cells([*cells, own("$$y$$")]).values()
    numbers = ["".join(texts(html, ".equation-number")) for html in shown]
    assert numbers == ["(1)", "(2)", "", "(3)", "", "(4)"]


def test_a_reference_reads_as_its_number_or_its_tag():
    first = r"$$a\label{one}$$" "\n\n$$b$$ (two)\n\n" r"$$c\tag{T}\label{three}$$"
    later = r"\eqref{one} {eq}`two` [](#two) $\ref{three}$ $\eqref{none}$"
    shown = texts(render_cells([own(first), own(later)])[1], ".tex")
    assert shown == [rf"\text{{{text}}}" for text in ("(1)", "(2)", "(2)", "T", "(???)")]


def test_a_students_label_does_not_redirect_the_statements_reference():
    cells = [given(r"$$a\label{x}$$"), own(r"$$b\label{x}$$"), given(r"\eqref{x}")]
    assert texts(render_cells(cells)[2], ".tex") == [r"\text{(1)}"]


@pytest.mark.parametrize(
    ("markdown", "tex"),
    [
        ("$a<b$ and $c>d$", ["a<b", "c>d"]),
        (r"$a*b*c_1 \\ \{d_2\}$", [r"a*b*c_1 \\ \{d_2\}"]),
        ("|a|\n|-|\n|$|x|$|", ["|x|"]),
        ("so\n$$\na\n- b\n=\nc\n$$", ["a\n- b\n=\nc"]),
        ("> $$a\n> =b$$", ["a\n=b"]),
        (r"$\text{if $x$}$", [r"\text{if $x$}"]),
        (r"\$5, `$HOME` and $x$", ["x"]),
        ("$5\n\n$6", []),
        ("<center>$x$</center>", ["x"]),
        (r"\\(x\\)", ["x"]),
    ],
)
def test_tex_arrives_whole(markdown, tex):
    assert texts(render(markdown), ".tex") == tex


def test_code_is_shown_as_typed():
    code = "if a<b: print('$x$', '<b>')"
    for markdown in (f"`{code}`", f"    {code}", f"```python\n{code}\n```", f"```\n{code}"):
        assert [text.strip() for text in texts(render(markdown), "code")] == [code]


def test_harmless_html_is_obeyed_and_what_resembles_html_is_text():
    html = render('a<br><b>b</b><sub>1</sub> <span style="color:red">r</span> if a<b and c>d')
    assert [tag.name for tag in soup(html).p.find_all()] == ["br", "b", "sub", "span"]
    assert soup(html).span["style"] == "color:red"
    assert soup(html).text.strip().endswith("if a<b and c>d")


def test_pictures_keep_their_width_and_a_lost_one_is_named():
    html = render(
        f'![$x$]({PICTURE}) <img width=50 src="{PICTURE}"> ![](attachment:my%20proof.png) '
        "<img src='attachment:b.png'> ![](<attachment:c d.png>)"
    )
    assert [image.attrs for image in soup(html)("img")] == [
        {"src": PICTURE, "alt": "$x$"},
        {"src": PICTURE, "width": "50"},
    ]
    names = ("my proof.png", "b.png", "c d.png")
    assert texts(html, ".no-picture") == [f"The picture {name} is missing." for name in names]


def test_a_photograph_does_not_count_as_too_much_text():
    assert len(soup(render(f"![]({PICTURE[:-1]}{'A' * 300_000})")).img["src"]) > 300_000


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>x()</script><style>*{}</style><input><iframe></iframe><svg></svg><base>",
        '<b onclick="x()" id="p_proof" class="score prose" style="position:fixed">x</b>',
        '<a href="javascript:x()">x</a> [x](/logout) <a href="data:text/html,x">x</a>',
        '![](http://127.0.0.1:9/x) <img alt=">" src="/logout" onerror="x()">',
        '<div style="background:url(/x)">x</div> <img src="data:image/svg+xml;base64,AA">',
        r'$\text{<img src=x onerror=x()>}$ ![$" onerror="x()$](x) [x](x "$<i id=x>$")',
    ],
)
def test_nothing_active_survives(markdown):
    for tag in soup(render(markdown)).find_all():
        assert tag.name in ("p", "b", "a", "div", "span", "img")
        kept = {name for name, value in tag.attrs.items() if value}
        assert kept <= {"target", "rel", "alt", "class"}
        assert set(tag.get("class", [])) <= {"tex", "no-picture"}


def test_a_browser_reads_the_tags_as_the_sanitizer_did():
    # Without <section>, the second item closes the first, and a </div> is left for the page's own.
    html = "<li><div><section><li>x</li></section></div></li>"
    assert CLEANER.clean(html) == "<li><div><li>x</li></div></li>"
    assert sanitize(html) == "<li><div></div></li><li>x</li>"


@pytest.mark.parametrize(
    "markdown",
    [
        "|a" * 500 + "\n" + "|-" * 500 + "\nx" * 500,
        f"[a]: https://a/{'x' * 10_000}\n\n" + "[a] " * 3000,
        "<p>" + "".join(f"<font color={n}>" for n in range(400)) + "<p>x" * 400,
        f"[a]: {PICTURE[:-1]}{'A' * 10_000}\n\n" + "![a] " * 300,
    ],
    ids=["table", "link", "tags", "picture"],
)
def test_a_short_text_cannot_make_a_vast_page(markdown):
    assert len(render(markdown)) < 3 * len(markdown)


def test_text_past_the_limit_is_shown_as_typed():
    shown = render_cells([own("*a* " + "b" * 60_000)] * 2 + [own("*c*")]).values()
    assert [texts(html, "em") for html in shown] == [["a"], [], ["c"]]


def test_a_comment_keeps_its_lines_and_its_tags_are_text():
    html = render("Say <b>why</b>.\nUse $a<b$.", is_comment=True)
    assert html == '<p>Say &lt;b&gt;why&lt;/b&gt;.<br>\nUse <span class="tex">a&lt;b</span>.</p>\n'
