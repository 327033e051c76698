// Plays a finished knockout to a room, tie by tie. Nothing on the screen tells what is to come: not a
// later tie's bots, nor how many matches a tie or how many plies a match will have.

/**
 * @typedef {object} Tie
 * @property {string} stage
 * @property {string[]} names A bye has only one.
 * @property {number} winner
 * @property {[winner: number | null, replay: string | null][]} matches
 */

/**
 * @typedef {object} Knockout
 * @property {number} number
 * @property {string} title
 * @property {number} regular_matches A tie has this many matches, and more only if it is level.
 * @property {Tie[][]} rounds
 */

/**
 * One thing that the show does. `tie` counts the ties that are played, and `match` those of the tie.
 * @typedef {{kind: "opening" | "next" | "board" | "score" | "winner", tie: number, match: number}} ShowStep
 */

/** At the normal pace, each kind of step stays for this long. For a board, that is after its last ply. */
const HOLD_MS = { opening: 4000, next: 4000, board: 1500, score: 2200, winner: 5000 };

/** The moves of a match, or the results of a tie, speed up so as not to take much longer than this. */
const LONGEST_RUN_MS = 40_000;

const SMALLEST_TEXT_PX = 12;

/** @type {Record<string, number>} */
const PACES = { slow: 1.6, normal: 1, fast: 0.35 };

/**
 * @param {Tie[]} ties
 * @param {string} boards This says which matches are played on the board.
 * @returns {ShowStep[]}
 */
function showSteps(ties, boards) {
  /** @type {(kind: ShowStep["kind"], tie: number, match?: number) => ShowStep} */
  const step = (kind, tie, match = 0) => ({ kind, tie, match });
  const ofTie = (/** @type {Tie} */ { matches }, /** @type {number} */ tie) => [
    step("next", tie),
    ...matches.flatMap(([, replay], match) => {
      const hasBoard = replay && (boards === "all" || (boards === "first" && match === 0));
      return hasBoard ? [step("board", tie, match), step("score", tie, match)] : [step("score", tie, match)];
    }),
    step("winner", tie),
  ];
  return [step("opening", 0), ...ties.flatMap(ofTie)];
}

/**
 * Returns each side's points from the first `played` matches.
 * @param {Tie} tie
 * @param {number} played
 */
function tieScore({ matches }, played) {
  return [0, 1].map((side) => matches.slice(0, played).reduce((sum, [winner]) => sum + (winner === null ? 0.5 : Number(winner === side)), 0));
}

/**
 * Uncovers as much of the bracket as the decided ties give.
 * @param {HTMLElement} bracket
 * @param {Tie[][]} rounds
 * @param {Tie[]} decided
 * @param {Tie | null} current
 */
function uncoverBracket(bracket, rounds, decided, current) {
  const isOver = (/** @type {Tie} */ tie) => tie.names.length === 1 || decided.includes(tie);
  bracket.querySelectorAll(".stage-column").forEach((column, round) => {
    column.querySelectorAll(".tie").forEach((box, index) => {
      const tie = rounds[round][index];
      box.classList.toggle("decided", isOver(tie));
      box.classList.toggle("current", tie === current);
      box.querySelectorAll(".entrant").forEach((entrant, side) => {
        entrant.classList.toggle("known", round === 0 || isOver(rounds[round - 1][2 * index + side]));
      });
    });
  });
  fitBracket(bracket, rounds.findIndex((round) => round.some((tie) => tie === current)));
  bracket.querySelector(".current")?.scrollIntoView({ block: "center", inline: "center" });
}

/**
 * Makes the bracket's text smaller until all of it is on the screen. If that would be too small to
 * read, the rounds before `currentRound` give way, and what is still too large scrolls.
 * @param {HTMLElement} bracket
 * @param {number} currentRound
 */
function fitBracket(bracket, currentRound) {
  const [frame, columns] = [bracket.children[0], [...bracket.querySelectorAll(".stage-column")]];
  const fits = () => frame.scrollHeight <= frame.clientHeight && frame.scrollWidth <= frame.clientWidth;
  bracket.style.fontSize = "";
  const largest = parseFloat(getComputedStyle(bracket).fontSize);
  const smallest = Math.max(SMALLEST_TEXT_PX, largest / 2);
  for (let first = 0; first <= Math.max(currentRound, 0); first++) {
    columns.forEach((column, round) => column.toggleAttribute("hidden", round < first));
    for (let size = largest; size >= smallest; size *= 0.93) {
      bracket.style.fontSize = `${size}px`;
      if (fits()) return;
    }
  }
}

