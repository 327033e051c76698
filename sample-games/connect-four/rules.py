"""The rules of Connect Four, for Palestra. Change them to make your own game.

Each answer must follow from its request alone, so keep all that matters in the state.
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def describe(request: Json) -> Json:
    options = {"columns": 7, "rows": 6}
    return {"name": "connect-four", "min_players": 2, "max_players": 2, "options": options}


def new(request: Json) -> Json:
    columns, rows = request["options"]["columns"], request["options"]["rows"]
    if not all(type(size) is int and 4 <= size <= 20 for size in (columns, rows)):
        return {"error": "columns and rows must be whole numbers from 4 to 20"}
    return position(["." * columns] * rows, 0)


def play(request: Json) -> Json:
    """Drops a piece into a column. The referee sends only legal moves."""
    board, seat = request["state"]["board"], request["state"]["seat"]
    x = int(request["move"]) - 1
    y = max(y for y, row in enumerate(board) if row[x] == ".")
    board[y] = board[y][:x] + "XO"[seat] + board[y][x + 1 :]
    return position(board, 1 - seat)


def position(board: list[str], seat: int) -> Json:
    """Gives the state, with the scores if the game is over, or else with the legal moves."""
    state = {"board": board, "seat": seat}
    if has_four(board, "XO"[1 - seat]):
        return {"state": state, "scores": [0, 1] if seat == 0 else [1, 0]}
    legal = [str(x + 1) for x, cell in enumerate(board[0]) if cell == "."]
    if not legal:
        return {"state": state, "scores": [0.5, 0.5]}
    return {"state": state, "to_move": seat, "legal": legal}


def has_four(board: list[str], piece: str) -> bool:
    # In this text, the cells of a row, a column or a diagonal are a fixed step apart.
    text, down = " ".join(board), len(board[0]) + 1
    steps = (1, down, down - 1, down + 1)
    return any(piece * 4 in text[start::step] for step in steps for start in range(step))


if __name__ == "__main__":
    answers = {"describe": describe, "new": new, "play": play}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        # Without the flush, the line would wait in a buffer until time runs out.
        print(json.dumps(answers[request["type"]](request)), flush=True)
