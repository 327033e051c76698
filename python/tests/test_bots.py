"""Bots that are written with `serve` play, in the open and in the sandbox."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT, SETUPS, each_setup, play, run

from palestra import GAMES, Game, read_matches

# This bot compares its game with what the referee says, and crashes if they differ.
COMPARER = """
import json, random, sys, time, palestra

def choose(turn, deadline, game):
    print({"this": "is no answer"})
    assert 50 < deadline - time.monotonic() <= 60
    seat, move = turn["seat"], random.choice(turn["legal"])
    assert (game.to_move, game.view(seat), game.legal()) == (seat, turn["state"], turn["legal"])
    print(json.dumps({"what_if": [move], "sample": 3}), file=sys.__stdout__, flush=True)
    answer = json.loads(sys.stdin.buffer.readline())
    game.play(move)
    assert (game.view(seat), game.legal()) == (answer["state"], answer["legal"])
    return move, {"seat": seat}

palestra.serve(choose, sample=3)
"""


def serve(choose, *messages, code):
    program = f"import palestra; palestra.serve(lambda turn, deadline, game: {choose})"
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    return run(sys.executable, "-c", program, input=lines, code=code)


@each_setup
def test_serve_guesses_the_cards_as_what_if_does_and_repeats_itself(setup):
    Path("bot.py").write_text(COMPARER)
    bots = ["python3 bot.py"] * SETUPS[setup][1]
    record, _ = play(setup, *bots, "--seed=1")
    assert record["forfeits"] == [] and len(record["info"]) == len(record["moves"])
    assert play(setup, *bots, "--seed=1")[0]["moves"] == record["moves"]


def test_serve_passes_over_unknown_messages_and_names_a_wrong_answer():
    start = {"type": "start", "game": "bloc", "options": {}, "seed": 1}
    state = Game("bloc").view(0)
    turn = {"type": "turn", "game": "bloc", "seat": 0, "ply": 4, "state": state, "time_ms": 9}
    replies = serve("'a2-a1'", start, {"type": "news"}, turn, code=0).stdout.splitlines()
    assert list(map(json.loads, replies)) == [{"ready": True}, {"ply": 4, "move": "a2-a1"}]
    for wrong in ["None", "['a2-a1', 'a2-a3']"]:
        assert "choose must return a move" in serve(wrong, start, turn, code=1).stderr


def test_serve_passes_on_the_params_of_each_match_and_writes_any_numbers():
    start = {"type": "start", "game": "bloc", "options": {}, "seed": 1}
    state = Game("bloc").view(0)
    turn = {"type": "turn", "game": "bloc", "seat": 0, "ply": 0, "state": state, "time_ms": 9}
    choose = "('a2-a1', [turn['params'], __import__('numpy').float32(0.5), -float('inf')])"
    replies = serve(choose, start | {"params": {"depth": 3}}, turn, start, turn, code=0).stdout
    infos = [json.loads(line)["info"] for line in replies.splitlines()[1::2]]
    assert infos == [[{"depth": 3}, 0.5, "-Infinity"], [{}, 0.5, "-Infinity"]]
    limited = serve("('a2-a1', turn['max_plies'])", start | {"max_plies": 9}, turn, code=0)
    assert json.loads(limited.stdout.splitlines()[1])["info"] == 9
    assert "info of a move holds {1}" in serve("('a2-a1', {1})", start, turn, code=1).stderr


def test_serve_refuses_a_game_that_it_has_no_engine_for():
    done = serve("''", {"type": "start", "game": "nim", "options": {}, "seed": 1}, code=1)
    assert done.stdout == "" and done.stderr.startswith("palestra.serve has no engine for 'nim'")


def test_a_match_of_a_users_own_game_is_logged_and_read():
    run("palestra", "new", "card-game", ".")
    Path("served.py").write_text("import palestra\npalestra.serve(print)")
    for bot in ["python3 bot.py", "python3 served.py"]:
        flags = ["--log=log", "--move-time=1min"]
        run("palestra", "play", "rules:python3 rules.py", bot, "builtin:random", *flags)
    played, refused = read_matches("log")
    assert played["game"] not in GAMES and played["moves"] and not played["forfeits"]
    assert "has no engine" in refused["forfeits"][0]["detail"]


def test_the_alpha_beta_starter_passes_check_and_plays_every_game():
    run("palestra", "new", "alphabeta", ".")
    clock = ["--move-time=200ms", "--margin=1min"]
    assert "0 faults" in run("palestra", "check", "python3 bot.py", *clock).stdout
    file = Path("tournament.toml")
    settings = file.read_text().replace("rounds = 5", "rounds = 1\nmargin = '1min'")
    file.write_text(settings.replace('"1s"', '"50ms"'))
    run("palestra", "run", "tournament.toml", "--out=out")
    matches = list(read_matches("out"))
    assert {match["game"] for match in matches if "mine" in match["bots"]} == set(GAMES)
    assert not any(match["forfeits"] for match in matches)


def test_the_alpha_beta_starter_beats_greedy():
    run("palestra", "new", "alphabeta", ".")
    bots = ["python3 bot.py", "builtin:greedy"]
    flags = ["--elo1=100", "--seed=1", "--move-time=200ms", "--margin=1min"]
    assert "accepted" in run("palestra", "sprt", "bloc", *bots, *flags).stdout


def test_a_sandboxed_bot_imports_the_package_from_the_environment():
    Path("entries/ana").mkdir(parents=True)
    bot = "import numpy, palestra\npalestra.serve(lambda turn, deadline, game: game.legal()[0])"
    Path("entries/ana/bot.py").write_text(bot)
    Path("listed").mkdir()
    Path("listed/bot.py").write_text(bot)
    Path("class.toml").write_text(
        "sandbox = true\nsubmissions = 'entries'\nmove_time = '1min'\n"
        "games = [{ game = 'evasion' }]\n"
        f"bots = [{{ name = 'listed', command = ['{sys.executable}', 'listed/bot.py'] }}]"
    )
    run("palestra", "run", "class.toml", "--out=out")
    matches = list(read_matches("out"))
    assert {name for match in matches for name in match["bots"]} == {"ana", "listed"}
    assert not any(match["forfeits"] for match in matches)


@pytest.mark.parametrize("seed", ["1", "2"])
def test_the_self_play_example_beats_greedy(seed):
    shutil.copy(ROOT / "python/examples/self_play.py", ".")
    run("python3", "self_play.py", "train", seed)
    bots = ["python3 self_play.py", "builtin:greedy"]
    flags = ["--elo1=50", f"--seed={seed}", "--move-time=1min", "--max-forfeits=0"]
    flags += ["--files", "weights.npy"]
    assert "accepted" in run("palestra", "sprt", "musketeers", *bots, *flags).stdout
