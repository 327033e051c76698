// Draws the game of a rules program: its own picture or text if it has one, or else its JSON.
{
  /**
   * @typedef {object} Panel
   * @property {number | null} seat This is null for the one view of an open game.
   * @property {unknown} [view]
   * @property {string} [text]
   * @property {string} [svg]
   */

  /** A view can be megabytes long, so a panel shows at most this many cells and values. */
  const MAX_PARTS = 2500;

  /** The cells of a small board are no wider than this. */
  const MAX_CELL_REM = 5.5;

  /**
   * @param {unknown} value
   * @returns {value is Record<string, unknown>}
   */
  const isNested = (value) => typeof value === "object" && value !== null;

  /** @param {string} text */
  const textBlock = (text) => html("pre", { class: text.includes("\n") ? "lines" : undefined }, text);

  /**
   * Draws any JSON value.
   * @param {unknown} value
   * @param {{left: number}} budget The number of values that may still be drawn.
   * @returns {Element}
   */
  function fields(value, budget) {
    budget.left--;
    if (typeof value === "string" && value.trim()) return textBlock(value);
    const entries = isNested(value) ? Object.entries(value) : [];
    if (!entries.length) return html("code", { class: value === null ? "quiet" : undefined }, JSON.stringify(value));

    const isList = Array.isArray(value);
    const isFlat = isList && !value.some(isNested);
    const list = isList ? html("ol", { class: isFlat ? "flat" : "nested", start: 0 }) : html("dl");
    for (const [index, [key, item]] of entries.entries()) {
      if (budget.left <= 0) {
        list.append(html(isList ? "li" : "dt", { class: "quiet" }, `and ${entries.length - index} more`));
        break;
      }
      if (isList) list.append(html("li", {}, fields(item, budget)));
      else list.append(html("dt", {}, key), html("dd", {}, fields(item, budget)));
    }
    return list;
  }

  /**
   * Returns the cells of a view's `board` by rows, if that is a list of equally long strings.
   * @param {unknown} view
   */
  function cellsOf(view) {
    const board = isNested(view) && view.board;
    if (!Array.isArray(board) || !board.every((row) => typeof row === "string")) return null;
    const rows = board.map((row) => [...row]);
    const size = rows.length * (rows[0]?.length ?? 0);
    return size > 0 && size <= MAX_PARTS && rows.every((row) => row.length === rows[0].length) ? rows : null;
  }

  /**
   * @param {string | number} text
   * @param {string} color
   */
  const disc = (text, color) => svg("g", {}, svg("circle", { r: 40, fill: color }), label([0, 0], text, 46, "#fff"));

  /**
   * @param {string[][]} rows
   * @param {string[][] | null} before The cells that differ from these are lit.
   */
  function pieceGrid(rows, before) {
    const frame = [-12, -12, rows[0].length * CELL + 24, rows.length * CELL + 24];
    const cells = rows.flatMap((row, y) =>
      row.map((piece, x) => {
        // Steps of the golden angle give neighbouring characters very different hues.
        const color = `oklch(50% 0.15 ${((piece.codePointAt(0) ?? 0) * 137.5 + 330) % 360})`;
        return at(
          [(x + 0.5) * CELL, (y + 0.5) * CELL],
          box([-50, -50, CELL, CELL], (x + y) % 2 ? "var(--square-dark)" : "var(--square-light)"),
          before && before[y]?.[x] !== piece && box([-47, -47, 94, 94], "var(--lit)", { stroke: "var(--mark)", "stroke-width": 6 }),
          !". ".includes(piece) && disc(piece, color),
        );
      }),
    );
    const description = `The board, by rows from the top: ${rows.map((row) => row.join("")).join(" ")}`;
    const grid = picture(frame, description, box([...frame, 12], "var(--frame)"), ...cells);
    grid.style.maxWidth = `${rows[0].length * MAX_CELL_REM}rem`;
    return grid;
  }

  /**
   * Each seat keeps its image, which shows the old picture until the new one is ready.
   * @type {Map<number | null, HTMLImageElement>}
   */
  const images = new Map();

  /**
   * As an image, an SVG runs no script, loads nothing, has no links and cannot style the page.
   * @param {Panel} panel
   * @param {string} source
   */
  function inertImage({ seat, text }, source) {
    const image = images.get(seat) ?? html("img");
    images.set(seat, image);
    // An image needs the namespace, which people often leave out since HTML does not.
    const whole = source.replace(/<svg(?![^>]*\sxmlns\s*=)/, '<svg xmlns="http://www.w3.org/2000/svg"');
    image.alt = text ?? "The picture from the rules program, which is shown if it is valid SVG.";
    image.src = `data:image/svg+xml,${encodeURIComponent(whole)}`;
    return image;
  }

  /**
   * @param {Panel} panel
   * @param {Panel} [before]
   * @returns {Child[]}
   */
  function content(panel, before) {
    if (panel.svg) return [inertImage(panel, panel.svg)];
    if (panel.view === undefined) return [textBlock(panel.text ?? "")];
    const [rows, budget] = [cellsOf(panel.view), { left: MAX_PARTS }];
    if (!rows) return [fields(panel.view, budget)];
    const rest = Object.entries(panel.view ?? {}).filter(([key]) => key !== "board");
    return [pieceGrid(rows, cellsOf(before?.view)), rest.length > 0 && fields(Object.fromEntries(rest), budget)];
  }

  /** @type {Drawing<{panels?: Panel[]} | undefined>} */
  const drawing = {
    board({ state, last, toMove, viewer, names }) {
      const shown = (state?.panels ?? []).filter(({ seat }) => seat === null || (viewer ?? seat) === seat);
      const panels = shown.map((panel) =>
        html(
          "div",
          { class: panel.seat !== null && panel.seat === toMove ? "panel active" : "panel" },
          panel.seat !== null && html("h3", {}, `View of seat ${panel.seat} · `, html("span", { class: "name quiet" }, names[panel.seat])),
          ...content(panel, last?.before?.panels?.find(({ seat }) => seat === panel.seat)),
        ),
      );
      return html("div", { class: "panels" }, ...panels);
    },
    token: (seat) => disc(seat, "#5b6472"),
    caption: ({ last }) => (last ? `Last move: ${last.move}` : "The start"),
  };
  drawings.rules = drawing;
}
