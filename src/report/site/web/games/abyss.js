{
  /** @typedef {{phase: string, board: string[], colors: string[] | null}} State */

  /** @type {Record<string, string>} */
  const PHASES = { place: "Placing", choose: "Choosing", color: "Choosing a color", push: "Pushing" };
  const DEPTH = 84;

  /**
   * Draws the stones that fell since `before`, beyond the edge that they were pushed over.
   * @param {ReturnType<grid>} before
   * @param {ReturnType<grid>} after
   * @param {Point} from
   * @param {Point} to
   */
  function fallen(before, after, from, to) {
    const lost = [..."wb"].flatMap((color) => Array(before.tally(color) - after.tally(color)).fill(color));
    const [dx, dy] = [Math.sign(to[0] - from[0]), Math.sign(to[1] - from[1])];
    const beyond = (/** @type {number} */ way) => after.width / 2 + way * (after.width / 2 + 54);
    return lost.map((color, index) => {
      const aside = (index - (lost.length - 1) / 2) * 48;
      /** @type {Point} */
      const spot = dx ? [beyond(dx), to[1] + aside] : [to[0] + aside, beyond(dy)];
      return moved(
        [spot[0] - dx * CELL, spot[1] - dy * CELL],
        spot,
        svg("circle", { r: 22, fill: "#8fa3c2" }),
        scaled(0.55, stone(color === "w")),
        line("M-8-8L8 8M8-8L-8 8", "var(--mark)", 4),
      );
    });
  }

  /** @type {Drawing<State>} */
  const drawing = {
    board({ state, last }) {
      const board = grid(state.board);
      const frame = [-DEPTH, -DEPTH, board.width + 2 * DEPTH, board.height + 2 * DEPTH];
      const named = last?.move.match(/[a-e]\d/g) ?? [];
      const [from, to] = named.map(board.center);
      const draw = (/** @type {typeof board.cells[0]} */ { name, center, piece }) =>
        name === named[1] ? moved(from, to, stone(piece === "w")) : at(center, stone(piece === "w"));
      return picture(
        frame,
        `The board, by rows from the top: ${state.board.join(" ")}`,
        box([...frame, 16], "#141d30"),
        box([-40, -40, board.width + 80, board.height + 80, 28], "#1b2740"),
        box([-5, -5, board.width + 10, board.height + 13, 6], "var(--frame)"),
        board.squares(named, "#9fb0cc"),
        ...board.cells.filter(({ piece }) => piece !== ".").map(draw),
        to && arrow(from, to, 44),
        ...(last && to ? fallen(grid(last.before.board), board, from, to) : []),
      );
    },
    token(seat, { state }) {
      if (state.colors) return stone(state.colors[seat] === "white");
      const ring = { r: 34, fill: "none", stroke: "var(--quiet)", "stroke-width": 4, "stroke-dasharray": "9 9" };
      return svg("g", {}, svg("circle", ring), label([0, 0], "?", 38, "var(--quiet)"));
    },
    caption({ state }) {
      const { tally } = grid(state.board);
      return `${PHASES[state.phase] ?? state.phase}: ${tally("w")} white, ${tally("b")} black`;
    },
  };
  drawings.abyss = drawing;
}
