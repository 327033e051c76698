// The replay viewer. The address holds the ply and the seat, so that a link can lead to either.

/** @param {number} us */
function duration(us) {
  if (us < 1000) return `${us}µs`;
  const [number, unit] = us < 999_500 ? [us / 1e3, "ms"] : [us / 1e6, "s"];
  return `${number.toFixed(number < 9.95 ? 1 : 0)}${unit}`;
}

/**
 * Returns the paragraphs that say who won and why.
 * @param {Replay} replay
 */
function resultText({ seats, ending }) {
  const firsts = seats.filter((seat) => seat.rank === 1).map((seat) => seat.name);
  const shared = firsts.length === seats.length ? "A draw." : `${firsts.join(" and ")} share first place.`;
  const forfeits = seats.map(({ name, forfeit }) => {
    if (!forfeit) return null;
    const when = forfeit.ply === null ? "before the start" : `at ply ${forfeit.ply}`;
    const cause = forfeit.detail && `: ${forfeit.detail}`;
    return html("p", { class: "cause" }, `${name} forfeits ${when} (${forfeit.kind})${cause}`);
  });
  return [html("p", {}, html("strong", {}, firsts.length === 1 ? `${firsts[0]} wins.` : shared), " ", ending), ...forfeits];
}

/**
 * Starts the viewer. A replay's file calls this, or else the page that holds the replay does.
 * @param {Replay} replay
 */
