{
  /** @param {string} piece */
  function man(piece) {
    const isMusketeer = piece === "M";
    const [r, fill, stroke] = isMusketeer ? [40, "#2456b3", "#12306b"] : [31, "#a9372f", "#6a1d18"];
    const swords = "M-19 19L20-20M19 19L-20-20M-19 7L-7 19M19 7L7 19";
    const shield = "M0-16L14-11V1Q14 12 0 18Q-14 12-14 1V-11Z";
    return svg(
      "g",
      {},
      svg("circle", { r: r + 1, cy: 3, fill: "#000", opacity: 0.22 }),
      svg("circle", { r, fill, stroke, "stroke-width": 2 }),
      isMusketeer ? line(swords, "#fff", 5) : svg("path", { d: shield, fill: "#f1cfc4" }),
    );
  }

  /** @type {Drawing<{board: string[]}>} */
  const drawing = {
    board: ({ state, last }) => grid(state.board).framed(man, ...(last?.move.split("-") ?? [])),
    token: (seat) => man("MG"[seat]),
    caption: ({ state }) => `${count(grid(state.board).tally("G"), "guard", "guards")} left`,
  };
  drawings.musketeers = drawing;
}
