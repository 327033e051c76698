"""What several tests use. They all test the installed wheel, and not the sources."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import palestra

ROOT = Path(__file__).parents[2]
SETUPS = {
    "musketeers": ("musketeers", 2, {}),
    "bloc": ("bloc", 2, {}),
    "bloc-9x8": ("bloc", 2, {"columns": 9, "rows": 8}),
    "abyss": ("abyss", 2, {}),
    "jamaica": ("cartagena", 3, {"max_turns": 150}),
    "tortuga": ("cartagena", 5, {"mode": "tortuga", "segments": 4, "pirates": 4, "max_turns": 90}),
    "evasion": ("evasion", 2, {}),
}
each_setup = pytest.mark.parametrize("setup", SETUPS)


def deal(setup, seed):
    name, players, options = SETUPS[setup]
    return palestra.Game(name, players, seed, options)


def positions(setup, seed):
    """Yields every position of a random match. Python keeps `random()` the same in each release."""
    game, rng = deal(setup, seed), random.Random(seed)
    yield game.copy()
    while legal := sorted(game.legal()):
        game.play(legal[int(rng.random() * len(legal))])
        yield game.copy()


def run(*command, code=0, **more):
    """Runs a command as a user would who has activated this environment."""
    env = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False, **more)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def play(setup, *more):
    """Plays a match with the command. Returns its record, and the messages that the bots got."""
    name, _, options = SETUPS[setup]
    settings = [f"--set={key}={value}" for key, value in options.items()]
    done = run("palestra", "play", name, *more, *settings, "--move-time=1min", "--json", "--trace")
    sent = [line.split(" <- ", 1)[1] for line in done.stderr.splitlines() if " <- {" in line]
    return json.loads(done.stdout), [json.loads(line) for line in sent]
