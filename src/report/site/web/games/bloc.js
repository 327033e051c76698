{
  /** @param {string} piece A capital is a marked stone. */
  function markedStone(piece) {
    const marker = { d: "M0-21L21 0L0 21L-21 0Z", fill: "#f0b429", stroke: "#5c4104", "stroke-width": 3 };
    return svg("g", {}, stone("wW".includes(piece)), "WB".includes(piece) && svg("path", marker));
  }

  /** @type {Drawing<{board: string[]}>} */
  const drawing = {
    board({ state, last }) {
      const [from, to, marked] = last?.move.split(/[-:]/) ?? [];
      const board = grid(state.board);
      const ring = { r: 43, fill: "none", stroke: "var(--mark)", "stroke-width": 5, "stroke-dasharray": "10 8" };
      return filled(board.framed(markedStone, from, to), {}, [
        marked && at(board.center(marked), svg("circle", ring)),
      ]);
    },
    token: (seat) => stone(seat === 0),
    caption({ state }) {
      const { tally } = grid(state.board);
      return `${tally("wW")} white, ${tally("bB")} black, ${count(tally("WB"), "marker", "markers")} ◆`;
    },
  };
  drawings.bloc = drawing;
}