function showReplay(replay) {
  const { seats, moves, to_move: movers } = replay;
  const drawing = drawings[replay.game];
  const stateAt = unpack(replay);
  const names = seats.map((seat) => seat.name);
  const secret = new Set(replay.secret);
  const [scrubber, speed, viewAs] = [byId("scrubber", HTMLInputElement), byId("speed", HTMLSelectElement), byId("view-as", HTMLSelectElement)];
  let ply = 0;
  let timer = 0;

  const viewer = () => (viewAs.value ? Number(viewAs.value) : null);

  /**
   * Without its rules, a replay does not know whose move it is.
   * @param {number} index
   * @returns {SeatResult | undefined}
   */
  const moverOf = (index) => seats[movers[index] ?? -1];

  const seesAllOf = (/** @type {number} */ index) => viewer() === null || viewer() === movers[index];

  /** @param {number} index */
  const seenMove = (index) => (secret.has(index) && !seesAllOf(index) ? null : moves[index]);

  /** @param {number} index */
  function moveCell(index) {
    const move = seenMove(index);
    const tag = (move === null || secret.has(index)) && html("span", { class: "tag" }, "secret");
    const mistake = replay.analysis?.mistakes.find((each) => each.ply === index);
    const mark = mistake && html("span", { class: "tag bad" }, mistake.exact ? "mistake" : "mistake?");
    return html("span", {}, move !== null && html("code", {}, move), tag && " ", tag, mark && " ", mark);
  }

  /** @param {number} index */
  function wasPlayedByReferee(index) {
    const forfeit = moverOf(index)?.forfeit ?? null;
    return index < replay.opening_plies || (forfeit !== null && index >= (forfeit.ply ?? 0));
  }

  /** What a bot says of its move can give its cards away. */
  const infoOf = (/** @type {number} */ index) => (seesAllOf(index) ? replay.info[index] : undefined);

  function listMoves() {
    const items = moves.map((_, index) =>
      html(
        "li",
        { "data-ply": index + 1 },
        html("span", { class: "quiet" }, String(index)),
        html("span", { class: "name" }, moverOf(index)?.name),
        moveCell(index),
        html("span", { class: "quiet" }, wasPlayedByReferee(index) ? "random" : index in replay.times_us && duration(replay.times_us[index])),
        infoOf(index) && html("span", { class: "info" }, infoOf(index)),
      ),
    );
    filled(fill("moves"), {}, items);
  }

  /**
   * @param {SeatResult} player
   * @param {number} seat
   * @param {Scene<unknown>} scene
   */
  function seatCard({ name, role, page, rank, score, forfeit }, seat, scene) {
    const isOver = ply === moves.length;
    const isMoving = !isOver && scene.toMove === seat;
    const result = `${ordinal(rank)}${score === null ? "" : ` · ${scoreText(score)}`}`;
    return html(
      "li",
      { class: isMoving || (isOver && rank === 1) ? "seat active" : "seat" },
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
    const item = list.children[ply - 1];
    item?.setAttribute("aria-current", "step");
    // Only the list scrolls, because on a phone the page must stay on the board.
    list.scrollTop = item instanceof HTMLElement ? item.offsetTop - (list.clientHeight - item.offsetHeight) / 2 : 0;
  }

  /** @param {number} target */
  function show(target) {
    const previous = ply;
    ply = Math.max(0, Math.min(moves.length, Math.trunc(target) || 0));
    const last = ply ? { move: seenMove(ply - 1) ?? "(secret)", seat: movers[ply - 1] ?? 0, before: stateAt(ply - 1, viewer()) } : null;
    const scene = { state: stateAt(ply, viewer()), final: stateAt(moves.length, viewer()), last, toMove: movers[ply], viewer: viewer(), names };
    const board = fill("board", drawing.board(scene));
    if (ply === previous + 1 && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
      for (const piece of board.querySelectorAll("[data-from]")) {
        const timing = { duration: Math.min(220, Number(speed.value) * 0.8), easing: "ease-out" };
        piece.animate({ translate: [piece.getAttribute("data-from") ?? "0", "0 0"] }, timing);
      }
    }
    if (replay.analysis) showAnalysis(replay, replay.analysis, scene, ply, go);
    fill("seats", ...seats.map((player, seat) => seatCard(player, seat, scene)));
    fill("caption", drawing.caption(scene));
    fill("counter", `${ply} / ${moves.length}`);
    fill("ending", ...(ply === moves.length || replay.notice ? resultText(replay) : []));
    scrubber.value = String(ply);
    markMove();
  }

  /** Browsers limit how often the address may change, so this is not called while playing or dragging. */
  function writeAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    address.set("ply", String(ply));
    if (viewAs.value) address.set("as", viewAs.value);
    else address.delete("as");
    history.replaceState(null, "", `#${address}`);
  }

  /** @param {boolean} isPlaying */
  function setPlaying(isPlaying) {
    clearInterval(timer);
    const step = () => (ply + 1 < moves.length ? show(ply + 1) : go(moves.length));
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
    const address = new URLSearchParams(location.hash.slice(1));
    viewAs.value = address.get("as") ?? "";
    viewAs.selectedIndex = Math.max(viewAs.selectedIndex, 0);
    setPlaying(false);
    listMoves();
    show(Number(address.get("ply")));
  }

  function playOrPause() {
    if (timer) return go(ply);
    show(ply === moves.length ? 0 : ply + 1);
    setPlaying(true);
  }

  /** @type {[button: string, key: string, act: () => void][]} */
  const actions = [
    ["start", "Home", () => go(0)],
    ["back", "ArrowLeft", () => go(ply - 1)],
    ["play", " ", playOrPause],
    ["forward", "ArrowRight", () => go(ply + 1)],
    ["end", "End", () => go(moves.length)],
  ];
  for (const [button, , act] of actions) byId(button, HTMLElement).addEventListener("click", act);
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTaken = target instanceof Element && target.matches(key === " " ? "button, select, summary" : "select");
    const action = actions.find(([, each]) => each === key);
    if (!action || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action[2]();
  });
  byId("moves", HTMLElement).addEventListener("click", ({ target }) => {
    const item = target instanceof Element && target.closest("li");
    if (item) go(Number(item.dataset.ply));
  });
  scrubber.max = String(moves.length);
  scrubber.addEventListener("input", () => {
    setPlaying(false);
    show(scrubber.valueAsNumber);
  });
  scrubber.addEventListener("change", writeAddress);
  speed.addEventListener("change", () => setPlaying(timer !== 0));
  viewAs.addEventListener("change", () => {
    listMoves();
    go(ply);
  });
  addEventListener("hashchange", followAddress);

  if (replay.only_seat === null) viewAs.add(new Option("everyone", ""));
  seats.forEach(({ name, debug }, seat) => {
    if (replay.only_seat === seat || (replay.only_seat === null && !replay.notice)) viewAs.add(new Option(`seat ${seat}: ${name}`, String(seat)));
    if (debug) {
      const summary = html("summary", {}, `Debug output of seat ${seat}, ${name}`);
      byId("debug", HTMLElement).append(html("details", {}, summary, html("pre", {}, debug)));
    }
  });
  document.title = `${names.join(" v ")} · ${replay.title}`;
  fill("title", replay.title);
  fill("about", replay.about);
  fill("notice", replay.notice);
  byId("viewer", HTMLElement).dataset.game = replay.game;
  byId("viewer", HTMLElement).hidden = false;
  followAddress();
}

/** Shows the replay that the page holds, or else the one that its address names. */
function openReplay() {
  const held = document.getElementById("replay");
  if (held) return showReplay(JSON.parse(held.textContent ?? ""));
  const named = () => new URLSearchParams(location.hash.slice(1)).get("match") ?? "";
  const key = named();
  const missing = () => fill("about", "This report has no such replay. The league page lists those that it has.");
  addEventListener("hashchange", () => named() !== key && location.reload());
  if (!/^[0-9a-f]+$/.test(key)) return void missing();
  const script = html("script", { src: `replays/${key}.js` });
  script.addEventListener("error", missing);
  document.head.append(script);
}

addEventListener("DOMContentLoaded", () => document.getElementById("viewer") && openReplay());
