// Draws what `palestra analyse` found: a graph of the value, the mistakes and the better move.

/**
 * @typedef {object} Analysis
 * @property {number[][]} values For each position, each seat's expected share of opponents beaten.
 * @property {boolean[]} exact
 * @property {{ply: number, seat: number, move: string, best: string, loss: number, exact: boolean}[]} mistakes
 */

/**
 * Draws the values of one seat over the match. Estimates are dashed, and so are their mistakes' marks.
 * @param {Analysis} analysis
 * @param {number} seat
 * @param {number} ply The position that is shown.
 * @param {(ply: number) => void} go
 */
function valueGraph({ values, exact, mistakes }, seat, ply, go) {
  const [width, height, rim] = [400, 90, 8];
  const step = width / Math.max(values.length - 1, 1);
  /** @returns {Point} */
  const point = (/** @type {number} */ index) => [index * step, height * (1 - values[index][seat])];
  /** @param {boolean} isProved */
  function curve(isProved) {
    const parts = values.map((_, index) => `${index && (exact[index - 1] && exact[index]) === isProved ? "L" : "M"}${point(index)}`);
    return line(parts.join(""), "var(--accent)", 2.5, { "stroke-dasharray": isProved ? undefined : "2 5" });
  }
  const marks = mistakes.map((mistake) => {
    const look = { r: 5, fill: mistake.exact ? "var(--mark)" : "var(--card)", stroke: "var(--mark)", "stroke-width": 2 };
    return at(point(mistake.ply), svg("circle", { class: "mistake", ...look }));
  });
  const graph = picture(
    [-rim, -rim, width + 2 * rim, height + 2 * rim],
    `The value of seat ${seat} at each ply`,
    line(`M0 0H${width}M0 ${height / 2}H${width}M0 ${height}H${width}`, "var(--rule)", 1),
    line(`M${ply * step} ${-rim}V${height + rim}`, "var(--quiet)", 1.5),
    curve(true),
    curve(false),
    ...marks,
  );
  graph.addEventListener("click", ({ clientX }) => {
    const frame = graph.getBoundingClientRect();
    go(Math.round((((clientX - frame.left) / frame.width) * (width + 2 * rim) - rim) / step));
  });
  return graph;
}

/**
 * Draws a move of one of the three board games on top of its board.
 * @param {string[]} rows
 * @param {string} move
 */
function betterMove(rows, move) {
  const [from, ...others] = (move.match(/[a-z]\d+/g) ?? []).map(grid(rows).center);
  const [to, marked] = others;
  const ring = (/** @type {Point} */ cell) => at(cell, svg("circle", { r: 44, fill: "none", stroke: "var(--mark)", "stroke-width": 6 }));
  return svg("g", { class: "better" }, from && (to ? arrow(from, to, 20, 10) : ring(from)), marked && ring(marked));
}

/**
 * Fills the analysis panel for one position, and draws the better move if its ply was a mistake.
 * @param {Replay} replay
 * @param {Analysis} analysis
 * @param {Scene<any>} scene
 * @param {number} ply
 * @param {(ply: number) => void} go
 */
function showAnalysis(replay, analysis, scene, ply, go) {
  const seat = scene.viewer ?? 0;
  const value = `${Math.round(100 * analysis.values[ply][seat])}%`;
  const mistake = analysis.mistakes.find((each) => each.ply === ply && (scene.viewer ?? each.seat) === each.seat);
  const loss = mistake && `${mistake.exact ? "is proved" : "seems"} to cost ${Math.round(100 * mistake.loss)}%`;
  fill(
    "analysis",
    valueGraph(analysis, seat, ply, go),
    html("p", {}, `${scene.names[seat]} (seat ${seat}): ${value}, ${analysis.exact[ply] ? "proved" : "an estimate"}.`),
    html("p", { class: "advice" }, mistake && `The next move, ${mistake.move}, ${loss}. Better is ${mistake.best}.`),
  );
  if (mistake && replay.game !== "rules" && Array.isArray(scene.state.board)) {
    document.querySelector("#board svg")?.append(betterMove(scene.state.board, mistake.best));
  }
}