/**
 * Draws the two bots with their points.
 * @param {Tie} tie
 * @param {number} played
 * @param {(side: number) => Child} token
 */
function drawScoreboard(tie, played, token) {
  const side = (/** @type {number} */ index) => html("div", { class: "contender" }, token(index), html("span", { class: "name" }, tie.names[index]));
  fill("scoreboard", side(0), html("div", { id: "tie-score" }, tieScore(tie, played).join(" – ")), side(1));
}

/**
 * @param {Tie} tie
 * @param {boolean} isFinal
 */
function winnerText(tie, isFinal) {
  const score = tieScore(tie, tie.matches.length);
  const [own, other] = [score[tie.winner], score[1 - tie.winner]];
  const outcome = `${tie.names[tie.winner]} ${isFinal ? "is the champion" : "goes through"}, `;
  return [outcome, html("span", { class: "score" }, `${own}–${other}`), own === other && ", as the better seed"];
}

/** @param {Knockout[]} knockouts */
function startShow(knockouts) {
  const [stage, board] = [byId("show", HTMLElement), byId("show-board", HTMLElement)];
  const [events, pace, boards] = ["event", "pace", "boards"].map((id) => byId(id, HTMLSelectElement));
  const choices = () => new URLSearchParams({ event: events.value, pace: pace.value, boards: boards.value });
  const address = new URLSearchParams(location.hash.slice(1));
  const knockout = knockouts.find(({ number }) => String(number) === address.get("event")) ?? knockouts[0];
  events.value = String(knockout.number);
  const bracket = byId(`bracket-${knockout.number}`, HTMLElement);
  const ties = knockout.rounds.flat().filter((tie) => tie.names.length === 2);
  for (const select of [pace, boards]) {
    if ([...select.options].some(({ value }) => value === address.get(select.id))) select.value = address.get(select.id) ?? "";
  }
  let steps = showSteps(ties, boards.value);
  let [position, ply, timer, isPlaying] = [0, 0, 0, false];
  /** @type {{replay: Replay, stateAt: ReturnType<unpack>} | undefined} */
  let onBoard;

  const startOf = (/** @type {number} */ tie) => steps.findIndex((step) => step.kind === "next" && step.tie === tie);

  /** @param {number} played */
  function drawMatch(played) {
    const tie = ties[steps[position].tie];
    board.hidden = !onBoard;
    if (!onBoard) return drawScoreboard(tie, played, () => null);
    const { replay, stateAt } = onBoard;
    const [drawing, scene] = [drawings[replay.game], sceneAt(replay, stateAt, ply, null)];
    fill("show-board", drawing.board(scene));
    drawScoreboard(tie, played, (side) => {
      const seat = scene.names.indexOf(tie.names[side]);
      return picture([-44, -44, 88, 88], replay.seats[seat].role, drawing.token(seat, scene));
    });
  }

  function draw() {
    const { kind, tie: index, match } = steps[position];
    const [tie, isInMatch] = [ties[index], kind === "board" || kind === "score"];
    const which = match < knockout.regular_matches ? `Match ${match + 1}` : `Tie-break match ${match + 1 - knockout.regular_matches}`;
    const story = onBoard && narrator(onBoard.replay, null);
    const [winner] = tie.matches[match];
    /** @type {Record<ShowStep["kind"], () => Child[]>} */
    const announcements = {
      opening: () => [`${count(ties.length + 1, "bot", "bots")}, one champion`],
      next: () => [`Next: ${tie.names.join(" against ")}`],
      board: () => (story ? [`${which} · `, ...story.lastMove(ply), " ", story.forfeitsAt(ply)] : [which]),
      score: () => [`${which} · `, onBoard ? `${verdict(onBoard.replay)} ${story?.allForfeits()}` : winner === null ? "Nobody wins." : `${tie.names[winner]} wins.`],
      winner: () => winnerText(tie, index === ties.length - 1),
    };
    stage.dataset.step = position === steps.length - 1 ? "champion" : kind;
    fill("show-stage", kind === "opening" ? knockout.title : `${knockout.title} · the ${tie.stage}`);
    fill("announcement", ...announcements[kind]());
    bracket.hidden = isInMatch;
    byId("scoreboard", HTMLElement).hidden = !isInMatch;
    board.hidden = true;
    if (isInMatch) drawMatch(kind === "score" ? match + 1 : match);
    else uncoverBracket(bracket, knockout.rounds, ties.slice(0, kind === "winner" ? index + 1 : index), kind === "opening" ? null : tie);
  }

  const hasPliesLeft = () => steps[position].kind === "board" && ply < (onBoard?.replay.moves.length ?? 0);

  /** Waits for as long as the screen should stay as it is, and then goes on. */
  function schedule() {
    clearTimeout(timer);
    isPlaying &&= position < steps.length - 1;
    fill("play", isPlaying ? "Pause" : position === 0 ? "Start" : "Play");
    if (!isPlaying) return;
    const { kind } = steps[position];
    let hold = HOLD_MS[kind];
    if (hasPliesLeft()) hold = Math.max(200, Math.min(900, LONGEST_RUN_MS / (onBoard?.replay.moves.length ?? 1)));
    else if (kind === "score" && !onBoard) hold = Math.min(hold, LONGEST_RUN_MS / knockout.regular_matches);
    timer = setTimeout(hasPliesLeft() ? playPly : () => goTo(position + 1), hold * PACES[pace.value]);
  }

  function playPly() {
    ply++;
    draw();
    slidePieces(board, 180 * Math.min(PACES[pace.value], 1));
    schedule();
  }

  /** The address leads to the start of the tie, so that a reload gives nothing away. */
  function writeAddress() {
    const { kind, tie } = steps[position];
    const wanted = choices();
    if (kind !== "opening") wanted.set("tie", String(tie + 1));
    if (location.hash !== `#${wanted}`) history.replaceState(null, "", `#${wanted}`);
  }

  /** @param {number} target */
  async function goTo(target) {
    clearTimeout(timer);
    const previous = steps[position];
    position = Math.max(0, Math.min(steps.length - 1, target));
    const step = steps[position];
    if (previous.kind !== "board" || step.kind !== "score") onBoard = undefined;
    ply = onBoard?.replay.moves.length ?? 0;
    if (step.kind === "board") {
      const replay = await loadReplay(ties[step.tie].matches[step.match][1] ?? "");
      if (steps[position] !== step) return;
      onBoard = replay && { replay, stateAt: unpack(replay) };
    }
    reportAddress([]);
    writeAddress();
    draw();
    schedule();
  }

  function playOrPause() {
    isPlaying = !isPlaying;
    if (position === steps.length - 1) return void goTo(0);
    if (isPlaying && position === 0) return void goTo(1);
    schedule();
  }

  function back() {
    const { kind, tie } = steps[position];
    goTo(startOf(kind === "next" || kind === "opening" ? tie - 1 : tie));
  }

  const toggleFullScreen = () => void (document.fullscreenElement ? document.exitFullscreen() : stage.requestFullscreen());
  /** @type {Parameters<bindControls>[0]} */
  const actions = [
    ["show-back", "ArrowLeft", back],
    ["play", " ", playOrPause],
    ["show-next", "ArrowRight", () => void goTo(position + 1)],
    ["full-screen", "f", () => document.fullscreenEnabled && toggleFullScreen()],
  ];
  stage.tabIndex = -1;
  bindControls(actions, stage);
  byId("full-screen", HTMLElement).hidden = !document.fullscreenEnabled;
  pace.addEventListener("change", () => {
    writeAddress();
    schedule();
  });
  boards.addEventListener("change", () => {
    const { kind, tie } = steps[position];
    [steps, position] = [showSteps(ties, boards.value), 0];
    goTo(kind === "opening" ? 0 : startOf(tie));
  });
  events.addEventListener("change", () => {
    location.hash = String(choices());
  });
  addEventListener("hashchange", () => location.reload());
  addEventListener("resize", draw);

  position = Math.max(startOf(Number(address.get("tie")) - 1), 0);
  draw();
  schedule();
  const found = { event: String(knockout.number), tie: position > 0 && address.get("tie"), pace: pace.value, boards: boards.value };
  const unknown = Object.entries(found).filter(([name, value]) => address.has(name) && address.get(name) !== value);
  reportAddress(unknown.map(([name]) => `The address asks for the ${name} “${address.get(name)}”, which this show does not have.`));
}

addEventListener("DOMContentLoaded", () => {
  const held = document.getElementById("knockouts");
  if (held) startShow(JSON.parse(held.textContent ?? ""));
});
