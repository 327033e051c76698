{
  /** @typedef {{card: number, roads: number[][], alert: "red" | "blue" | null}} Card */
  /** @typedef {Card & {x: number, y: number, car: number | null}} Laid */
  /** @typedef {{x: number, y: number, port: number}} Place */
  /** @typedef {Place & {escaped: boolean, path: Place[], exit: number | null}} Route */
  /**
   * @typedef {object} State
   * @property {Laid[]} table
   * @property {Card[]} hand
   * @property {Card[][]} [hands]
   * @property {number[]} hand_sizes
   * @property {number} stock
   * @property {Route[]} [routes]
   */

  /**
   * The ports of a card whose center is 0,0, clockwise from the top left.
   * @type {Point[]}
   */
  const PORTS = [[-18, -50], [18, -50], [50, -18], [50, 18], [18, 50], [-18, 50], [-50, 18], [-50, -18]];
  /** @type {Point[]} */
  const OUTWARD = [[0, -1], [1, 0], [0, 1], [-1, 0]];
  /** The port of the next card that each port meets. */
  const FACING = [5, 4, 7, 6, 1, 0, 3, 2];
  const PAINT = { red: "#d22f27", blue: "#1d5fd1" };
  const FLAT = { "stroke-linecap": "butt" };

  /** @type {(port: number, depth: number) => Point} */
  const inside = (port, depth) => {
    const [dx, dy] = OUTWARD[port >> 1];
    return [PORTS[port][0] - dx * depth, PORTS[port][1] - dy * depth];
  };

  /** @type {(spot: {x: number, y: number}) => Point} */
  const centerOf = ({ x, y }) => [x * CELL, -y * CELL];

  /**
   * Returns the four points of the curve from a port to its road's middle, where the branches meet.
   * @param {number[]} road
   * @param {number} port
   * @returns {Point[]}
   */
  function branch(road, port) {
    /** @type {(...points: Point[]) => Point} */
    const mean = (...points) => [
      points.reduce((sum, [x]) => sum + x, 0) / points.length,
      points.reduce((sum, [, y]) => sum + y, 0) / points.length,
    ];
    if (road.length === 1) return [0, 4, 8, 12].map((depth) => inside(port, depth));
    if (road.length > 2) {
      const fork = mean(...road.map((each) => inside(each, 36)));
      return [PORTS[port], inside(port, 16), mean(inside(port, 28), fork), fork];
    }
    // This is half of one smooth curve, which swings wider the farther apart its ends are.
    const other = road[0] + road[1] - port;
    const span = Math.hypot(PORTS[port][0] - PORTS[other][0], PORTS[port][1] - PORTS[other][1]);
    const depth = port >> 1 === other >> 1 ? 30 : span * 0.4;
    const [a, b, c, d] = [PORTS[port], inside(port, depth), inside(other, depth), PORTS[other]];
    return [a, mean(a, b), mean(a, b, b, c), mean(a, b, b, b, c, c, c, d)];
  }

  /** @type {(road: number[], ports: number[]) => string} */
  const outline = (road, ports) =>
    ports.map((port) => branch(road, port)).map(([start, ...rest]) => `M${start}C${rest.join(" ")}`).join("");

  /** @type {(card: Card, port: number) => number[]} */
  const roadAt = ({ roads }, port) => roads.find((road) => road.includes(port)) ?? [port];

  /** @param {Card} card */
  function face({ card, roads, alert }) {
    const ground = card === 0 ? "var(--yard)" : `var(--field${alert ? `-${alert}` : ""})`;
    // Each road is drawn whole over the last, so that a crossing looks like a bridge.
    // Forks come last, so that no bridge hides one.
    const paved = roads.toSorted((a, b) => a.length - b.length).flatMap((road) => {
      const [d, [cx, cy]] = [outline(road, road), branch(road, road[0])[3]];
      const r = [6, 5][road.length - 1] ?? 9;
      return [
        line(d, "var(--curb)", 14, FLAT),
        svg("circle", { cx, cy, r: r + 2, fill: "var(--curb)" }),
        line(d, "var(--road)", 10, FLAT),
        svg("circle", { cx, cy, r, fill: "var(--road)" }),
        road.length > 2 && svg("circle", { cx, cy, r: 2.5, fill: "var(--curb)" }),
      ];
    });
    return svg(
      "g",
      {},
      box([-50, -50, CELL, CELL], ground, { stroke: "var(--hedge)", "stroke-width": 1 }),
      ...paved,
      alert === "red" && svg("path", { d: "M-38-47L-29-31H-47Z", fill: PAINT.red }),
      alert === "blue" && box([-46, -46, 15, 15, 2], PAINT.blue),
      card === 0 && box([-48, -48, 21, 21, 3], "#2b2e34"),
      card === 0 && line("M-43-44v13m5.5 0v-13m5.5 0v13", "#fff", 2),
      svg("title", {}, card === 0 ? "The prison" : `Card ${card}${alert ? `, ${alert} alert` : ""}`),
    );
  }

  /**
   * A police car is square, with a white roof and a P; a fugitive's is round.
   * @param {"red" | "blue"} color
   * @param {number} [degrees]
   */
  function car(color, degrees = 0) {
    const isPolice = color === "blue";
    const body = svg(
      "g",
      { transform: `rotate(${degrees})` },
      line("M-12-10h5m14 0h5M-12 10h5m14 0h5", "#17191d", 5),
      box([-18, -10, 36, 20, isPolice ? 3 : 9], PAINT[color], { stroke: "#fff", "stroke-width": 1.5 }),
      isPolice ? box([-8, -8, 16, 16, 2], "#fff") : line("M6-5.5q3 5.5 0 11M-9-4.5v9", "#ffe3dc", 3.5),
    );
    return svg("g", {}, body, isPolice && label([0, 0], "P", 14, PAINT.blue));
  }

  /**
   * @param {Laid} laid
   * @param {Route} [route]
   */
  function parked(laid, route) {
    if (laid.car === null || !laid.alert) return null;
    const road = roadAt(laid, laid.car);
    const [a, b, c, d] = branch(road, laid.car);
    // The car stands near its port, where no other road runs, and points along its own road.
    const t = road.length === 1 ? 1 : Math.min(1, 21 / Math.hypot(d[0] - a[0], d[1] - a[1]));
    const s = 1 - t;
    const [x, y] = [0, 1].map((i) => s ** 3 * a[i] + 3 * s * t * (s * b[i] + t * c[i]) + t ** 3 * d[i]);
    const [dx, dy] = [0, 1].map((i) => s * s * (b[i] - a[i]) + 2 * s * t * (c[i] - b[i]) + t * t * (d[i] - c[i]));
    const verdict = route && at(
      [15, -16],
      svg("circle", { r: 11, fill: route.escaped ? "#14793f" : "#22252b", stroke: "#fff", "stroke-width": 2 }),
      line(route.escaped ? "M-5 0l4 4 6-8" : "M-4-4l8 8m0-8l-8 8", "#fff", 2.5),
    );
    return at(centerOf(laid), at([x, y], car(laid.alert, (Math.atan2(dy, dx) * 180) / Math.PI), verdict));
  }

  /**
   * Draws an escape route along the branches that join each of its roads to the next.
   * @param {Laid[]} table
   * @param {Route} route
   */
  function escape(table, { path, exit }) {
    if (exit === null) return [];
    const roads = path.map(({ x, y, port }) => roadAt(table.find((laid) => laid.x === x && laid.y === y) ?? table[0], port));
    /** @type {(from: number, to: number) => number} */
    const portToward = (from, to) =>
      roads[from].find((port) => {
        const [dx, dy] = OUTWARD[port >> 1];
        const isBeside = path[from].x + dx === path[to].x && path[from].y - dy === path[to].y;
        return isBeside && roads[to].includes(FACING[port]);
      }) ?? path[from].port;
    return path.map((place, leg) => {
      const isLast = leg === path.length - 1;
      const ports = [leg ? portToward(leg, leg - 1) : place.port, isLast ? exit : portToward(leg, leg + 1)];
      const out = isLast && arrow(PORTS[exit], inside(exit, -30), 0, 6);
      return at(centerOf(place), line(outline(roads[leg], ports), "var(--mark)", 7), out);
    });
  }

  /**
   * Lists every coordinate from the least to the greatest, with more added until there are five.
   * @param {number[]} taken
   */
  function spanOf(taken) {
    const [low, high] = [Math.min(...taken), Math.max(...taken)];
    const length = Math.max(high - low + 1, 5);
    return Array.from({ length }, (_, index) => Math.ceil((low + high - length) / 2) + index);
  }

  /** @type {Drawing<State>} */
  const drawing = {
    board({ state: { table, routes = [] }, final, last }) {
      const [xs, ys] = [spanOf(final.table.map(({ x }) => x)), spanOf(final.table.map(({ y }) => y))];
      const size = coordinateSize(Math.max(xs.length, ys.length) * CELL);
      // The escape routes end in the margin, and the coordinates lie beyond it.
      const [margin, rim] = [40, 1.5 * size];
      const [left, top] = [(xs[0] - 0.5) * CELL - margin - rim, -(ys[ys.length - 1] + 0.5) * CELL - margin];
      const [width, height] = [xs.length * CELL + 2 * margin + rim, ys.length * CELL + 2 * margin + rim];
      const coordinate = (/** @type {Point} */ point, /** @type {number} */ value) => label(point, value, 1.1 * size, "var(--quiet)", { class: "coordinate" });
      const spots = xs.flatMap((x) => ys.map((y) => at(centerOf({ x, y }), box([-47, -47, 94, 94, 6], "var(--rule)"))));
      const newest = table[table.length - 1];
      const routeOf = (/** @type {Laid} */ laid) => routes.find(({ x, y }) => x === laid.x && y === laid.y);
      return picture(
        [left, top, width, height],
        `A road map of ${count(table.length, "card", "cards")}`,
        box([left, top, width, height, 16], "var(--sunken)"),
        ...spots,
        ...xs.map((x) => coordinate([x * CELL, top + height - size], x)),
        ...ys.map((y) => coordinate([left + size, -y * CELL], y)),
        ...table.map((laid) => at(centerOf(laid), face(laid))),
        last && at(centerOf(newest), box([-50, -50, CELL, CELL, 4], "none", { class: "last-card", stroke: routes.length ? "var(--accent)" : "var(--mark)", "stroke-width": 6 })),
        ...routes.flatMap((route) => escape(table, route)),
        ...table.map((laid) => parked(laid, routeOf(laid))),
      );
    },
    token: (seat) => scaled(2.1, car(seat ? "blue" : "red")),
    hand(seat, { state, viewer }) {
      const frame = [-50, -50, CELL, CELL];
      const cards = state.hands?.[seat] ?? (seat === viewer ? state.hand : null);
      const back = () => picture(frame, "A hidden card", box(frame, "#56606e"), label([0, 0], "?", 44, "#c9d0da"));
      if (!cards) return Array.from({ length: state.hand_sizes[seat] }, back);
      const number = (/** @type {Card} */ { card }) => label([38, 40], card, 16, "var(--ink)");
      return cards.map((card) => picture(frame, `Card ${card.card}`, face(card), number(card)));
    },
    caption({ state: { table, stock, routes } }) {
      if (!routes) return `${count(table.length, "card", "cards")} laid, ${stock} in the stock`;
      const escaped = routes.filter((route) => route.escaped).length;
      return `✓ ${escaped} escaped, ✕ ${routes.length - escaped} caught`;
    },
  };
  drawings.evasion = drawing;
}
