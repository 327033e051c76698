// Shows the league page's list of matches. Its filters are kept in the address, so that a link can
// set them.

/**
 * One match. Bots and tables are given by their indexes in the list's own `bots` and `tables`.
 * @typedef {[line: number, table: number, bots: number[], ranks: number[], scores: number[],
 *   forfeits: [seat: number, kind: string][], upset: 0 | 1, round: number | null,
 *   id: string | null]} Row
 */

/**
 * @typedef {object} MatchList
 * @property {Row[]} rows
 * @property {{name: string, key: string}[]} bots
 * @property {string[]} tables
 * @property {Record<number, string>} replays The key of each embedded replay, by line.
 */

/**
 * Shows the list. The file matches.js calls this when it loads.
 * @param {MatchList} list
 */
function showMatches({ rows, bots, tables, replays }) {
  const PAGE = 25;
  const ADDRESS = "#matches?";
  const form = byId("filters", HTMLFormElement);
  const selects = [...form.querySelectorAll("select")];
  const select = (/** @type {string} */ name) => byId(`filter-${name}`, HTMLSelectElement);
  let found = rows;
  let first = 0;

  /**
   * Returns the result for `seat`. If `other` is a seat, it counts as the crosstable does. If
   * not, it counts as the rating table does.
   * @param {number[]} ranks
   * @param {number} seat
   * @param {number} other
   */
  function result(ranks, seat, other) {
    if (other >= 0) return ["win", "draw", "loss"][Math.sign(ranks[seat] - ranks[other]) + 1];
    if (seat >= 0 && ranks[seat] > 1) return "loss";
    return ranks.indexOf(1) === ranks.lastIndexOf(1) ? "win" : "draw";
  }

  function filter() {
    const [bot, opponent] = ["bot", "opponent"].map((name) => select(name).selectedIndex - 1);
    const table = select("game").selectedIndex - 1;
    const [wanted, forfeit, replay] = ["result", "forfeit", "replay"].map((n) => select(n).value);
    found = rows.filter(([line, game, seats, ranks, , forfeits, upset]) => {
      const seat = seats.indexOf(bot);
      const other = seats.findIndex((each, place) => each === opponent && place !== seat);
      if ((bot >= 0 && seat < 0) || (opponent >= 0 && other < 0)) return false;
      if ((table >= 0 && game !== table) || (replay && !(line in replays))) return false;
      const outcome = wanted === "upset" ? upset && wanted : result(ranks, seat, bot < 0 ? -1 : other);
      if (wanted && outcome !== wanted) return false;
      const kinds = forfeits.filter(([by]) => bot < 0 || by === seat).map(([, kind]) => kind);
      if (forfeit.startsWith("by-")) return kinds.includes(forfeit.slice(3));
      return !forfeit || kinds.length > 0 === (forfeit === "yes");
    });
    for (const option of select("result").options) {
      option.disabled = bot < 0 && option.value === "loss";
    }
    turnTo(0);
  }

  /** @param {Row} row */
  function players([, , seats, ranks, scores, forfeits]) {
    return seats.map((bot, seat) => {
      const forfeit = forfeits.find(([by]) => by === seat);
      const isDraw = ranks.every((rank) => rank === 1);
      return html(
        "span",
        { class: ranks[seat] === 1 && !isDraw ? "player first" : "player" },
        html("span", { class: "place" }, isDraw ? "draw" : ordinal(ranks[seat])),
        html("a", { class: "name", href: `bots/${bots[bot].key}.html` }, bots[bot].name),
        scores.some((score) => score !== 0 && score !== 1) && html("span", { class: "quiet" }, `(${scoreText(scores[seat])})`),
        forfeit && html("span", { class: "tag bad" }, forfeit[1]),
      );
    });
  }

  /** @param {Row} row */
  function tableRow(row) {
    const [line, table, , , , , upset, round, id] = row;
    const action = html("td", { class: "action" });
    const element = html(
      "tr",
      {},
      html("td", { class: "quiet wide" }, String(line)),
      html("td", { class: "text game" }, tables[table], upset === 1 && html("span", { class: "tag" }, "upset")),
      html("td", { class: "quiet wide" }, String(round ?? "")),
      html("td", { class: "text" }, html("div", { class: "players" }, ...players(row))),
      action,
    );
    if (line in replays) {
      action.append(html("a", { class: "button", href: `match.html#match=${replays[line]}` }, "Watch"));
    } else if (id !== null) {
      const command = html("code", {}, `palestra replay . --match ${id} --html match.html`);
      const cell = html("td", { class: "text", colspan: 5 }, "In the results folder, run ", command);
      const help = html("tr", { class: "command" }, cell);
      const button = html("button", { class: "plain", "aria-expanded": "false" }, "Command");
      button.addEventListener("click", () => {
        if (help.isConnected) help.remove();
        else element.after(help);
        button.ariaExpanded = String(help.isConnected);
      });
      action.append(button);
    }
    return element;
  }

  /** @param {number} start */
  function turnTo(start) {
    first = start;
    const page = found.slice(first, first + PAGE);
    const range = `${(first + 1).toLocaleString("en")}–${(first + page.length).toLocaleString("en")} of `;
    fill("rows", ...page.map(tableRow));
    fill("found", found.length > PAGE && range, count(found.length, "match", "matches"));
    byId("earlier", HTMLButtonElement).disabled = first === 0;
    byId("later", HTMLButtonElement).disabled = first + PAGE >= found.length;
  }

  function followAddress() {
    if (!location.hash.startsWith(ADDRESS)) return;
    const given = new URLSearchParams(location.hash.slice(ADDRESS.length));
    for (const each of selects) {
      each.value = given.get(each.name) ?? "";
      each.selectedIndex = Math.max(each.selectedIndex, 0);
    }
    filter();
    byId("matches", HTMLElement).scrollIntoView();
  }

  for (const name of ["bot", "opponent"]) {
    for (const bot of bots) select(name).add(new Option(bot.name, bot.key));
  }
  tables.forEach((title, table) => select("game").add(new Option(title, String(table))));
  const kinds = new Set(rows.flatMap((row) => row[5].map(([, kind]) => kind)));
  for (const kind of [...kinds].sort()) select("forfeit").add(new Option(kind, `by-${kind}`));

  form.addEventListener("change", () => {
    const chosen = selects.filter((each) => each.value).map((each) => [each.name, each.value]);
    history.replaceState(null, "", ADDRESS + new URLSearchParams(chosen));
    filter();
  });
  byId("earlier", HTMLElement).addEventListener("click", () => turnTo(first - PAGE));
  byId("later", HTMLElement).addEventListener("click", () => turnTo(first + PAGE));
  addEventListener("hashchange", followAddress);
  // A link to the address that the page already has would otherwise do nothing.
  addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement && target.hash === location.hash) followAddress();
  });
  filter();
  followAddress();
}
