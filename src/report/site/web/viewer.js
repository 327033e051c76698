// The replay viewer. The address holds the ply and the seat, so that a link can lead to either.

/** Browsers limit how often the address may change, so during playback it waits this long. */
const ADDRESS_PERIOD_MS = 350;

/** A name with more characters than this gets a line of its own in the list of moves. */
const LONG_NAME = 14;

/** Aborting this stops the replay that the viewer has now. */
let shownReplay = new AbortController();

/**
 * Shows a replay in the viewer, in place of any that it has.
 * @param {Replay} replay
 */
function showReplay(replay) {
  shownReplay.abort();
  shownReplay = new AbortController();
  const { signal } = shownReplay;
  const { seats, moves } = replay;
  const drawing = drawings[replay.game];
  const stateAt = unpack(replay);
  const [scrubber, speed, viewAs] = [byId("scrubber", HTMLInputElement), byId("speed", HTMLSelectElement), byId("view-as", HTMLSelectElement)];
  let story = narrator(replay, null);
  let ply = 0;
  let timer = 0;
  let addressTimer = 0;

  const viewer = () => (viewAs.value ? Number(viewAs.value) : null);

  /** Lists the moves and the debug output that the chosen seat may know. */
  function changeSeat() {
    story = narrator(replay, viewer());
    filled(fill("moves"), {}, story.rows());
    const outputs = seats.map(({ name, debug }, seat) => {
      const summary = html("summary", {}, `Debug output of seat ${seat}, ${name}`);
      return debug && (viewer() ?? seat) === seat && html("details", {}, summary, html("pre", {}, debug));
    });
    fill("debug", ...outputs);
  }

  /**
   * @param {SeatResult} player
   * @param {number} seat
   * @param {Scene<unknown>} scene
   */
  function seatCard({ name, role, page, rank, score, forfeit }, seat, scene) {
    const isOver = ply === moves.length;
    const isMoving = !isOver && scene.toMove === seat;
    const isOut = seats.every((each) => each.forfeit && each.rank === 1);
    const result = `${isOut ? "out" : ordinal(rank)}${score === null ? "" : ` · ${scoreText(score)}`}`;
    return html(
      "li",
      { class: isMoving || (isOver && rank === 1 && !isOut) ? "seat active" : "seat" },
      picture([-44, -44, 88, 88], role, drawing.token(seat, scene)),
      html("div", { class: "who" }, html(page ? "a" : "span", { class: "name", href: page ?? undefined }, name), html("span", { class: "quiet" }, role)),
      forfeit && ply >= (forfeit.ply ?? 0) && html("span", { class: "tag bad" }, forfeit.kind),
      (isOver || isMoving) && html("span", { class: "tag" }, isOver ? result : "to move"),
      drawing.hand && html("div", { class: "hand" }, ...drawing.hand(seat, scene)),
    );
  }

  function markMove() {
    const list = byId("moves", HTMLElement);
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = list.querySelector(`[data-ply="${ply}"]`);
    item?.setAttribute("aria-current", "step");
    // Only the list scrolls, because on a phone the page must stay on the board.
    list.scrollTop = item instanceof HTMLElement ? item.offsetTop - (list.clientHeight - item.offsetHeight) / 2 : 0;
  }

  /** @param {number} target */
  function show(target) {
    const previous = ply;
    ply = Math.max(0, Math.min(moves.length, Math.trunc(target) || 0));
    const scene = sceneAt(replay, stateAt, ply, viewer());
    const board = fill("board", drawing.board(scene));
    if (ply === previous + 1) slidePieces(board, Math.min(220, Number(speed.value) * 0.8));
    if (replay.analysis) showAnalysis(replay, replay.analysis, scene, ply, go);
    fill("seats", ...seats.map((player, seat) => seatCard(player, seat, scene)));
    fill("caption", drawing.caption(scene));
    fill("counter", `${ply} / ${moves.length}`);
    const showsResult = ply === moves.length || Boolean(replay.notice);
    const result = showsResult && html("p", {}, html("strong", {}, verdict(replay)), " ", replay.ending);
    fill("last-move", ...story.lastMove(ply));
    fill("verdict", story.forfeitsAt(ply), " ", showsResult && verdict(replay));
    morph(byId("ending", HTMLElement), result ? [result, ...story.causes(moves.length)] : story.causes(ply));
    scrubber.value = String(ply);
    markMove();
  }

  function writeAddress() {
    clearTimeout(addressTimer);
    addressTimer = 0;
    reportAddress([]);
    const address = new URLSearchParams(location.hash.slice(1));
    address.set("ply", String(ply));
    if (viewAs.value) address.set("as", viewAs.value);
    else address.delete("as");
    history.replaceState(null, "", `#${address}`);
  }

  /** @param {number} target */
  function passThrough(target) {
    show(target);
    addressTimer ||= setTimeout(writeAddress, ADDRESS_PERIOD_MS);
  }

  /** @param {boolean} isPlaying */
  function setPlaying(isPlaying) {
    clearInterval(timer);
    const step = () => (ply + 1 < moves.length ? passThrough(ply + 1) : go(moves.length));
    timer = isPlaying ? setInterval(step, Number(speed.value)) : 0;
    fill("play", isPlaying ? "Pause" : "Play");
  }

  /** @param {number} target */
  function go(target) {
    setPlaying(false);
    show(target);
    writeAddress();
  }

  function followAddress() {
    clearTimeout(addressTimer);
    addressTimer = 0;
    const address = new URLSearchParams(location.hash.slice(1));
    const [seat, asked] = [address.get("as"), address.get("ply")];
    viewAs.value = seat ?? "";
    const isKnown = viewAs.selectedIndex >= 0;
    if (!isKnown) viewAs.selectedIndex = 0;
    setPlaying(false);
    changeSeat();
    show(Number(asked));
    reportAddress([
      Boolean(seat) && !isKnown && `This replay has no view of seat “${seat}”, so this is the view of ${viewAs.options[0].text}.`,
      Boolean(asked) && Number(asked) !== ply && `This match has no ply “${asked}”, so this is ply ${ply}.`,
    ]);
  }

  function playOrPause() {
    if (timer) return go(ply);
    show(ply === moves.length ? 0 : ply + 1);
    writeAddress();
    setPlaying(true);
  }

  /** @type {(target: EventTarget, type: string, act: (event: Event) => void) => void} */
  const on = (target, type, act) => target.addEventListener(type, act, { signal });
  /** @type {Parameters<bindControls>[0]} */
  const actions = [
    ["start", "Home", () => go(0)],
    ["back", "ArrowLeft", () => go(ply - 1)],
    ["play", " ", playOrPause],
    ["forward", "ArrowRight", () => go(ply + 1)],
    ["end", "End", () => go(moves.length)],
  ];
  bindControls(actions, byId("stage", HTMLElement), signal);
  on(byId("moves", HTMLElement), "click", ({ target }) => {
    const item = target instanceof Element && target.closest("li");
    if (item) go(Number(item.dataset.ply));
  });
  scrubber.max = String(moves.length);
  on(scrubber, "input", () => {
    setPlaying(false);
    passThrough(scrubber.valueAsNumber);
  });
  on(scrubber, "change", writeAddress);
  on(speed, "change", () => setPlaying(timer !== 0));
  on(viewAs, "change", () => {
    changeSeat();
    go(ply);
  });
  on(window, "hashchange", followAddress);
  signal.addEventListener("abort", () => [timer, addressTimer].forEach(clearTimeout));

  fill("view-as", replay.only_seat === null && new Option("everyone", ""));
  seats.forEach(({ name }, seat) => {
    if (replay.only_seat === seat || (replay.only_seat === null && !replay.notice)) viewAs.add(new Option(`seat ${seat}: ${name}`, String(seat)));
  });
  document.title = `${seats.map((seat) => seat.name).join(" v ")} · ${replay.title}`;
  byId("moves", HTMLElement).classList.toggle("long-names", seats.some(({ name }) => name.length > LONG_NAME));
  fill("title", replay.title);
  fill("about", replay.about);
  fill("notice", ...(replay.notice ? prose(replay.notice) : []));
  byId("viewer", HTMLElement).dataset.game = replay.game;
  byId("viewer", HTMLElement).hidden = false;
  followAddress();
}

/**
 * Shows the replay that a site's address names. The match is in the query, so that any `#ply=…` can
 * follow it.
 */
async function openSiteReplay() {
  const query = new URLSearchParams(location.search);
  // Older links have the match after the #.
  const moveToQuery = () => {
    const rest = new URLSearchParams(location.hash.slice(1));
    const match = rest.get("match");
    rest.delete("match");
    if (match === null) return false;
    if (match === query.get("match")) location.replace(`#${rest}`);
    else location.replace(`?${new URLSearchParams({ match })}#${rest}`);
    return match !== query.get("match");
  };
  if (moveToQuery()) return;
  addEventListener("hashchange", moveToQuery);
  if (query.has("list")) byId("way-back", HTMLAnchorElement).href = `index.html#matches?${query.get("list")}`;
  const replay = await loadReplay(query.get("match") ?? "");
  if (replay) showReplay(replay);
  else fill("about", "This report has no such replay. The league page lists those that it has.");
}

addEventListener("DOMContentLoaded", () => {
  const held = document.getElementById("replay");
  if (held) showReplay(JSON.parse(held.textContent ?? ""));
  else if (document.getElementById("way-back")) openSiteReplay();
});
