// Decides which matches the league page lists. The filters are kept in the address alone, so that a
// link or the Back button can set them.

/**
 * One match. Bots, tables and events are given by their indexes in the `MatchList`.
 * @typedef {[line: number, table: number, bots: number[], ranks: number[], scores: number[],
 *   forfeits: [seat: number, kind: string][], round: number | null, id: string | null,
 *   event: number | null]} Row
 */

/**
 * @typedef {object} MatchList
 * @property {string[]} parts The keys of the files that hold all but the last rows.
 * @property {{name: string, key: string}[]} bots
 * @property {{key: string, number: number | null, title: string, elos: Record<number, number>}[]} tables
 * @property {string[]} events This is empty unless the league has several.
 * @property {Record<number, string>} replays The key of each embedded replay, by line.
 * @property {number} upset_elo
 * @property {boolean} is_latest_first
 */

/** @typedef {Record<string, [value: string, text: string][]>} Choices */

/**
 * Returns what each of the filters with a list can be set to.
 * @param {MatchList} list
 * @param {Row[]} rows
 * @returns {Choices}
 */
function filterChoices({ bots, tables, events }, rows) {
  /** @type {<T>(items: T[], choice: (item: T, index: number) => [string, string]) => [string, string][]} */
  const each = (items, choice) => items.map(choice);
  const names = each(bots, ({ key, name }) => [key, name]).sort((a, b) => a[1].localeCompare(b[1], "en", { numeric: true }));
  const kinds = new Set(rows.flatMap((row) => row[5].map(([, kind]) => kind)));
  const inPageOrder = tables.toSorted((a, b) => (a.number ?? tables.length) - (b.number ?? tables.length));
  return {
    bot: names,
    opponent: names,
    game: each(inPageOrder, ({ key, title }) => [key, title]),
    event: each(events, (title, event) => [String(event), title]),
    result: each(["win", "draw", "loss", "upset"], (result) => [result, result]),
    forfeit: [["no", "none"], ["yes", "some"], ...each([...kinds].sort(), (kind) => [`by-${kind}`, kind])],
    replay: [["yes", "embedded"]],
  };
}

/**
 * Reads the filters from an address. Those that cannot be followed are left out, and explained.
 * @param {URLSearchParams} given
 * @param {MatchList} list
 * @param {Choices} choices
 */
function readFilters(given, list, choices) {
  const filters = new URLSearchParams();
  const problems = [];
  for (const [name, written] of given) {
    // Older links give a table by its number, and people type a bot's name.
    const table = name === "game" && list.tables.find(({ number }) => String(number) === written);
    const bot = ["bot", "opponent"].includes(name) && list.bots.find((each) => each.name === written);
    const value = (table || bot || { key: written }).key;
    const isCount = (name === "round" || name === "page") && /^[1-9]\d*$/.test(value);
    if (isCount || (Object.hasOwn(choices, name) && choices[name].some(([each]) => each === value))) filters.set(name, value);
    else if (value) problems.push(`The address asks for the ${name} “${value}”, which this report does not have, so that is left out.`);
  }
  if (filters.get("result") === "loss" && !filters.has("bot")) {
    filters.delete("result");
    problems.push("The address asks for losses but names no bot, so that is left out.");
  }
  return { filters, problems };
}

/**
 * Returns the seat that won the match although it was rated well below another, or else -1.
 * @param {Row} row
 * @param {MatchList} list
 */
function upsetWinner([, table, seats, ranks], { tables, upset_elo: gap }) {
  const winner = ranks.indexOf(1);
  const elos = seats.map((bot) => tables[table].elos[bot]);
  return winner === ranks.lastIndexOf(1) && Math.max(...elos) - elos[winner] >= gap ? winner : -1;
}

/**
 * Returns the result for `seat`. If `other` is a seat, it counts as the crosstable does. If not, it
 * counts as the rating table does.
 * @param {number[]} ranks
 * @param {number} seat
 * @param {number} other
 */
function resultFor(ranks, seat, other) {
  if (other >= 0) return ["win", "draw", "loss"][Math.sign(ranks[seat] - ranks[other]) + 1];
  if (seat >= 0 && ranks[seat] > 1) return "loss";
  return ranks.indexOf(1) === ranks.lastIndexOf(1) ? "win" : "draw";
}

/**
 * With an opponent and no bot, a result is that of whoever did best against the opponent.
 * @param {number} opponent
 * @param {number[]} ranks
 */
function bestSeatBut(opponent, ranks) {
  const others = ranks.with(opponent, Infinity);
  return others.indexOf(Math.min(...others));
}

/**
 * @param {URLSearchParams} filters
 * @param {MatchList} list
 * @returns {(row: Row) => boolean}
 */
function matchFilter(filters, list) {
  const [bot, opponent] = ["bot", "opponent"].map((name) => list.bots.findIndex(({ key }) => key === filters.get(name)));
  const { game, event, round, result, forfeit, replay } = Object.fromEntries(filters);
  return (row) => {
    const [line, table, seats, ranks, , forfeits, ownRound, , ownEvent] = row;
    const seat = seats.indexOf(bot);
    const other = seats.findIndex((each, place) => each === opponent && place !== seat);
    if ((bot >= 0 && seat < 0) || (opponent >= 0 && other < 0)) return false;
    if ((game && list.tables[table].key !== game) || (replay && !(line in list.replays))) return false;
    if ((round && String(ownRound) !== round) || (event && String(ownEvent) !== event)) return false;
    const own = seat < 0 && other >= 0 ? bestSeatBut(other, ranks) : seat;
    if (result === "upset") {
      const winner = upsetWinner(row, list);
      if (winner < 0 || (own >= 0 && winner !== own)) return false;
    } else if (result && resultFor(ranks, own, other) !== result) return false;
    const kinds = forfeits.filter(([by]) => bot < 0 || by === seat).map(([, kind]) => kind);
    if (forfeit?.startsWith("by-")) return kinds.includes(forfeit.slice(3));
    return !forfeit || kinds.length > 0 === (forfeit === "yes");
  };
}
