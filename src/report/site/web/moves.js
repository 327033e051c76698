// Puts the moves, the forfeits and the result of a replay into words. A moment has one number
// everywhere: how many plies have been played. So the first move leads to ply 1.

/** @param {number} us */
function duration(us) {
  if (us < 1000) return `${us}µs`;
  const [number, unit] = us < 999_500 ? [us / 1e3, "ms"] : [us / 1e6, "s"];
  return `${number.toFixed(number < 9.95 ? 1 : 0)}${unit}`;
}

/**
 * Says who won.
 * @param {Replay} replay
 */
function verdict({ seats }) {
  const firsts = seats.filter((seat) => seat.rank === 1).map((seat) => seat.name);
  if (firsts.length === 1) return `${firsts[0]} wins.`;
  if (firsts.length < seats.length) return `${firsts.join(" and ")} share first place.`;
  return seats.every((seat) => seat.forfeit) ? `Nobody wins: ${seats.length === 2 ? "both" : "all the"} bots forfeit.` : "A draw.";
}

/**
 * Describes a replay as `viewer` knows it. An `index` counts the moves from 0.
 * @param {Replay} replay
 * @param {number | null} viewer
 */
function narrator(replay, viewer) {
  const { seats, moves, to_move: movers } = replay;
  const secret = new Set(replay.secret);
  const seesAllOf = (/** @type {number | null} */ seat) => viewer === null || viewer === seat;
  const seenMove = (/** @type {number} */ index) => (secret.has(index) && !seesAllOf(movers[index]) ? null : moves[index]);

  /**
   * Without its rules, a replay does not know whose move it is.
   * @param {number} index
   * @returns {SeatResult | undefined}
   */
  const moverOf = (index) => seats[movers[index] ?? -1];

  /** @param {number} index */
  function wasPlayedByReferee(index) {
    const forfeit = moverOf(index)?.forfeit ?? null;
    return index < replay.opening_plies || (forfeit !== null && index >= (forfeit.ply ?? 0));
  }

  /** @param {number} index */
  function player(index) {
    const name = moverOf(index)?.name;
    if (!wasPlayedByReferee(index)) return name;
    return name ? `the referee, for ${name}` : "the referee";
  }

  /** @param {number} index */
  function moveCell(index) {
    const move = seenMove(index);
    const tag = (move === null || secret.has(index)) && html("span", { class: "tag" }, "secret");
    const mistake = replay.analysis?.mistakes.find((each) => each.ply === index);
    const mark = mistake && html("span", { class: "tag bad" }, mistake.exact ? "mistake" : "mistake?");
    return html("span", {}, move !== null && html("code", {}, move), tag && " ", tag, mark && " ", mark);
  }

  /** @param {number} index */
  function moveRow(index) {
    const time = index in replay.times_us && duration(replay.times_us[index]);
    // What a bot says of its move can give its cards away.
    const info = seesAllOf(movers[index]) && replay.info[index];
    return html(
      "li",
      { class: "move", "data-ply": index + 1 },
      html("span", { class: "quiet" }, String(index + 1)),
      html("span", { class: "name" }, player(index)),
      moveCell(index),
      html("span", { class: "quiet" }, index < replay.opening_plies ? "opening" : wasPlayedByReferee(index) ? "random" : time),
      info && html("span", { class: "info" }, info),
    );
  }

  const forfeits = seats.flatMap(({ name, forfeit }, seat) => {
    if (!forfeit) return [];
    const when = forfeit.ply === null ? "before the start" : forfeit.ply === 0 ? "before the first move" : `after ply ${forfeit.ply}`;
    // The lines after the first quote the bot's own output.
    const [cause] = forfeit.detail.split("\n", 1);
    const [ply, text] = [Math.min(forfeit.ply ?? 0, moves.length), `${name} forfeits ${when} (${forfeit.kind})`];
    return [{ ply, text, cause, detail: seesAllOf(seat) ? forfeit.detail : cause }];
  });

  const asSentences = (/** @type {{text: string}[]} */ some) => some.map(({ text }) => `${text}.`).join(" ");

  /** @param {number} ply */
  const forfeitRows = (ply) =>
    forfeits.filter((each) => each.ply === ply).map(({ text, cause }) => html("li", { class: "forfeit", "data-ply": ply }, text, cause && ": ", ...prose(cause)));

  return {
    seenMove,
    rows: () => [...forfeitRows(0), ...moves.flatMap((_, index) => [moveRow(index), ...forfeitRows(index + 1)])],

    /**
     * Says which move led to `ply`, and who played it.
     * @param {number} ply
     * @returns {Child[]}
     */
    lastMove(ply) {
      if (ply === 0) return ["The start."];
      const [who, move] = [player(ply - 1), seenMove(ply - 1)];
      return [`Ply ${ply}: `, move === null ? "a secret move" : html("code", {}, move), who && " by ", who && html("span", { class: "name" }, who)];
    },

    /** Names the forfeits that happen at `ply`. */
    forfeitsAt: (/** @type {number} */ ply) => asSentences(forfeits.filter((each) => each.ply === ply)),

    allForfeits: () => asSentences(forfeits),

    /** Explains the forfeits up to `ply`. */
    causes: (/** @type {number} */ ply) =>
      forfeits.filter((each) => each.ply <= ply).map(({ text, detail }) => html("p", { class: "cause" }, text, detail && ": ", ...prose(detail))),
  };
}

/**
 * Returns what a game's drawing needs for one moment.
 * @param {Replay} replay
 * @param {ReturnType<unpack>} stateAt
 * @param {number} ply
 * @param {number | null} viewer
 * @returns {Scene<unknown>}
 */
function sceneAt(replay, stateAt, ply, viewer) {
  const { moves, to_move: movers, seats } = replay;
  const move = ply > 0 && (narrator(replay, viewer).seenMove(ply - 1) ?? "(secret)");
  const last = move === false ? null : { move, seat: movers[ply - 1] ?? 0, before: stateAt(ply - 1, viewer) };
  const names = seats.map((seat) => seat.name);
  return { state: stateAt(ply, viewer), final: stateAt(moves.length, viewer), last, toMove: movers[ply], viewer, names };
}

/**
 * Slides the piece that has just moved into its place.
 * @param {HTMLElement} board
 * @param {number} duration
 */
function slidePieces(board, duration) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const piece of board.querySelectorAll("[data-from]")) {
    piece.animate({ translate: [piece.getAttribute("data-from") ?? "0", "0 0"] }, { duration, easing: "ease-out" });
  }
}
