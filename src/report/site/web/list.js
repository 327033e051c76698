// Shows the league page's list of matches.

/** @type {Map<string, Row[]>} */
const matchParts = new Map();

/**
 * Each file in matches/ calls this.
 * @param {string} key
 * @param {Row[]} rows
 */
function addMatches(key, rows) {
  matchParts.set(key, rows);
}

/** @type {ReturnType<startList> | undefined} */
let setMatches;

/** @type {MatchList | undefined} */
let latestList;

/**
 * The file matches.js calls this, and in a live report it does so again and again.
 * @param {MatchList} list
 * @param {Row[]} lastRows
 */
async function showMatches(list, lastRows) {
  latestList = list;
  const missing = list.parts.filter((key) => !matchParts.has(key));
  if (missing.length) await Promise.all(missing.map((key) => load(`matches/${key}.js`)));
  if (list !== latestList) return;
  if (!list.parts.every((key) => matchParts.has(key))) return reportAddress(["A part of the list is missing. Load the page again."]);
  const rows = [...list.parts.flatMap((key) => matchParts.get(key) ?? []), ...lastRows];
  if (list.is_latest_first) rows.reverse();
  if (setMatches) setMatches(list, rows);
  else setMatches = startList(list, rows);
}

/**
 * @param {Row} row
 * @param {MatchList} list
 */
function playersOf([, , seats, ranks, scores, forfeits], { bots }) {
  const level = forfeits.length === seats.length ? "out" : "draw";
  const isLevel = ranks.every((rank) => rank === 1);
  return seats.map((bot, seat) => {
    const forfeit = forfeits.find(([by]) => by === seat);
    return html(
      "span",
      { class: ranks[seat] === 1 && !isLevel ? "player first" : "player" },
      html("span", { class: "place" }, isLevel ? level : ordinal(ranks[seat])),
      html("a", { class: "name", href: `bots/${bots[bot].key}.html` }, bots[bot].name),
      scores.some((score) => score !== 0 && score !== 1) && html("span", { class: "quiet score", title: "Its score in the game" }, `(${scoreText(scores[seat])})`),
      forfeit && html("span", { class: "tag bad" }, forfeit[1]),
    );
  });
}

/**
 * Returns a match's row, and the one with its command if that is open.
 * @param {Row} row
 * @param {MatchList} list
 * @param {URLSearchParams} filters The viewer's link back leads to these.
 * @param {boolean} isOpen
 */
function tableRows(row, list, filters, isOpen) {
  const [line, table, , , , , round, id, event] = row;
  const replay = list.replays[line];
  const query = new URLSearchParams({ match: replay, ...(filters.size ? { list: String(filters) } : {}) });
  const command = id !== null && html("button", { class: "plain", value: line, "aria-expanded": String(isOpen) }, "Command");
  const title = list.events[event ?? -1] ?? list.tables[table].title;
  const element = html(
    "tr",
    { "data-key": line },
    html("td", { class: "quiet wide" }, String(line)),
    html("td", { class: "text game" }, title, upsetWinner(row, list) >= 0 && html("span", { class: "tag" }, "upset")),
    html("td", { class: "quiet round-number" }, String(round ?? "")),
    html("td", { class: "text" }, html("div", { class: "players" }, ...playersOf(row, list))),
    html("td", { class: "action" }, replay ? html("a", { class: "button", href: `match.html?${query}` }, "Watch") : command),
  );
  if (replay || !isOpen) return [element];
  const code = html("code", {}, `palestra replay . --match ${id} --html match.html`);
  const help = html("td", { class: "text", colspan: 5 }, "In the results folder, run ", code);
  return [element, html("tr", { class: "command", "data-key": `${line} command` }, help)];
}

/**
 * Shows the list, and makes its controls work. Returns a function that takes newer matches.
 * @param {MatchList} list
 * @param {Row[]} rows
 */
