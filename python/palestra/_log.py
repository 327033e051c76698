"""Reads a log of matches, by the same rules as the `palestra` command."""

import codecs
import io
import json
import os
import warnings
from collections.abc import Iterator
from typing import Any, NoReturn

_FORMAT = 1
_MAX_LINE = 64 << 20


def read_matches(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Yields each match of a log or a results folder as a dict, reading one line at a time.

    A last line that was cut short is left out with a warning. Any other damage raises ValueError.
    """
    if os.path.isdir(path):
        path = os.path.join(path, "matches.jsonl")
    with open(path, "rb") as file, _as_text(file) as text:
        for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE + 1), ""), 1):
            place = f"{os.fspath(path)}, line {number}"
            if len(line) > _MAX_LINE:
                raise ValueError(f"{place}: over the limit of 64 MiB")
            # Logs that were joined into one bring their byte-order marks along.
            content = line.removeprefix("\ufeff").strip(" \t\r\n\f")
            if not line.endswith("\n") and _is_torn(content):
                warnings.warn(f"{place}: the last line is torn, and is left out", stacklevel=2)
                # A running league may write the rest of the line at any moment.
                return
            if content:
                yield _parse(content, place)


def _as_text(file: io.BufferedReader) -> io.TextIOWrapper:
    if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return io.TextIOWrapper(file, "utf-16", "replace", newline="\n")
    # A torn line can end inside a character, so wrong bytes are refused later, line by line.
    return io.TextIOWrapper(file, "utf-8", "surrogateescape", newline="\n")


def _is_torn(tail: str) -> bool:
    """A power cut can leave zeros in place of the bytes that never reached the disk."""
    try:
        json.JSONDecoder().raw_decode(tail)
    except (ValueError, RecursionError):
        return tail.startswith("{") or tail.endswith("\0")
    return tail.endswith("\0")


def _parse(line: str, place: str) -> dict[str, Any]:
    try:
        line.encode()
        match = json.loads(line, parse_constant=_refuse_constant)
    except UnicodeEncodeError:
        raise ValueError(f"{place}: not UTF-8 text; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg} (column {error.colno})"
        raise ValueError(f"{place}: not a match record: {cause}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{place}: not a match record: {error}") from None
    if not isinstance(match, dict):
        raise ValueError(f"{place}: not a JSON object; a log has one on each line")  # noqa: TRY004
    version = match.get("format")
    if version is not None and not isinstance(version, int):
        raise ValueError(f"{place}: not a match record: `format` must be a whole number")
    if version is not None and version > _FORMAT:
        raise ValueError(
            f"{place}: format {version} is newer than this Palestra reads ({_FORMAT}); "
            "upgrade Palestra"
        )
    for field in ("game", "bots", "ranks"):
        if field not in match:
            raise ValueError(f"{place}: not a match record: missing field `{field}`")
    return match


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")
