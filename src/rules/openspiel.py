"""A rules program for the games of OpenSpiel. Palestra runs it as `python3 -c SOURCE SPEC`.

Stored matches are replayed through this file, so the names of moves and the way that chance
follows from a seed must never change.
"""

import sys

# With -c, Python looks for modules in the working folder, where a bot may be called random.py.
if "" in sys.path:
    sys.path.remove("")

import contextlib
import difflib
import functools
import hashlib
import importlib
import itertools
import json
import os
import re
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]
Outcomes = list[tuple[int, float]]

MAX_SEATS = 16
MAX_MOVE_BYTES = 255
SEAT_PARAMETERS = ("players", "num_players")
# OpenSpiel works these out from `board_size`, so their defaults are null, which leaves them open.
SIZE_PARAMETERS = ("max_game_length", "num_cols", "num_rows", "wall_count")
CACHED_POSITIONS = 512
GUESS_ATTEMPTS = 100_000

# OpenSpiel does not say which moves of a hidden game the other seats see. A move is secret unless
# these tables make it public. A test must depend only on the phase of the game, which all seats
# know, or else the secrecy itself would tell something.
ALL_MOVES_PUBLIC = """
    bargaining bridge coin_game crazy_eights dou_dizhu gin_rummy go_fish hanabi kuhn_poker
    leduc_poker lewis_signaling liars_dice liars_dice_ir oh_hell repeated_leduc_poker repeated_poker
    spades tiny_bridge_2p tiny_bridge_4p tiny_hanabi universal_poker
"""
SOME_MOVES_PUBLIC: dict[str, Callable[[Any, str], bool]] = {
    "battleship": lambda _, move: "shoot" in move,
    "cribbage": lambda state, _: "Phase: Play" in state.observation_string(0),
    "euchre": lambda state, _: state.current_phase().name != "DISCARD",
    # The first action says where the cards are passed, or 0 for nowhere. Then 52 cards are dealt
    # and 12 are passed.
    "hearts": lambda state, _: state.history()[0] == 0 or state.move_number() >= 1 + 52 + 12,
    "sheriff": lambda _, move: not move.startswith("PlaceIllegalItems"),
    "skat": lambda state, _: "Phase:discarding" not in state.observation_string(0),
    "trade_comm": lambda _, move: move.startswith("Utter"),
}
# These games hide so little that `guess` can deal again and again until the view fits.
FEW_SECRETS = """
    coordinated_mp first_sealed_auction kuhn_poker leduc_poker lewis_signaling liars_dice
    liars_dice_ir sheriff tiny_bridge_2p tiny_bridge_4p tiny_hanabi trade_comm
"""
# These games begin by giving each seat in turn one card, or its `numdice` dice. If `guess` had to
# hit a seat's own hand by luck, it could run out of attempts.
DEALT_IN_SEAT_ORDER = ("kuhn_poker", "leduc_poker", "liars_dice", "liars_dice_ir")


@functools.cache
def pyspiel() -> Any:
    try:
        return importlib.import_module("pyspiel")
    except ImportError as error:
        advice = "run `pip install open_spiel`, or activate the virtual environment that has it"
        raise ValueError(f"{sys.executable} cannot load OpenSpiel ({error}): {advice}") from error


def random_numbers(seed: int) -> Iterator[float]:
    """Yields numbers from 0 to below 1, which are the same in every version of Python."""
    for count in itertools.count():
        digest = hashlib.sha256(f"{seed}:{count}".encode()).digest()
        yield (int.from_bytes(digest[:8], "big") >> 11) / 2**53


def pick(outcomes: Outcomes, number: float) -> int:
    possible = sorted(outcome for outcome in outcomes if outcome[1] > 0)
    for action, probability in possible:
        number -= probability
        if number < 0:
            return action
    return possible[-1][0]