function startList(list, rows) {
  const PAGE = 25;
  const ADDRESS = "#matches?";
  const form = byId("filters", HTMLFormElement);
  const roundField = byId("filter-round", HTMLInputElement);
  /** These lines have their commands open. */
  const opened = new Set();
  let choices = filterChoices(list, rows);
  let filters = new URLSearchParams();
  let page = 1;

  function showForm() {
    for (const select of form.querySelectorAll("select")) {
      const all = [["", "any"], ...choices[select.name]];
      const isOff = (/** @type {string} */ value) => select.name === "result" && value === "loss" && !filters.has("bot");
      morph(select, all.map(([value, text]) => html("option", { value, "data-key": value, disabled: isOff(value) }, text)));
      const value = filters.get(select.name) ?? "";
      if (select.value !== value) select.value = value;
      if (select.parentElement) select.parentElement.hidden = all.length === 1;
    }
  }

  /** A phone may have no room for a very long name in its list, so the count below the matches names the bots in full. */
  function whoseMatches() {
    const [bot, opponent] = ["bot", "opponent"].map((name) => list.bots.find(({ key }) => key === filters.get(name))?.name);
    return `${bot ? ` of ${bot}` : ""}${opponent ? ` against ${opponent}` : ""}`;
  }

  function show() {
    const given = new URLSearchParams(location.hash.startsWith(ADDRESS) ? location.hash.slice(ADDRESS.length) : "");
    const read = readFilters(given, list, choices);
    filters = read.filters;
    const found = rows.filter(matchFilter(filters, list));
    const [asked, pages] = [Number(filters.get("page") ?? 1), Math.max(Math.ceil(found.length / PAGE), 1)];
    page = Math.min(asked, pages);
    reportAddress([...read.problems, asked > pages && `The list has no page ${asked}, so this is its last.`]);
    showForm();

    const first = (page - 1) * PAGE;
    const shown = found.slice(first, first + PAGE);
    keepingFocus(() => morph(byId("rows", HTMLElement), shown.flatMap((row) => tableRows(row, list, filters, opened.has(row[0])))));
    const range = `${(first + 1).toLocaleString("en")}–${(first + shown.length).toLocaleString("en")} of `;
    const status = `${pages > 1 ? range : ""}${count(found.length, "match", "matches")}${whoseMatches()}`;
    morph(byId("found", HTMLElement), [new Text(status)]);
    byId("earlier", HTMLButtonElement).disabled = page === 1;
    byId("later", HTMLButtonElement).disabled = page === pages;
  }

  /** @param {URLSearchParams} wanted */
  function setAddress(wanted) {
    history.replaceState(null, "", wanted.size ? ADDRESS + wanted : "#matches");
    show();
  }

  /** @param {string} id */
  function moveTo(id) {
    byId(id, HTMLElement).focus({ preventScroll: true });
    byId(id, HTMLElement).scrollIntoView();
  }

  /** @param {number} target */
  function turnTo(target) {
    if (target === 1) filters.delete("page");
    else filters.set("page", String(target));
    setAddress(filters);
    moveTo("match-table");
  }

  function followAddress() {
    show();
    roundField.value = filters.get("round") ?? "";
    if (location.hash.startsWith(ADDRESS)) moveTo("matches");
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", () => {
    const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value).map((pair) => pair.map(String)));
    if (!chosen.has("bot") && chosen.get("result") === "loss") chosen.delete("result");
    setAddress(chosen);
  });
  byId("rows", HTMLElement).addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    if (!opened.delete(Number(target.value))) opened.add(Number(target.value));
    show();
  });
  byId("earlier", HTMLElement).addEventListener("click", () => turnTo(page - 1));
  byId("later", HTMLElement).addEventListener("click", () => turnTo(page + 1));
  addEventListener("hashchange", followAddress);
  // A link to the address that the page already has would otherwise do nothing.
  addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement && target.href === location.href) followAddress();
  });
  followAddress();

  return (/** @type {MatchList} */ newList, /** @type {Row[]} */ newRows) => {
    [list, rows, choices] = [newList, newRows, filterChoices(newList, newRows)];
    show();
  };
}
