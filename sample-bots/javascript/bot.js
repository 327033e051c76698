// A Palestra bot that plays every game at random. Make `choose` cleverer.
"use strict";

/**
 * @typedef {object} Turn
 * @property {string} game
 * @property {number} seat
 * @property {number} ply
 * @property {any} state
 * @property {string[]} legal
 */

let seed = 0;

/**
 * Returns a random whole number below `limit`. Math.random is not used because it takes no seed,
 * so matches could not be repeated.
 * @param {number} limit
 * @returns {number}
 */
function random(limit) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return Math.floor((seed / 2 ** 32) * limit);
}

/**
 * Picks one of `turn.legal`. The position is in `turn.state`.
 * @param {Turn} turn
 * @returns {string}
 */
function choose(turn) {
  return turn.legal[random(turn.legal.length)];
}

/** @param {string} line */
function answer(line) {
  const message = JSON.parse(line);
  if (message.type === "start") {
    seed = message.seed;
    console.log(JSON.stringify({ ready: true }));
  } else if (message.type === "turn") {
    console.log(JSON.stringify({ ply: message.ply, move: choose(message) }));
  }
}

// Only "\n" ends a message, but node:readline can also split at characters inside a JSON string.
let unfinished = "";
process.stdin.setEncoding("utf8").on("data", (chunk) => {
  const lines = String(chunk).split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop() ?? "";
  lines.forEach(answer);
});
