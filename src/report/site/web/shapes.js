// Defines what the games' drawings are given, and the shapes that they share.

/** @typedef {[x: number, y: number]} Point */

/**
 * @template State
 * @typedef {object} Scene
 * @property {State} state The state, in the protocol's form.
 * @property {State} final The match's last state, so that a growing board can keep its frame.
 * @property {{move: string, seat: number, before: State} | null} last The ply that led here.
 * @property {number | null} toMove
 * @property {number | null} viewer The seat whose view this is, if it is one seat's.
 * @property {string[]} names The name of the bot in each seat.
 */

/**
 * @template State
 * @typedef {object} Drawing
 * @property {(scene: Scene<State>) => Element} board
 * @property {(seat: number, scene: Scene<State>) => SVGElement} token Draws the seat's piece around 0,0, with a radius of 40.
 * @property {(scene: Scene<State>) => string} caption Describes the position in a few words.
 * @property {(seat: number, scene: Scene<State>) => Child[]} [hand]
 */

/**
 * The drawing of each game, by its name. Each file in games/ adds its own.
 * @type {Record<string, Drawing<any>>}
 */
const drawings = {};

/** The side of a grid's cell. */
const CELL = 100;

/**
 * Returns a size for coordinates that is still about 12 pixels when the picture fits a phone.
 * @param {number} side The longer side of the board.
 */
function coordinateSize(side) {
  return Math.max(side, 5 * CELL) / 23;
}

/**
 * @param {number[]} box The left, top, width and height of the picture.
 * @param {string} label
 * @param {Child[]} children
 */
function picture(box, label, ...children) {
  return svg("svg", { viewBox: box.join(" "), role: "img", "aria-label": label }, ...children);
}

/**
 * @param {Point} point
 * @param {Child[]} children
 */
function at([x, y], ...children) {
  return svg("g", { transform: `translate(${x} ${y})` }, ...children);
}

/**
 * @param {number} scale
 * @param {Child[]} children
 */
function scaled(scale, ...children) {
  return svg("g", { transform: `scale(${scale})` }, ...children);
}

/**
 * @param {number[]} box The left, top, width and height, and the radius of the corners.
 * @param {string} fill
 * @param {Attributes} [more]
 */
function box([x, y, width, height, rx], fill, more) {
  return svg("rect", { x, y, width, height, rx, fill, ...more });
}

/**
 * @param {string} d
 * @param {string} stroke
 * @param {number} width
 * @param {Attributes} [more]
 */
function line(d, stroke, width, more) {
  const round = { "stroke-linecap": "round", "stroke-linejoin": "round" };
  return svg("path", { d, stroke, "stroke-width": width, fill: "none", ...round, ...more });
}

/**
 * Draws text that is centered on a point.
 * @param {Point} point
 * @param {string | number} text
 * @param {number} size
 * @param {string} fill
 * @param {Attributes} [more]
 */
function label([x, y], text, size, fill, more) {
  const centered = { "text-anchor": "middle", dy: "0.35em", "font-weight": 600 };
  return svg("text", { x, y, fill, "font-size": size, ...centered, ...more }, String(text));
}

/**
 * Draws a piece that has just moved. The viewer slides it into place.
 * @param {Point} from
 * @param {Point} to
 * @param {Child[]} children
 */
function moved(from, to, ...children) {
  const start = `${from[0] - to[0]}px ${from[1] - to[1]}px`;
  return at(to, svg("g", { "data-from": start }, ...children));
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} gap The arrow stops this far before `to`.
 * @param {number} [width]
 */
function arrow(from, to, gap, width = 8) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const [tip, head] = [Math.hypot(dx, dy) - gap, width * 1.8];
  const d = `M0 0H${tip}M${tip - head} ${-head}L${tip} 0L${tip - head} ${head}`;
  const transform = `translate(${from}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
  return svg("g", { transform }, line(d, "#fff", width + 5, { opacity: 0.85 }), line(d, "var(--mark)", width));
}

/** @param {boolean} isWhite */
function stone(isWhite) {
  const [fill, stroke] = isWhite ? ["#fbf8f1", "#8a8172"] : ["#26292f", "#6b717d"];
  return svg(
    "g",
    {},
    svg("circle", { r: 37, cy: 3, fill: "#000", opacity: 0.22 }),
    svg("circle", { r: 36, fill, stroke, "stroke-width": 2 }),
    svg("circle", { r: 26, fill: "none", stroke: isWhite ? "#e2dbcb" : "#4a4f59", "stroke-width": 2 }),
  );
}

/**
 * Reads a board in the protocol's form, which lists the rows from the top with a character a cell.
 * @param {string[]} rows
 */
function grid(rows) {
  const [width, height] = [rows[0].length * CELL, rows.length * CELL];
  const cells = rows.flatMap((row, y) =>
    [...row].map((piece, x) => ({
      name: String.fromCharCode(97 + x) + (rows.length - y),
      center: /** @type {Point} */ ([(x + 0.5) * CELL, (y + 0.5) * CELL]),
      isDark: (x + rows.length - y) % 2 === 1,
      piece,
    })),
  );

  /**
   * @param {string} name The name of a cell, such as "c3".
   * @returns {Point}
   */
  function center(name) {
    return [(name.charCodeAt(0) - 96.5) * CELL, (rows.length - Number(name.slice(1)) + 0.5) * CELL];
  }

  /**
   * Draws the squares and their coordinates.
   * @param {string[]} lit The cells of the last move.
   * @param {string} ink
   */
  function squares(lit, ink) {
    const size = Math.min(coordinateSize(Math.max(width, height)), CELL);
    const parts = cells.flatMap(({ name, center: [x, y], isDark }) => [
      box([x - 50, y - 50, CELL, CELL], isDark ? "var(--square-dark)" : "var(--square-light)"),
      lit.includes(name) && box([x - 50, y - 50, CELL, CELL], "var(--lit)"),
      y > height - CELL && label([x, height + 0.85 * size], name[0], size, ink, { class: "coordinate" }),
      x < CELL && label([-0.85 * size, y], name.slice(1), size, ink, { class: "coordinate" }),
    ]);
    return svg("g", { "shape-rendering": "crispEdges" }, ...parts);
  }

  /**
   * Draws the board in a wooden frame. The piece of the last move slides from `from` to `to`.
   * @param {(piece: string) => SVGElement} draw
   * @param {string} [from]
   * @param {string} [to]
   */
  function framed(draw, from, to) {
    const rim = 1.7 * Math.min(coordinateSize(Math.max(width, height)), CELL);
    const frame = [-rim, -rim, width + 2 * rim, height + 2 * rim];
    const still = cells.filter(({ piece, name }) => piece !== "." && name !== to);
    const mover = cells.find(({ name }) => name === to);
    return picture(
      frame,
      `The board, by rows from the top: ${rows.join(" ")}`,
      box([...frame, 16], "var(--frame)"),
      squares([from ?? "", to ?? ""], "var(--frame-ink)"),
      ...still.map((cell) => at(cell.center, draw(cell.piece))),
      from && mover && moved(center(from), mover.center, draw(mover.piece)),
      from && mover && arrow(center(from), mover.center, 46),
    );
  }

  const tally = (/** @type {string} */ pieces) => cells.filter(({ piece }) => pieces.includes(piece)).length;
  return { cells, width, height, center, squares, framed, tally };
}
