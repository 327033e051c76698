"""Measures how well the search finds the mistakes that the solver proves in Three Musketeers.

Run it with `palestra` on PATH. Further arguments go to the searching `palestra analyse`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

LEAGUE = """seed = 1
rounds = 10
move_time = "60s"
games = [{ game = "musketeers" }]
bots = [
    { command = "builtin:random" },
    { command = "builtin:greedy" },
    { command = "builtin:mcts --iterations 300" },
]
"""


def mistakes(results: Path, *flags: str) -> set[tuple[str, int]]:
    store = results / "analysis.jsonl"
    store.unlink(missing_ok=True)
    subprocess.run(["palestra", "analyse", results, *flags], check=True, capture_output=True)
    analyses = map(json.loads, store.read_text().splitlines())
    return {(each["key"], mistake["ply"]) for each in analyses for mistake in each["mistakes"]}


with tempfile.TemporaryDirectory() as folder:
    league, out = Path(folder, "league.toml"), Path(folder, "results")
    league.write_text(LEAGUE)
    subprocess.run(["palestra", "run", league, "--out", out], check=True, capture_output=True)
    proved, estimated = mistakes(out), mistakes(out, "--no-solvers", *sys.argv[1:])
    print(f"{len(proved)} proved, {len(estimated)} estimated, {len(proved & estimated)} in both")
