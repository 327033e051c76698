{
  /**
   * @typedef {object} State
   * @property {string[]} track
   * @property {number[][]} pirates
   * @property {(Record<string, number> | null)[]} hands
   * @property {number[]} hand_sizes
   * @property {string[]} row
   * @property {number} stock
   * @property {Record<string, number>} discard
   * @property {number} actions_left
   * @property {number} turns
   */

  /**
   * Each symbol has a color, and an outline that fits in a square of 24.
   * @type {Record<string, [string, string]>}
   */
  const SYMBOLS = {
    bottle: ["#2c7a4b", "M10 1h4v2h-.5v4c0 2 3.5 2.5 3.5 6v8.5q0 1.5-1.5 1.5h-7q-1.5 0-1.5-1.5v-8.5c0-3.5 3.5-4 3.5-6v-4h-.5zM9 14v5h6v-5z"],
    dagger: ["#4a6178", "M23 1l-1.5 6-9.5 8.5 2.5 2.5-1.7 1.7-3.4-3.3-3.6 3.6a2.3 2.3 0 1 1-1.8-1.8l3.6-3.6-3.3-3.4 1.7-1.7 2.5 2.5 8.5-9.5z"],
    hat: ["#5b3a8c", "M0 14q3 0 4.5-4 2.5-6 7.5-6t7.5 6q1.5 4 4.5 4-1 5-5 5-3.5-2-7-2t-7 2q-4 0-5-5zM12 8l-2.5 2.8 2.5 2.8 2.5-2.8z"],
    key: ["#a06c00", "M11.3 10.5h12.2v7h-2.7v-4h-1.8v3h-2.7v-3h-5a5.5 5.5 0 1 1 0-3zM6 9.7a2.3 2.3 0 1 0 0 4.6 2.3 2.3 0 0 0 0-4.6z"],
    pistol: ["#9a3d22", "M23.5 6v4.5h-8.5q0 5-5 4.5h-1.5q-1 2-.5 4.5-3.5 2.5-7.5 0 0-9 6-12l-1.5-3 2-.8 2.3 3.3h11.7v-1zM10 11l-.7 2.4q4 .6 4-2.4z"],
    skull: ["#33302c", "M12 1.5c6 0 9.5 4 9.5 9 0 3.5-1.5 5.5-4 6.5v5h-2.7v-2.5h-1.5v2.5h-2.6v-2.5h-1.5v2.5h-2.7v-5c-2.5-1-4-3-4-6.5 0-5 3.5-9 9.5-9zM8 8.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2zM16 8.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2zM12 13.5l-1.5 3h3z"],
  };
  const CREWS = [["#c4352b", "#fff"], ["#1f5fc4", "#fff"], ["#f2c12e", "#222"], ["#1d7d4f", "#fff"], ["#f7f3ea", "#222"]];
  const [WIDTH, COLUMNS, STEP, PITCH, TOP] = [780, 6, 124, 88, 116];
  const [PAPER, INK, CHALK] = ["#fbf4e2", "#4b3d29", "#e9dfcb"];

  /**
   * @param {string} name
   * @param {number} size
   */
  function symbol(name, size) {
    const [fill, d] = SYMBOLS[name];
    const shape = svg("path", { d, fill, "fill-rule": "evenodd" }, svg("title", {}, name));
    return scaled(size / 24, at([-12, -12], shape));
  }

  /**
   * Draws a card around 0,0. It is 44 wide and 60 high.
   * @param {string | null} name The symbol, or null for the back of a card.
   * @param {number} [copies]
   */
  function card(name, copies) {
    const y = copies === undefined ? 0 : -10;
    return svg(
      "g",
      { opacity: name && copies === 0 ? 0.3 : 1 },
      box([-22, -30, 44, 60, 6], name ? PAPER : "#7a2e2a", { stroke: "#9c8a68", "stroke-width": 1.5 }),
      name ? at([0, y], symbol(name, 29)) : line("M0-21L10-10L0 1L-10-10Z", "#e3b778", 2),
      copies !== undefined && label([0, 18], copies, 18, name ? INK : "#fff"),
    );
  }

  /** @param {number} seat */
  function pirate(seat) {
    const [fill, ink] = CREWS[seat];
    return svg("g", {}, svg("circle", { r: 15, fill, stroke: "#211c15", "stroke-width": 1.5 }), label([0, 0], seat, 18, ink));
  }

  /**
   * Returns the center of a space. The tunnel winds down the page, with one segment in each row.
   * @param {number} space Spaces count from 1.
   * @returns {Point}
   */
  function centerOf(space) {
    const [row, column] = [Math.floor((space - 1) / COLUMNS), (space - 1) % COLUMNS];
    return [80 + STEP * (row % 2 ? COLUMNS - 1 - column : column), TOP + PITCH * (row + 0.5)];
  }

  /**
   * Returns the positions between which the last move took a pirate, if it moved one.
   * @param {Scene<State>} scene
   */
  function lastStep({ state, last }) {
    if (!last?.move.includes("@")) return null;
    const crew = (/** @type {State} */ { pirates }, /** @type {number} */ position) =>
      pirates[last.seat].filter((each) => each === position).length;
    const to = state.pirates[last.seat].find((each) => crew(state, each) > crew(last.before, each));
    return to === undefined ? null : { seat: last.seat, from: Number(last.move.split("@")[1]), to };
  }

  /**
   * @param {State} state
   * @param {number[]} lit
   * @param {number} shore The height at which the sea begins.
   */
  function tunnel({ track }, lit, shore) {
    const centers = track.map((_, index) => centerOf(index + 1));
    const way = `M80 70L${centers.join("L")}V${shore + 2}`;
    const space = (/** @type {Point} */ center, /** @type {number} */ index) =>
      at(
        center,
        box([-54, -36, 108, 72, 12], PAPER),
        lit.includes(index + 1) && box([-54, -36, 108, 72, 12], "var(--lit)", { stroke: "var(--mark)", "stroke-width": 3 }),
        label([-33, -19], index + 1, 25, "#5f5139", { class: "coordinate" }),
      );
    return [line(way, "#b39d73", 38, { "stroke-linecap": "butt" }), ...centers.map(space)];
  }

  /** @param {number} shore */
  function harbor(shore) {
    const waves = [[560, 34], [670, 60], [590, 92], [700, 104]].map(([x, y]) => `M${x} ${y}q8-8 16 0t16 0 16 0`);
    return at(
      [0, shore],
      svg("path", { d: `M0 0H${WIDTH}V108q0 16-16 16H16q-16 0-16-16Z`, fill: "#2b6c8f" }),
      line(waves.join(""), "#7fb6d1", 3),
      line("M80 0V52", "#b39d73", 38, { "stroke-linecap": "butt" }),
      svg("path", { d: "M448 8V44H508Q492 16 448 8ZM440 14V44H396Q412 24 440 14Z", fill: PAPER }),
      line("M444 6V54", "#3a2413", 4),
      svg("path", { d: "M22 50H524Q500 108 440 110H70Q30 104 22 50Z", fill: "#6f4423", stroke: "#3a2413", "stroke-width": 3 }),
    );
  }

  /** @param {State} state */
  function prisonAndPiles({ stock, discard }) {
    const bars = Array.from({ length: 19 }, (_, index) => `M${44 + index * 20} 20V96`);
    const discards = Object.values(discard).reduce((sum, copies) => sum + copies, 0);
    return [
      box([26, 18, 396, 80, 12], "#27221c", { stroke: "#b39d73", "stroke-width": 3 }),
      line(bars.join(""), "#3b342b", 4),
      at([570, 48], card(null, stock)),
      label([570, 93], "stock", 16, CHALK),
      at([680, 48], box([-22, -30, 44, 60, 6], "none", { stroke: "#9c8a68", "stroke-width": 2, "stroke-dasharray": "5 4" })),
      label([680, 48], discards, 18, CHALK),
      label([680, 93], "discards", 16, CHALK),
    ];
  }

  /** @type {Drawing<State>} */
  const drawing = {
    board(scene) {
      const { track, pirates, row } = scene.state;
      const boat = track.length + 1;
      const shore = TOP + (PITCH * track.length) / COLUMNS + 10;
      const height = shore + 124 + (row.length || scene.final.row.length ? 104 : 0);
      const step = lastStep(scene);
      /** @type {(position: number, seat: number) => Point} */
      const spot = (position, seat) => {
        if (position === 0 || position === boat) return [60 + seat * 74, position ? shore + 79 : 58];
        const [x, y] = centerOf(position);
        return [x, y + 17];
      };
      const crews = Array.from({ length: boat + 1 }, (_, position) => {
        const here = pirates.flatMap((crew, seat) => crew.filter((each) => each === position).map(() => seat));
        const isHeap = position === 0 || position === boat;
        return (isHeap ? [...new Set(here)] : here).map((seat, index) => {
          const [x, y] = spot(position, seat);
          if (isHeap) {
            return at([x, y], pirate(seat), label([32, 0], `×${here.filter((each) => each === seat).length}`, 18, "#fff"));
          }
          /** @type {Point} */
          const place = [x + (index - (here.length - 1) / 2) * 33, y];
          const hasMoved = step?.to === position && index === here.lastIndexOf(step.seat);
          return hasMoved ? moved(spot(step.from, seat), place, pirate(seat)) : at(place, pirate(seat));
        });
      });
      return picture(
        [0, 0, WIDTH, height],
        pirates.map((crew, seat) => `Seat ${seat} has pirates at ${crew.join(", ")}.`).join(" "),
        box([0, 0, WIDTH, shore + 124, 16], "#463c31"),
        ...tunnel(scene.state, step ? [step.from, step.to] : [], shore),
        harbor(shore),
        ...prisonAndPiles(scene.state),
        step && svg("g", { opacity: 0.55 }, arrow(spot(step.from, step.seat), spot(step.to, step.seat), 22, 4)),
        ...track.map((name, index) => at(centerOf(index + 1), at([8, -17], symbol(name, 33)))),
        ...crews.flat(),
        row.length > 0 && label([40, shore + 178], "next ▸", 18, "var(--quiet)"),
        ...row.map((name, index) => at([112 + index * 58, shore + 178], scaled(1.2, card(name)))),
      );
    },
    token: (seat) => scaled(2.4, pirate(seat)),
    hand(seat, { state }) {
      const [hand, size] = [state.hands[seat], state.hand_sizes[seat]];
      /** @type {(name: string | null, copies: number) => SVGElement} */
      const held = (name, copies) =>
        filled(picture([-23, -31, 46, 62], `${copies} ${name ?? "hidden"}`, card(name, copies)), { class: "small" }, []);
      return hand ? Object.entries(hand).map(([name, copies]) => held(name, copies)) : [held(null, size)];
    },
    caption({ state, toMove }) {
      if (toMove === null) return `After ${count(state.turns, "turn", "turns")}`;
      return `Turn ${state.turns + 1}, ${count(state.actions_left, "action", "actions")} left`;
    },
  };
  drawings.cartagena = drawing;
}
