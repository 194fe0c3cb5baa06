"""What the grader tells the worker and the judge, and what they tell it."""

from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from ..status import Note

MAX_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Settings:
    """The first message to a new process."""

    folders: list[str]  # where it may write; it starts in the first
    memory_mb: int
    is_confined: bool
    type: Literal["settings"] = "settings"


@dataclass(frozen=True)
class RunCell:
    source: str
    # The statement that brought the last worker down. Past it, only definitions are run.
    fatal: int | None = None
    type: Literal["cell"] = "cell"


@dataclass(frozen=True)
class Serve:
    """The judge is about to talk to the worker."""

    type: Literal["serve"] = "serve"


@dataclass(frozen=True)
class Prepare:
    """What the judge needs to know of a problem."""

    setup: list[str]
    solution: str
    checks: list[str]
    # Every cell that the student was given so far, for its imports.
    given: list[str]
    type: Literal["prepare"] = "prepare"


@dataclass(frozen=True)
class RunTest:
    source: str
    type: Literal["test"] = "test"


@dataclass(frozen=True)
class Reached:
    """The worker is starting this statement of its cell."""

    statement: int
    type: Literal["reached"] = "reached"


@dataclass(frozen=True)
class Output:
    text: str
    png: str = ""  # in base 64


@dataclass(frozen=True)
class Result:
    failure: Note | None = None
    trace: str = ""
    outputs: list[Output] = field(default_factory=list)
    is_cut_short: bool = False
    has_skipped_install: bool = False
    type: Literal["result"] = "result"


Message = Settings | RunCell | Serve | Prepare | RunTest | Reached | Result
_ADAPTER: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def send(connection: Connection, message: Message) -> None:
    connection.send_bytes(_ADAPTER.dump_json(message))


def receive(connection: Connection) -> Message:
    return _ADAPTER.validate_json(connection.recv_bytes(MAX_BYTES))
