"""Sizes and times, as people give them."""

import re
from datetime import datetime, timedelta

from fluss_scan._errors import InvalidArgumentError

Size = int | str
"""Bytes, or text such as `1GB`. As in Flink, each unit is 1,024 times the one before."""
Duration = float | timedelta
"""A number is in seconds."""

_SIZE = re.compile(r"\s*(\d+\.?\d*)\s*(?:([kmgt])i?)?b?\s*", re.IGNORECASE)


def number(name: str, value: object, otherwise: str = "") -> float:
    if not isinstance(value, int | float) or not 0 <= value < 1e13:
        raise InvalidArgumentError(
            f"{name} must be a finite number that is not negative{otherwise}"
        )
    return value


def size(name: str, value: Size) -> int:
    count: object = value
    if isinstance(value, str) and (parts := _SIZE.fullmatch(value)):
        count = float(parts[1]) * 1024 ** " kmgt".index((parts[2] or " ").lower())
    return int(number(name, count, ', or a size such as "1GB"'))


def seconds(value: Duration) -> float:
    return value.total_seconds() if isinstance(value, timedelta) else value


def duration(name: str, value: Duration | None) -> timedelta | None:
    if value is None:
        return None
    return timedelta(seconds=number(name, seconds(value), ", or a timedelta"))


def epoch_millis(start: datetime | str) -> int | None:
    """`None` stands for now, which only the servers can tell."""
    if isinstance(start, str) and start.strip().lower() == "now":
        return None
    if not isinstance(start, datetime) or start.utcoffset() is None:
        raise InvalidArgumentError(
            'start must be "now", or a datetime with a time zone, such as '
            "datetime.now(UTC) - timedelta(hours=1)"
        )
    return max(0, int(start.timestamp() * 1000))