class Game:
    """One of OpenSpiel's games with its parameters, if Palestra can play it."""

    def __init__(self, name: str, parameters: Json) -> None:
        self.name, self.parameters = name, parameters
        self.spiel = pyspiel().load_game(name, parameters)
        self.type = self.spiel.get_type()
        self.seats: int = self.spiel.num_players()
        self.simultaneous: bool = self.type.dynamics.name == "SIMULTANEOUS"
        self.perfect: bool = self.type.information.name != "IMPERFECT_INFORMATION"
        self.hidden = self.simultaneous or not self.perfect
        self.can_guess = self.simultaneous if self.perfect else name in FEW_SECRETS.split()
        if reason := self.obstacle():
            raise ValueError(f"Palestra cannot play {name}: {reason}")

    def obstacle(self) -> str:
        if self.type.dynamics.name == "MEAN_FIELD":
            return "it is a mean field game, which has a crowd in place of seats"
        if self.type.max_num_players < 2:
            return "it has only one player"
        own_chance = self.type.chance_mode.name == "SAMPLED_STOCHASTIC"
        if own_chance or self.parameters.get("random_start_player"):
            return "OpenSpiel samples its chance by itself, so a match could not be replayed"
        shown = self.type.provides_observation_string or self.type.provides_information_state_string
        return "" if self.perfect or shown else "it does not say what a player may see"

    def is_public(self, state: Any, seat: int, action: int) -> bool:
        """Tells whether every seat sees an action. The seat of chance is negative."""
        if state.is_simultaneous_node():
            return False
        if self.perfect or seat < 0:
            return self.perfect
        if test := SOME_MOVES_PUBLIC.get(self.name):
            return test(state, self.move_name(state, seat, action))
        return self.name in ALL_MOVES_PUBLIC.split()

    def receiver(self, index: int) -> int:
        """Returns the seat that chance deals to at this index of the history, or -1 if unknown."""
        if self.name not in DEALT_IN_SEAT_ORDER:
            return -1
        seat: int = index // self.parameters.get("numdice", 1)
        return seat if seat < self.seats else -1

    def move_name(self, state: Any, seat: int, action: int) -> str:
        name = " ".join(state.action_to_string(seat, action).split())
        # The mark of a check would tell the mover where the unseen king stands.
        return name.rstrip("+#") if self.name == "dark_chess" else name


@functools.lru_cache(maxsize=64)
def load_game(name: str, parameters: str) -> Game:
    return Game(name, json.loads(parameters))


class Position:
    """A state of OpenSpiel in which the seats of a simultaneous turn choose one after another."""

    def __init__(self, game: Game, state: Any) -> None:
        self.game, self.state = game, state
        self.history: list[int] = []
        # These are the choices so far in a simultaneous turn. They also end the history.
        self.pending: list[int] = []
        self.last_moves: list[str | None] = []
        # This maps the index of a hidden action to the one seat that knows it, or to chance.
        self.known_only_to: dict[int, int] = {}

    def copy(self) -> "Position":
        copy = Position(self.game, self.state.clone())
        copy.history, copy.pending = self.history.copy(), self.pending.copy()
        copy.last_moves, copy.known_only_to = self.last_moves, self.known_only_to.copy()
        return copy

    def seat(self) -> int:
        """Returns the seat to move, which is negative for chance and after the end."""
        simultaneous = self.state.is_simultaneous_node()
        return len(self.pending) if simultaneous else int(self.state.current_player())

    def actions(self) -> list[int]:
        return list(self.state.legal_actions(self.seat())) if self.seat() >= 0 else []

    def outcomes(self) -> Outcomes:
        """Returns what can happen next. A seat that has no choice takes OpenSpiel's action 0."""
        if self.state.is_chance_node():
            return list(self.state.chance_outcomes())
        actions = self.actions() or [0]
        return [(action, 1 / len(actions)) for action in actions]

    def moves(self) -> dict[str, int]:
        """Names the legal actions. A name that is empty, long or shared gets the action's id."""
        seat = self.seat()
        names = {action: self.game.move_name(self.state, seat, action) for action in self.actions()}
        uses = Counter(names.values())
        moves = {}
        for action, name in names.items():
            if uses[name] > 1 or not 0 < len(name.encode()) <= MAX_MOVE_BYTES:
                name = f"{name.encode()[:200].decode(errors='ignore')} #{action}".lstrip()
            moves[name] = action
        return moves

    def apply(self, action: int) -> None:
        game, state, seat = self.game, self.state, self.seat()
        if game.can_guess and not game.is_public(state, seat, action):
            index = len(self.history)
            self.known_only_to[index] = seat if seat >= 0 else game.receiver(index)
        self.history.append(action)
        if not state.is_simultaneous_node():
            state.apply_action(action)
            return
        self.pending.append(action)
        if len(self.pending) == game.seats:
            if game.perfect:
                self.known_only_to = {}
                self.last_moves = [
                    game.move_name(state, mover, choice) if state.legal_actions(mover) else None
                    for mover, choice in enumerate(self.pending)
                ]
            state.apply_actions(self.pending)
            self.pending = []

    def play_chance(self, numbers: Iterator[float]) -> None:
        """Goes on until a seat has a move to make, or the game is over."""
        while not self.state.is_terminal() and not self.actions():
            self.apply(pick(self.outcomes(), next(numbers)))

    def view(self, seat: int) -> Json:
        game, view = self.game, dict[str, Any]()
        if game.perfect:
            view["observation"] = str(self.state)
        elif game.type.provides_observation_string:
            view["observation"] = self.state.observation_string(seat)
        if not game.perfect and game.type.provides_information_state_string:
            view["information_state"] = self.state.information_state_string(seat)
        if game.perfect and game.simultaneous:
            view["last_moves"] = self.last_moves
        if game.can_guess:
            view["history"] = history = list[Any](self.history)
            for index, knower in self.known_only_to.items():
                if knower != seat:
                    history[index] = None
        view["legal_actions"] = self.actions() if seat == self.seat() else []
        return view

    def answer(self) -> Json:
        game = self.game
        remember(self)
        state = {"game": game.name, "parameters": game.parameters, "history": self.history}
        answer: Json = {"state": state}
        if game.hidden:
            answer["views"] = [self.view(seat) for seat in range(game.seats)]
        else:
            state.update(self.view(self.seat()))
        if self.state.is_terminal():
            return answer | {"scores": self.state.returns()}
        return answer | {"to_move": self.seat(), "legal": list(self.moves())}


