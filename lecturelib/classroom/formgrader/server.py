"""Serve formgrader's marking screens from a Jupyter server that offers nothing else."""

import logging
import signal
from pathlib import Path
from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from sqlalchemy.exc import DatabaseError

from ..._progress import say
from ...course.errors import BookError
from .course import Course
from .handlers import ROUTES, settings

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class MarkingServer(ServerApp):
    default_services = ("auth",)  # type: ignore[assignment]  # no kernels, files or contents

    def init_server_extensions(self) -> None:
        self.jpserver_extensions = {}  # whatever the user's Jupyter settings enable
        super().init_server_extensions()

    def init_signal(self) -> None:
        """Stop at once, without Jupyter's question: there is no kernel to lose."""
        for number in STOP_SIGNALS:
            signal.signal(number, self._on_signal)

    def _on_signal(self, *_: Any) -> None:
        self.io_loop.asyncio_loop.call_soon_threadsafe(self.stop)  # type: ignore[attr-defined]


def serve(course: Path, arguments: list[str]) -> None:
    """Serve until Ctrl-C or SIGTERM. `arguments` are the Jupyter server's."""
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    try:
        marked = Course(course.resolve())
    except DatabaseError as error:
        raise BookError(f"cannot use {course / 'gradebook.db'}: {error.orig}.") from error
    try:
        _run(marked, arguments)
    except SystemExit as stop:
        if stop.code:
            raise BookError("formgrader stopped with an error; the cause is above.") from stop
    finally:
        marked.close()
        MarkingServer.clear_instance()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _run(course: Course, arguments: list[str]) -> None:
    server = MarkingServer.instance(log_level=logging.WARNING, open_browser=True)
    home = "--ServerApp.default_url=/formgrader/gradebook"
    server.initialize([home, *arguments], find_extensions=False)
    # nbgrader's handlers strip the base URL to nothing, which would sign in one folder alone.
    server.identity_provider.cookie_options.setdefault("path", server.base_url)
    server.web_app.settings.update(settings(course))
    routes = [(url_path_join(server.base_url, path), *rest) for path, *rest in ROUTES]
    server.web_app.add_handlers(".*", routes)
    say(f"Mark at {server.display_url.split()[0]}\nWhen you have finished, press Ctrl-C.")
    server.start()
