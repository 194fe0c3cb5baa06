"""The marking screens, served by `mark` from a course that the first release stored."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_output
from playwright.sync_api import expect

from lecturelib.classroom.cells import OWN_CELL

pytestmark = pytest.mark.slow

MARK, EXTRA, COMMENT = (f"#prove-even_proof{end}" for end in ("", "_extra_credit", "-comment"))
SCRIPT = "<script>document.title = 'obeyed'</script><img src=x onerror=\"document.title='obeyed'\">"
PROOF = rf"""$\renewcommand{{\le}}{{\ge}}$ one<br>two ![](attachment:lost.png) {SCRIPT}

\begin{{equation}} a \le b \end{{equation}}

<b id="prove-even_proof" class="score" style="position: fixed">x</b></div></div><table><td>"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking") / "café [1] 100%41 #"
    with zipfile.ZipFile(Path(__file__).with_name("format_1.zip")) as archive:
        archive.extractall(folder)
    (folder / "nbgrader_config.py").write_text('c.Exchange.root = "exchange"\n', encoding="utf-8")
    path = folder / "autograded/studenta_12/hw1/hw1.ipynb"
    notebook = nbformat.read(path, as_version=4)
    *_, statement, proof, solution = notebook.cells
    statement.source += " $$n$$"
    proof.source = PROOF
    solution.source += r" $\le$"
    notebook.cells.append(new_markdown_cell("*For the marker only.*", metadata={OWN_CELL: "p"}))
    next(cell for cell in notebook.cells if cell.cell_type == "code").outputs = [
        new_output("stream", text=SCRIPT),
        new_output("display_data", {"text/html": SCRIPT, "text/plain": SCRIPT}),
        new_output("display_data", {"image/png": f'">{SCRIPT}', "text/plain": SCRIPT}),
        new_output("error", ename=SCRIPT, evalue=SCRIPT, traceback=[SCRIPT]),
    ]
    nbformat.write(notebook, path)
    return folder


@pytest.fixture(scope="module")
def server(course, jupyter):
    with jupyter("lecturelib", "mark", "--course", course) as address:
        yield address


@pytest.fixture
def database(course):
    """The gradebook, in which the proof has 6.5 of 8, and a comment."""
    with closing(sqlite3.connect(course / "gradebook.db", isolation_level=None)) as connection:
        connection.execute(
            "update grade set manual_score = 6.5, extra_credit = null, needs_manual_grade = 0 "
            "where auto_score is null"
        )
        connection.execute(
            "update comment set manual_comment = 'Old' where manual_comment not null"
        )
        yield connection


def stored(database):
    return database.execute(
        "select manual_score, extra_credit, manual_comment from grade, comment "
        "where auto_score is null and manual_comment not null"
    ).fetchone()


@pytest.fixture
def page(browser, server, database):
    """The submission's page. It must break no policy, and ask no other server for anything."""
    url, token = server
    expect.set_options(timeout=60_000)
    page, faults = browser.new_context(base_url=url).new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    page.on("request", lambda r: r.url.startswith(url) or faults.append(r.url))
    (submission,) = database.execute("select id from submitted_notebook").fetchone()
    page.goto(f"formgrader/submissions/{submission}/?token={token}")
    expect(page.locator(MARK)).to_be_enabled()
    yield page
    page.context.close()
    assert faults == []


@pytest.fixture
def client(browser, server):
    url, token = server
    headers = {"Authorization": f"token {token}"}
    with browser.new_context(base_url=url, extra_http_headers=headers) as context:
        yield context.request


def enter(page, box, text):
    page.fill(box, "")
    page.locator(box).press_sequentially(text)
    with page.expect_event("requestfinished", lambda request: request.method == "PUT"):
        page.locator(box).blur()


def test_a_proof_reads_as_written_and_is_inert(page):
    page.goto("/")
    for _ in ("the assignment", "its notebook", "the submission"):
        with page.expect_navigation():
            page.locator("tbody a").first.click()
    answer = page.locator(".nbgrader_cell .written")
    expect(answer.locator(".equation-number")).to_have_text("(2)")
    expect(answer.locator(".display math")).to_have_text("a≥b")
    assert "one\ntwo The picture lost.png is missing. <script>" in answer.inner_text()
    expect(page.locator(".for-marker math")).to_have_text("≤")
    assert page.locator(".for-marker").count() == page.locator(".added-by-student").count() == 1
    assert page.locator(f"{MARK}, .prose .score, .prose .prose, .prose textarea").count() == 1
    assert page.locator(".output_area pre", has_text=SCRIPT).count() == 4
    assert page.locator("[onerror]").count() == 0
    page.click("span.name-hidden")
    expect(page.get_by_text("studenta_12")).to_be_visible()

    # Were the sanitizer to miss something, the page's policy would still stop it.
    other = page.context.new_page()
    other.goto(page.url)
    other.evaluate(
        """html => new Promise(done => {
            document.body.insertAdjacentHTML("beforeend", html);
            document.body.lastElementChild.addEventListener("error", done);
        })""",
        SCRIPT,
    )
    assert page.title() == other.title() == "hw1"