recent_positions: OrderedDict[tuple[Game, tuple[int, ...]], Position] = OrderedDict()


def remember(position: Position) -> None:
    key = position.game, tuple(position.history)
    recent_positions[key] = position
    recent_positions.move_to_end(key)
    if len(recent_positions) > CACHED_POSITIONS:
        recent_positions.popitem(last=False)


def position_after(game: Game, history: list[int]) -> Position:
    """Returns a position that the caller may change."""
    position = recent_positions.get((game, tuple(history)))
    if position is None:
        position = Position(game, game.spiel.new_initial_state())
        for index, action in enumerate(history):
            # A request for an earlier position of the same match often follows.
            if len(history) - index < CACHED_POSITIONS // 2:
                remember(position.copy())
            position.apply(action)
    remember(position)
    return position.copy()


def default_parameters(name: str) -> Json:
    kind = next(kind for kind in pyspiel().registered_games() if kind.short_name == name)
    return dict(kind.parameter_specification)


def with_types(name: str, parameters: Json) -> Json:
    """Converts a value such as 7 for a parameter that needs 7.0 or "7", and leaves out nulls."""
    typed = {key: value for key, value in parameters.items() if value is not None}
    for key, default in default_parameters(name).items():
        if type(typed.get(key)) is int and type(default) in (float, str):
            typed[key] = type(default)(typed[key])
    return typed


