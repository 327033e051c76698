// Describes a replay as replay.rs writes it, and rebuilds the states of its match.

/**
 * @typedef {object} SeatResult
 * @property {string} name
 * @property {string} role
 * @property {string | null} page
 * @property {number} rank
 * @property {number | null} score
 * @property {{ply: number | null, kind: string, detail: string} | null} forfeit
 * @property {string | null} debug
 */

/**
 * @typedef {object} Replay
 * @property {string} game This is "rules" for the game of any rules program.
 * @property {string} title
 * @property {string} about
 * @property {SeatResult[]} seats
 * @property {(string | null)[]} moves A move is null if it is secret from `only_seat`.
 * @property {number[]} [secret] The plies whose move only the mover saw.
 * @property {string | null} [notice] This says why the replay has only the moves and the result.
 * @property {number[]} times_us
 * @property {Record<number, string>} info
 * @property {Analysis} [analysis]
 * @property {number} opening_plies
 * @property {string | null} ending
 * @property {number | null} only_seat This is set if the frames are one seat's view.
 * @property {(number | null)[]} to_move The seat to move in each frame.
 * @property {unknown[]} frames The states, each as a patch to the one before.
 * @property {[from: number, patch: unknown][][]} masks For each seat, the patches that turn frames into its views.
 */

/**
 * Applies a patch that patch.rs wrote. The result shares its unchanged parts with `old`.
 * @param {any} old
 * @param {unknown} patch
 * @returns {unknown}
 */
function patched(old, patch) {
  if (Array.isArray(patch)) return patch[0];
  if (typeof patch !== "object" || patch === null) return patch;
  // With no prototype, a member may have any name, even `__proto__`.
  const copy = Object.assign(Array.isArray(old) ? [] : Object.create(null), old);
  for (const [key, change] of Object.entries(patch)) {
    copy[key] = patched(copy[key], change);
    if (copy[key] === undefined) delete copy[key];
  }
  return copy;
}

/**
 * @param {Replay} replay
 * @returns {(ply: number, seat: number | null) => unknown} A function that gives the state at a ply.
 */
function unpack({ frames, masks }) {
  /** @type {unknown[]} */
  const states = [];
  for (const patch of frames) states.push(patched(states.at(-1), patch));
  return (ply, seat) => {
    const mask = seat === null ? undefined : masks[seat]?.findLast(([from]) => from <= ply);
    return mask ? patched(states[ply], mask[1]) : states[ply];
  };
}

/** @type {Map<string | null | undefined, Replay>} */
const loadedReplays = new Map();

/**
 * Each file in replays/ calls this.
 * @param {Replay} replay
 */
function receiveReplay(replay) {
  loadedReplays.set(document.currentScript?.getAttribute("src"), replay);
}

/**
 * Returns a replay of the site, if it has one with this key.
 * @param {string} key
 */
async function loadReplay(key) {
  const file = `replays/${key}.js`;
  if (/^[0-9a-f]+$/.test(key) && !loadedReplays.has(file)) await load(file);
  return loadedReplays.get(file);
}
