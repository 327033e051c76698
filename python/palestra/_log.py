"""Reads a log of matches, by the same rules as the `palestra` command."""

import codecs
import hashlib
import io
import json
import os
import warnings
from collections.abc import Iterator
from typing import Any, NoReturn

_FORMAT = 1
_MAX_LINE = 64 << 20
_MAX_SEATS = 64


def read_matches(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Yields each match of a log or a results folder as a dict, reading one line at a time.

    A match that has an `id` comes once, even if its line was copied. A last line that was cut short
    is left out with a warning. A line that is not a match record raises ValueError.
    """
    if os.path.isdir(path):
        path = os.path.join(path, "matches.jsonl")
    known: set[bytes] = set()
    for match in _read_lines(path):
        if match.get("id") is not None:
            digest = hashlib.sha256(json.dumps(match, sort_keys=True).encode()).digest()[:16]
            if digest in known:
                continue
            known.add(digest)
        yield match


def _read_lines(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    with open(path, "rb") as file, _as_text(file) as text:
        for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE + 1), ""), 1):
            place = f"{os.fspath(path)}, line {number}"
            if len(line) > _MAX_LINE:
                raise ValueError(f"{place}: over the limit of 64 MiB")
            # Logs that were joined into one bring their byte-order marks along.
            content = line.removeprefix("\ufeff").strip(" \t\r\n\f")
            if not line.endswith("\n") and _is_torn(content):
                warnings.warn(f"{place}: the last line is torn, and is left out", stacklevel=3)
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
    if version is not None and type(version) is not int:
        raise ValueError(f"{place}: not a match record: `format` must be a whole number")
    if version is not None and version > _FORMAT:
        raise ValueError(
            f"{place}: format {version} is newer than this Palestra reads ({_FORMAT}); "
            "upgrade Palestra"
        )
    if fault := _fault_in_result(match):
        raise ValueError(f"{place}: not a match record: {fault}")
    return match


def _fault_in_result(match: dict[str, Any]) -> str | None:
    """Checks the three fields that every log has, whichever program wrote it."""
    for field in ("game", "bots", "ranks"):
        if field not in match:
            return f"missing field `{field}`"
    game, bots, ranks = match["game"], match["bots"], match["ranks"]
    if not isinstance(game, str) or not game.strip():
        return "`game` must be a name"
    if not isinstance(bots, list) or not all(isinstance(bot, str) and bot for bot in bots):
        return "`bots` must be a list of names"
    if not 2 <= len(bots) <= _MAX_SEATS:
        return f"a match has 2 to {_MAX_SEATS} bots, not {len(bots)}"
    if not isinstance(ranks, list) or len(ranks) != len(bots):
        return "`ranks` must have one rank for each bot"
    if not all(type(rank) in (int, float) and 1 <= rank <= len(bots) for rank in ranks):
        return f"`ranks` run from 1 for the winner to {len(bots)}, and are not scores"
    return None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")