def test_a_mark_is_saved_as_meant_or_refused_in_sight(page, database):
    enter(page, MARK, "2,5")
    expect(page.locator(MARK)).to_have_value("2.5")
    enter(page, MARK, "70")
    expect(page.locator(".unsaved:visible")).to_have_text(
        "Not saved. The mark must be from 0 to 8, not 70."
    )
    enter(page, COMMENT, "New")
    expect(page.locator("#trouble")).to_be_in_viewport()
    expect(page.locator(MARK)).to_have_value("70")
    assert stored(database) == (2.5, None, "New")

    page.locator(".full-credit").last.click()
    expect(page.locator("#trouble")).to_be_hidden()
    enter(page, EXTRA, "0,5")
    assert stored(database) == (8, 0.5, "New")


def test_the_server_refuses_what_is_no_mark(client, database):
    (grade,) = database.execute("select id from grade where auto_score is null").fetchone()
    url = f"formgrader/api/grade/{grade}"
    for field in ("manual_score", "extra_credit"):
        for value in (70, "8.01", -1, "NaN", "inf", "1e0", "1_0", "2,5,", "two", True, [1]):
            assert client.put(url, data={field: value}).status == 400, (field, value)
    assert client.put(url, data={"manual_score": "", "extra_credit": 1}).status == 400
    assert client.put(url, data=[]).status == 400
    assert stored(database) == (6.5, None, "Old")
    assert client.put(url, data={"extra_credit": " ,5 "}).ok
    assert stored(database) == (6.5, 0.5, "Old")
    assert client.put(url, data={"manual_score": "", "extra_credit": ""}).json()[
        "needs_manual_grade"
    ]


def test_what_could_not_be_saved_says_so_until_it_is(page, database):
    trouble, retry = page.locator("#trouble"), page.get_by_role("button", name="Try again")
    database.execute("begin immediate")
    enter(page, MARK, "3")
    expect(trouble).to_contain_text("database is locked")
    database.execute("rollback")

    page.context.set_offline(True)
    page.fill(COMMENT, "New")
    retry.click()
    expect(page.locator(".unsaved:visible")).to_contain_text(["does not answer"] * 2)
    page.context.set_offline(False)

    cookies = page.context.cookies()
    page.context.clear_cookies()
    retry.click()
    expect(page.locator(".unsaved:visible")).to_contain_text(["signed out"] * 2)
    with page.expect_event("dialog") as warning:
        page.click("li.next a", no_wait_after=True)
    assert warning.value.type == "beforeunload"
    warning.value.dismiss()
    assert stored(database) == (6.5, None, "Old")

    page.context.add_cookies(cookies)
    retry.click()
    expect(trouble).to_be_hidden()
    assert stored(database) == (3, None, "New")


def test_next_waits_for_what_was_just_typed(page, database):
    held = []
    page.route("**/api/grade/*", lambda route: held.append(route))
    page.fill(MARK, "4")
    page.fill(COMMENT, "One\nTwo")
    page.click("li.next a")
    page.unroute("**/api/grade/*")  # this lets the held request go on
    page.wait_for_url("**/gradebook/hw1/hw1")
    assert held and stored(database) == (4, None, "One\nTwo")


def test_a_mark_up_for_review_is_resolved_only_on_purpose(page, database):
    database.execute("update grade set needs_manual_grade = 1 where auto_score is null")
    awaited, address = "select sum(needs_manual_grade) from grade", page.url
    page.reload()
    page.click(MARK)
    page.keyboard.press("Control+.")
    page.wait_for_url("**/gradebook/hw1/hw1")
    assert database.execute(awaited).fetchone() == (1,)
    page.goto(address)
    resolve = page.get_by_role("button", name="Resolve")
    resolve.click()
    expect(resolve).to_have_count(0)
    assert database.execute(awaited).fetchone() == (0,)


def test_nothing_but_marking_is_served(client, course):
    assignment = "formgrader/api/assignment/hw1"
    posts = [f"{assignment}/{action}" for action in ("generate_feedback", "assign", "release")]
    posts += [f"{assignment}/studenta_12/generate_feedback", "api/kernels", "api/terminals"]
    posts += ["formgrader/api/submission/hw1/studenta_12/autograde", "api/sessions"]
    gets = ["api/contents", "api/kernels", "api/terminals", "files/gradebook.db", "lab"]
    gets += ["formgrader", "formgrader/manage_assignments", "formgrader/api/students"]
    gets += ["assignments", "nbgrader_version", "lsp/status"]
    served = [path for path in posts if client.post(path).status != 404]
    assert served + [path for path in gets if client.get(path).status != 404] == []
    assert not (course / "feedback").exists()
    assert "Manage" not in client.get("formgrader/gradebook").text()


def test_a_stranger_can_read_and_change_nothing(browser, server, database):
    (grade,) = database.execute("select id from grade where auto_score is null").fetchone()
    with browser.new_context(base_url=server[0]) as context:
        assert "/login" in context.request.get("formgrader/api/assignments").url
        change = context.request.put(f"formgrader/api/grade/{grade}", data={"manual_score": 1})
        assert change.status == 403


def test_a_name_in_the_address_is_text(client):
    assert "<x>" not in client.get("formgrader/gradebook/%3Cx%3E").text()


def test_a_deleted_notebook_is_named(client, course, database):
    (submission,) = database.execute("select id from submitted_notebook").fetchone()
    (course / "autograded").rename(course / "away")
    try:
        response = client.get(f"formgrader/submissions/{submission}/")
    finally:
        (course / "away").rename(course / "autograded")
    assert response.status == 404 and "hw1.ipynb is missing" in response.text()
