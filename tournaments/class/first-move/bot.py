"""Plays the first legal move. A file named bot.py needs no bot.toml."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"move": message["legal"][0]}), flush=True)
