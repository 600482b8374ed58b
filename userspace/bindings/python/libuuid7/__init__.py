# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""UUIDv7, ULID and Snowflake IDs in one order across the host.

Any thread or forked child may make any call. A bad argument raises ValueError
and anything else OSError. Timeouts are in seconds, and None means no limit.
libuuid7.aio has the calls that wait, for asyncio.
"""

import logging
import os
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple, NoReturn, Self
from uuid import UUID

from . import _deadline, _native
from ._native import require_device, ulid, uuid7, uuid7_str

__all__ = [
    "Backend",
    "Key",
    "LogFilter",
    "SnowflakeFields",
    "backend",
    "bounds",
    "decode_snowflake",
    "parse",
    "require_device",
    "snowflake",
    "snowflake_bounds",
    "snowflakes",
    "time_of",
    "to_ulid",
    "ulid",
    "uuid7",
    "uuid7_after",
    "uuid7_at",
    "uuid7_batch",
    "uuid7_str",
]

_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)
_KEY_FILE_LIMIT = 4096
_BACKENDS: dict[int, Literal["device", "process"]] = {1: "device", 2: "process"}
_ORDERS: dict[int, Literal["host", "clock", "process"]] = {
    1: "host",
    2: "clock",
    3: "process",
}


def uuid7_batch(count: int) -> list[UUID]:
    """Return rising UUIDs, in host order."""
    _deadline.check_count(count)
    # Each call makes only a few hundred, so signals and other threads get a turn.
    ids = _native.fill(count)
    while len(ids) < count:
        ids += _native.fill(count - len(ids))
    return ids


def uuid7_at(when: datetime) -> UUID:
    """Return a UUID for a given time, as for a backfill.

    Such IDs sort as their times do, and a thread's consecutive calls for one
    time rise.
    """
    return _native.at(_since_1970(when))


def uuid7_after(seen: UUID | str, timeout: float | None) -> UUID:
    """Return a UUID that also sorts after a version 7 UUID from any host.

    If that is ahead, wait for this host's clock to pass it. Raise TimeoutError,
    at once, if the wait would be too long.
    """
    deadline = _deadline.Deadline(timeout)
    while isinstance(found := _native.try_after(seen), float):
        _deadline.sleep(deadline.pause_for(found))
    return found


def snowflake(timeout: float | None = None) -> int:
    """Return a Snowflake, which needs the kernel module and a grant."""
    return snowflakes(1, timeout)[0]


def snowflakes(count: int, timeout: float | None = None) -> list[int]:
    """Return rising Snowflakes, or raise TimeoutError if not all come in time."""
    _deadline.check_count(count)
    deadline = _deadline.Deadline(timeout)
    ids = _native.snowflakes(count, 0)
    while left := count - len(ids):
        # Take what is ready first, so that a timeout of 0 can still succeed.
        ids += _native.snowflakes(left, 0) or _native.snowflakes(
            left, deadline.next_step_ms()
        )
    return ids


def parse(text: str) -> UUID:
    """Read a UUID of any version, or a ULID."""
    return _native.parse(text)


def to_ulid(id: UUID | str) -> str:
    """Write the same 128 bits as a ULID."""
    return _native.to_ulid(id)


def time_of(id: UUID | str, *, any_ulid: bool = False) -> datetime:
    """Return an ID's time, in UTC. Other generators' ULIDs need any_ulid."""
    return _native.ulid_time(id) if any_ulid else _native.time(id)


def bounds(
    since: datetime, until: datetime, *, any_ulid: bool = False
) -> tuple[UUID, UUID]:
    """Return the lowest and highest ID whose time t has since <= t < until.

    Both IDs belong to the range. With any_ulid, they also enclose other
    generators' ULIDs.
    """
    lowest, highest = _native.bounds(_round_up(since), _round_up(until), any_ulid)
    return lowest, highest


class SnowflakeFields(NamedTuple):
    """What a Snowflake holds. The time is the start of its time unit, in UTC."""

    time: datetime
    node: int
    sequence: int


def decode_snowflake(id: int | str, layout: str) -> SnowflakeFields:
    """Read a Snowflake under a layout, such as "twitter"."""
    number = int(id) if isinstance(id, str) else id
    return SnowflakeFields(*_native.decode_snowflake(number, layout))


def snowflake_bounds(since: datetime, until: datetime, layout: str) -> tuple[int, int]:
    """Return the lowest and highest Snowflake whose time t has since <= t < until."""
    return _native.snowflake_bounds(_round_up(since), _round_up(until), layout)


def _since_1970(moment: datetime) -> timedelta:
    try:
        return moment - _EPOCH
    except TypeError:
        if not hasattr(moment, "utcoffset"):
            raise TypeError(f"{moment!r} is not a datetime") from None
        if moment.utcoffset() is not None:
            raise
    raise ValueError(f"{moment} has no time zone: give it one, such as UTC")


def _round_up(moment: datetime) -> int:
    """Return the first whole unix millisecond that is not before a time."""
    return -(-_since_1970(moment) // _MILLISECOND)


class Key(_native.Key):
    """A secret that turns version 7 UUIDs into public IDs, and back.

    Key(secret) takes 32 hex digits, as `uuid7 keygen` writes them, or 16 bytes.
    The object never shows the secret, and cannot be pickled.
    """

    __slots__ = ()

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        """Read a key from a file that holds its 32 hex digits."""
        if not os.path.exists(path) and _is_key(path):
            # The error from open() would show the key as a file's name.
            del path
            raise ValueError("from_file() takes a path: for a key, call Key()")
        with open(path, encoding="utf-8", errors="replace") as file:
            # No variable holds the text, since error reports often list those.
            # The limit keeps a device such as /dev/urandom from filling memory.
            return cls(file.read(_KEY_FILE_LIMIT))

    def __repr__(self) -> str:
        return "<libuuid7.Key>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Key cannot be pickled: read it in each process")

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _is_key(path: str | os.PathLike[str]) -> bool:
    try:
        Key(os.fsdecode(path))
    except ValueError:
        return False
    return True


class _Backend(NamedTuple):
    name: Literal["device", "process"]
    order: Literal["host", "clock", "process"]
    reason: OSError | None


class Backend(_Backend):
    """Where IDs come from, how far their order reaches, and why not the device.

    It is a tuple of name, order and reason. It also has the attribute lead,
    which tells by how many seconds the time in new IDs is ahead of the clock.
    """

    lead: float = 0.0

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, lead={self.lead})"


def backend() -> Backend:
    """Tell whether the kernel module is in use, and whether IDs lead the clock."""
    name, order, reason, lead = _native.backend()
    found = Backend(
        _BACKENDS[name], _ORDERS[order], _deadline.error(reason) if reason else None
    )
    found.lead = lead
    return found


class LogFilter(logging.Filter):
    """Gives each record an ID, which a format shows as %(uuid7)s.

    Add it to every handler that shows the ID. A record keeps the first ID that
    it gets, so they all show the same one.
    """

    def filter(self, record: logging.LogRecord) -> bool:
        if "uuid7" not in record.__dict__:
            record.uuid7 = uuid7_str()
        return True


def _bypass_constructor_if_safe() -> None:
    """Let _native build UUIDs itself, if they equal the constructor's in every way."""
    text = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
    model = UUID(text)
    try:
        _native.configure(UUID, model.is_safe)
        made = _native.parse(text)
        # This gives every attribute, whether it is in a slot or a dictionary.
        if object.__getstate__(made) == object.__getstate__(model):  # type: ignore
            return
    except (AttributeError, TypeError):
        pass
    _native.configure(UUID, None)


_bypass_constructor_if_safe()

# Pickles and Django's migrations store a function's module, so name the public one.
uuid7.__module__ = uuid7_str.__module__ = ulid.__module__ = __name__
