"""Plays the legal move at the index that its bot.toml gives."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"move": message["legal"][int(sys.argv[1])]}), flush=True)
