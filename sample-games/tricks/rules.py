"""The rules of a small card game, for Palestra. Change them to make your own game.

Each seat plays one card to a trick, and must follow the first card's suit if it can. The highest
card of that suit wins the trick and a point, and its seat leads next. Some cards are not dealt.

Each answer must follow from its request alone, so keep all that matters in the state.
"""

import json
import random
import sys
from typing import Any

Json = dict[str, Any]

DECK = [suit + rank for suit in "CDHS" for rank in "1234567"]
SUITS = {"C": ("♣", "black"), "D": ("♦", "red"), "H": ("♥", "red"), "S": ("♠", "black")}


def describe(request: Json) -> Json:
    return {
        "name": "tricks",
        "min_players": 2,
        "max_players": 4,
        "options": {"cards": 7},
        "hidden": True,
        "can": ["guess", "estimate", "draw"],
    }


def new(request: Json) -> Json:
    players, cards = request["players"], request["options"]["cards"]
    if type(cards) is not int or not 1 <= cards <= 7:
        return {"error": "cards must be a whole number from 1 to 7"}
    public = {"seat": 0, "trick": [], "played": [], "won": [0] * players}
    return position(deal(DECK, [cards] * players, request["seed"]), public)


def deal(cards: list[str], sizes: list[int], seed: int) -> list[list[str]]:
    """All chance must come from the request's seed, or a match could not be replayed."""
    stock = random.Random(seed).sample(cards, len(cards))
    return [sorted(stock.pop() for _ in range(size)) for size in sizes]


def play(request: Json) -> Json:
    hands, public = request["state"]["hands"], request["state"]["public"]
    seat, trick = public["seat"], [*public["trick"], request["move"]]
    hands[seat].remove(request["move"])
    seat = (seat + 1) % len(hands)
    if len(trick) == len(hands):
        best = max(card for card in trick if card[0] == trick[0][0])
        seat = (seat + trick.index(best)) % len(hands)
        public["won"][seat] += 1
        public["played"] += trick
        trick = []
    return position(hands, {**public, "seat": seat, "trick": trick})


def position(hands: list[list[str]], public: Json) -> Json:
    """A bot gets only its seat's view, and never the state."""
    sizes = [len(hand) for hand in hands]
    views = [{"hand": hand, "hand_sizes": sizes, **public} for hand in hands]
    answer = {"state": {"hands": hands, "public": public}, "views": views}
    hand, trick = hands[public["seat"]], public["trick"]
    if not hand:
        return {**answer, "scores": public["won"]}
    following = [card for card in hand if trick and card[0] == trick[0][0]]
    return {**answer, "to_move": public["seat"], "legal": following or hand}


def guess(request: Json) -> Json:
    """Deals the cards that a seat has not seen to the others, so that its bot can look ahead."""
    public = request["view"]
    hand, sizes = public.pop("hand"), public.pop("hand_sizes")
    unseen = [card for card in DECK if card not in hand + public["trick"] + public["played"]]
    sizes[request["seat"]] = 0
    hands = deal(unseen, sizes, request["seed"])
    hands[request["seat"]] = hand
    return position(hands, public)


def estimate(request: Json) -> Json:
    """Says how well each seat stands, from 0 to 1, for `builtin:greedy`."""
    won = request["state"]["public"]["won"]
    return {"values": [(tricks + 1) / (sum(won) + len(won)) for tricks in won]}


def draw(request: Json) -> Json:
    """Draws a view for the browser. Without this, its fields are listed."""
    view, parts = request["view"], []
    for y, key in ((10, "trick"), (80, "hand")):
        parts.append(f'<text x="10" y="{y + 36}">{key}</text>')
        for index, (suit, rank) in enumerate(view[key]):
            x, (symbol, color) = 60 + 46 * index, SUITS[suit]
            parts.append(f'<path d="M{x} {y}h40v60h-40z" fill="white" stroke="gray"/>')
            parts.append(f'<text x="{x + 7}" y="{y + 36}" fill="{color}">{rank}{symbol}</text>')
    parts.append(f'<text x="10" y="168">tricks won, by seat: {view["won"]}</text>')
    start = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 386 180" font-family="sans-serif">'
    )
    return {"svg": start + "".join(parts) + "</svg>"}


if __name__ == "__main__":
    answers = {answer.__name__: answer for answer in (describe, new, play, guess, estimate, draw)}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        # Without the flush, the line would wait in a buffer until time runs out.
        print(json.dumps(answers[request["type"]](request)), flush=True)
