"""`read_matches` reads what the command reads."""

import json
import os
import random
import warnings
from pathlib import Path

import pytest
from support import ROOT, run

from palestra import GAMES, Game, read_matches

# A game of a user's own can have any name, any moves and any scores.
RECORDS = [
    {"format": 1, "game": "nim", "bots": [name, "b"], "ranks": [1, 2], "scores": [0.5, -1e-30]}
    for name in ["ana", 'é\n"', "🂡\u2028}\x85"]
]
LINES = [json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS]


def read(content):
    """Returns the matches, and whether there was a warning."""
    Path("log").write_bytes(content)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return list(read_matches("log")), bool(caught)


def test_the_stored_logs_of_a_release_replay():
    played = set()
    for log in (ROOT / "tests/fixtures/released/stored").rglob("matches.jsonl"):
        for match in read_matches(log.parent):
            game = Game(match["game"], len(match["bots"]), match["seed"], match["options"])
            for move in match["moves"]:
                game.play(move)
            assert game.scores == match["scores"]
            played.add(game.name)
    assert played == set(GAMES)


def test_encodings_line_endings_and_blank_lines_change_nothing():
    rng = random.Random(1)
    for _ in range(200):
        starts, ends = ["", "\ufeff"], ["\n", "\r\n", " \n\t\r\n\n"]
        text = "".join(rng.choice(starts) + line[:-1] + rng.choice(ends) for line in LINES)
        encoding = rng.choice(["utf-8", "utf-16-le", "utf-16-be"])
        if encoding != "utf-8":
            text = "\ufeff" + text.removeprefix("\ufeff")
        assert read(rng.choice([text, text.rstrip()]).encode(encoding)) == (RECORDS, False)


def test_a_cut_at_any_byte_loses_only_the_unfinished_line():
    log = "".join(LINES).encode()
    for cut in range(1, len(log)):
        is_torn = b"\n" not in log[cut - 1 : cut + 1]
        assert read(log[:cut]) == (RECORDS[: log[: cut + 1].count(b"\n")], is_torn)
        assert read(log[:cut] + bytes(9)) == (RECORDS[: log[:cut].count(b"\n")], True)


def test_damage_is_never_skipped_in_silence():
    rng, refused = random.Random(2), 0
    start, length = (len(line.encode()) for line in LINES[:2])
    for _ in range(1000):
        log = bytearray("".join(LINES).encode())
        log[start + rng.randrange(length)] = rng.randrange(256)
        try:
            assert len(read(log)[0]) == 3
        except ValueError as error:
            assert "log, line 2: " in str(error)
            refused += 1
    assert refused > 500


GOOD = '{"game":"bloc","bots":["a","b"],"ranks":[1,2]}'


@pytest.mark.parametrize("tail", [GOOD[:9], GOOD[:9] + "!", GOOD + "\0", "\0"])
def test_a_torn_line_is_what_the_command_calls_one(tail):
    assert read(f"{GOOD}\n{tail}".encode()) == ([json.loads(GOOD)], True)
    assert "torn" in run("palestra", "ratings", "log").stderr


@pytest.mark.parametrize(
    ("tail", "text"),
    [
        (GOOD[:9] + "\n", "not a match record"),
        (f"{GOOD}\r{GOOD}\r", "not a match record"),
        (GOOD.replace("1", "NaN") + "\n", "no NaN"),
        ("[" * 100_000 + "\n", "not a match record"),
        ("hello", "not a match record"),
        ("[]", "not a JSON object"),
        ("{}", "missing field `game`"),
        ('{"format":2}', "upgrade Palestra"),
        ('{"format":"1"}', "whole number"),
        ('{"format":true}', "whole number"),
        (GOOD.replace('"bloc"', "null"), "`game` must be a name"),
        (GOOD.replace('["a","b"]', '"ab"'), "list of names"),
        (GOOD.replace('"a",', ""), "2 to 64 bots"),
        (GOOD.replace("1,", ""), "one rank for each bot"),
        (GOOD.replace("2", "0"), "not scores"),
    ],
    ids=range(15),
)
def test_damage_is_what_the_command_refuses(tail, text):
    with pytest.raises(ValueError, match=f"line 2: .*{text}"):
        read(f"{GOOD}\n{tail}".encode())
    assert "line 2" in run("palestra", "ratings", "log", code=2).stderr


def test_a_copied_match_counts_once_as_for_the_command():
    unnamed = json.loads(GOOD)
    first, other = unnamed | {"id": "a"}, unnamed | {"id": "a", "ranks": [2, 1]}
    lines = [first, unnamed, other, dict(reversed(first.items())), unnamed]
    log = "".join(json.dumps(line) + "\n" for line in lines)
    assert read(log.encode()) == ([first, unnamed, other, unnamed], False)
    assert "4 matches" in run("palestra", "ratings", "log").stdout


def test_a_match_comes_before_the_rest_of_the_log_is_written():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDWR), "wb", buffering=0) as pipe:
        pipe.write(LINES[0].encode())
        assert next(read_matches("pipe")) == RECORDS[0]