class Rules:
    """The answers to the referee's requests, for a text such as `go(board_size=9)`."""

    def __init__(self, spec: str) -> None:
        if not re.fullmatch(r"[\w.-]+(\(.*\))?", spec, re.DOTALL):
            raise ValueError(f"`{spec}` is not a game: write it like `go` or `go(board_size=9)`")
        given = pyspiel().game_parameters_from_string(spec)
        self.name = name = given.pop("name")
        if name.startswith("python_"):
            importlib.import_module("open_spiel.python.games")
        names = pyspiel().registered_names()
        if name not in names:
            near = [known for known in names if name.lower() in known]
            near = sorted({*near, *difflib.get_close_matches(name.lower(), names)})
            hint = f"Did you mean {' or '.join(near)}?" if near else f"It has {', '.join(names)}."
            raise ValueError(f"OpenSpiel has no game `{name}`. {hint}")
        try:
            self.game = game = Game(name, with_types(name, given))
        except RuntimeError as error:
            defaults = ", ".join(
                f"{key}={value}" for key, value in default_parameters(name).items()
            )
            cause = str(error).strip()
            raise ValueError(
                f"OpenSpiel refuses `{spec}`: {cause}\nDefaults: {defaults}"
            ) from error
        # Some games look up their parameters only when they make a state.
        game.spiel.new_initial_state()
        keys = default_parameters(name)
        open_values = dict.fromkeys(SIZE_PARAMETERS if "board_size" in keys else ())
        values = game.spiel.get_parameters() | open_values | game.parameters
        self.seat_key = next((key for key in SEAT_PARAMETERS if key in keys), None)
        self.options = {key: values.get(key) for key in sorted(keys) if key != self.seat_key}
        fixed = self.seat_key is None or self.seat_key in given
        self.seat_counts = [game.seats] if fixed else self.working_seat_counts()
        if not self.seat_counts or not 2 <= self.seat_counts[0] <= MAX_SEATS:
            have = "only one player" if game.seats == 1 else f"{game.seats} players"
            raise ValueError(f"Palestra needs 2 to {MAX_SEATS} players, and `{spec}` has {have}")

    def working_seat_counts(self) -> list[int]:
        """Returns the first run of counts that work, since some that OpenSpiel lists do not."""
        kind, counts = self.game.type, []
        for seats in range(max(kind.min_num_players, 2), min(kind.max_num_players, MAX_SEATS) + 1):
            if self.works_with(seats):
                counts.append(seats)
            elif counts:
                break
        return counts

    def works_with(self, seats: int) -> bool:
        with contextlib.suppress(RuntimeError, ValueError, IndexError):
            position = position_after(self.game_for(self.options, seats), [])
            for number in itertools.islice(random_numbers(0), 200):
                if not position.state.is_terminal():
                    position.apply(pick(position.outcomes(), number))
            position.state.returns()
            return True
        return False

    def game_for(self, options: Json, seats: int) -> Game:
        return self.cached_game(json.dumps(options, sort_keys=True), seats)

    @functools.lru_cache(maxsize=64)  # noqa: B019 (There is one Rules for the whole process.)
    def cached_game(self, options: str, seats: int) -> Game:
        parameters = json.loads(options) | ({self.seat_key: seats} if self.seat_key else {})
        game = load_game(self.name, json.dumps(with_types(self.name, parameters), sort_keys=True))
        if game.seats != seats:
            raise ValueError(f"with these options, {self.name} has {game.seats} players")
        if (game.hidden, game.can_guess) != (self.game.hidden, self.game.can_guess):
            example = f"openspiel:{self.name}(KEY=VALUE)"
            raise ValueError(f"these options change what a seat sees, so write them as `{example}`")
        return game

    def describe(self, _: Json) -> Json:
        games = [self.game_for(self.options, seats) for seats in self.seat_counts]
        plies = [g.spiel.max_game_length() * (g.seats if g.simultaneous else 1) for g in games]
        return {
            "name": self.name,
            "version": pyspiel().__version__,
            "min_players": self.seat_counts[0],
            "max_players": self.seat_counts[-1],
            "options": self.options,
            "hidden": self.game.hidden,
            "can": ["draw", "guess"] if self.game.can_guess else ["draw"],
            # Options can make a game longer, so this never goes below the referee's own limit.
            "max_plies": max(10_000, *plies),
        }

    def new(self, request: Json) -> Json:
        position = position_after(self.game_for(request["options"], request["players"]), [])
        position.play_chance(random_numbers(request["seed"]))
        return position.answer()

    def play(self, request: Json) -> Json:
        state, move = request["state"], request["move"]
        game = load_game(state["game"], json.dumps(state["parameters"], sort_keys=True))
        position = position_after(game, state["history"])
        action = position.moves()[move]
        secret = not game.is_public(position.state, position.seat(), action)
        position.apply(action)
        position.play_chance(random_numbers(request["seed"]))
        return position.answer() | ({"secret": True} if secret else {})

    def guess(self, request: Json) -> Json:
        """Fills the gaps in the view's history at random, until that leads to the same view."""
        game, view = self.game_for(request["options"], request["players"]), request["view"]
        known = list(itertools.takewhile(lambda action: action is not None, view["history"]))
        start, numbers = position_after(game, known), random_numbers(request["seed"])
        for _ in range(GUESS_ATTEMPTS):
            position = start.copy()
            for action in view["history"][len(known) :]:
                outcomes = [] if position.state.is_terminal() else position.outcomes()
                if not outcomes or action not in [None, *dict(outcomes)]:
                    break
                position.apply(pick(outcomes, next(numbers)) if action is None else action)
            else:
                if position.view(request["seat"]) == view:
                    return position.answer()
        raise ValueError(f"none of {GUESS_ATTEMPTS} random deals fits this view")

    def draw(self, request: Json) -> Json:
        view = request["view"]
        text = view.get("observation") or view.get("information_state", "")
        if board := re.match(r"(?:[A-Za-z1-8?]+/){7}[A-Za-z1-8?]+(?= )", text):
            # A game of chess gives its position as one line of FEN.
            rows = re.sub(r"\d", lambda gap: "." * int(gap[0]), board[0]).split("/")
            lines = [" ".join(f"{8 - index}{row}") for index, row in enumerate(rows)]
            text = "\n".join([*lines, "  a b c d e f g h", text])
        return {"text": re.sub(r"\x1b\[[\d;]*m", "", text).strip("\n")}


def main() -> None:
    # Whatever OpenSpiel prints goes to stderr, where it cannot pass for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    rules = functools.cache(lambda: Rules(sys.argv[1].strip()))
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            answer = getattr(rules(), request["type"])(request)
        except (RuntimeError, ValueError, TypeError, LookupError, ImportError) as error:
            answer = {"error": str(error).strip()}
        print(json.dumps(answer, separators=(",", ":")), file=answers, flush=True)


main()
