"""Plays the second legal move, and crashes when there is only one."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print("choosing among", len(message["legal"]), file=sys.stderr)
        print(json.dumps({"move": message["legal"][1]}), flush=True)
