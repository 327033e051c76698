// Uses the pages that tests/cli/report/browser.rs has written for the games of rules programs.
import assert from "node:assert/strict";

import { address, count, isSound, lines, open, page, run, text, texts } from "./page.mjs";

const markup = process.argv[3];

/** Opens the first replay of a results folder from its league page, and returns the match's record. */
async function openFirstReplay(results) {
  await open(address(`${results}/report/index.html`));
  await isSound();
  await page.click("#rows a.button");
  await page.waitForSelector("#moves li");
  const about = await text("#about");
  return lines(`${results}/matches.jsonl`).find(({ id }) => about.includes(id));
}

async function aBoardIsAGrid() {
  const { moves } = await openFirstReplay("four/results/tournament");
  const columns = Array.from({ length: 7 }, () => "");
  for (const [ply, move] of moves.entries()) {
    await page.click("#forward");
    columns[move - 1] += "XO"[ply % 2];
    const rows = [5, 4, 3, 2, 1, 0].map((y) => columns.map((column) => column[y] ?? ".").join(""));
    assert.ok((await page.getAttribute(".panel > svg", "aria-label")).endsWith(rows.join(" ")));
    assert.equal(await count(".panel circle"), ply + 1);
    assert.deepEqual(await texts(".panel :is(dt, dd)"), ["seat", String((ply + 1) % 2)]);
  }
  assert.match(await text("#ending"), /wins\.|draw\./);
  await isSound();
}

async function withoutRulesThereAreOnlyMoves() {
  const { moves } = await openFirstReplay("bare");
  assert.equal(await text("#notice code"), "--rules");
  assert.match(await text("#ending"), /wins\.|draw\./);
  assert.deepEqual(await texts("#moves code"), moves);
  await page.click("#end");
  assert.deepEqual([await count(".panel"), await count("#view-as option")], [0, 1]);
  await isSound();
}

/** Returns the source of each picture on the board. It fails if one cannot be drawn. */
function pictures() {
  return page.$$eval(".panel img", (images) => Promise.all(images.map((image) => image.decode().then(() => decodeURIComponent(image.src)))));
}

async function eachSeatHasItsOwnPicture() {
  await openFirstReplay("cards/results/tournament");
  const hands = await pictures();
  assert.equal(new Set(hands).size, 2);
  await page.selectOption("#view-as", "1");
  assert.deepEqual(await pictures(), [hands[1]]);
  await isSound();
}

async function viewsAreWhatTheBotWasSent() {
  await open(address("two.html"));
  const sent = lines("two.sent").filter((message) => message.type === "turn");
  const views = await page.evaluate(() => {
    const replay = JSON.parse(document.getElementById("replay").textContent);
    const stateAt = globalThis.unpack(replay);
    return JSON.stringify(replay.frames.map((_, ply) => stateAt(ply, null).panels.map(({ view }) => view)));
  });
  const byPly = JSON.parse(views);
  assert.equal(sent.length, 5);
  for (const { ply, state } of sent) assert.deepEqual(byPly[ply][0], state);
  // Seat 1 is one view ahead of seat 0.
  for (let ply = 1; ply < byPly.length; ply++) assert.deepEqual(byPly[ply][0], byPly[ply - 1][1]);
}

async function sixteenSeatsKeepTheirSecrets() {
  const [{ moves }] = lines("sixteen.jsonl");
  const seenBy = (seat) => moves.filter((_, ply) => ply % 2 === 1 || ply === seat);
  await open(address("sixteen.html"));
  assert.ok((await text("#title")).startsWith(markup.slice(0, 36)) && (await text("#seats")).includes(markup));
  assert.deepEqual([await count(".seat"), await count(".panel"), await count("#moves .tag")], [16, 16, 8]);
  assert.deepEqual(await texts("#moves code"), moves);
  assert.deepEqual(await texts(".panel:first-child dt"), ["kept", "twice", "é", markup]);
  await isSound();

  await page.selectOption("#view-as", "14");
  assert.deepEqual(await texts("#moves code"), seenBy(14));
  assert.deepEqual(await texts(".panel > code"), ["-1.5"]);
  for (const [ply, move] of moves.entries()) {
    await page.click("#forward");
    assert.equal(await text("#caption"), `Last move: ${seenBy(14).includes(move) ? move : "(secret)"}`, `ply ${ply}`);
    assert.equal(await count(".panel"), 1);
    await isSound();
  }
  const results = await texts(".seat .tag");
  assert.deepEqual([results[0], results[15]], ["1st · 0.333333", "16th · -3.41667"]);
  assert.ok((await page.locator(".seat .who").last().boundingBox()).width > 50, "the result leaves room for the name");

  await open(address("sixteen-as-2.html"));
  assert.deepEqual(await texts("#moves code"), seenBy(2));
  assert.deepEqual([await count(".panel"), await count("#view-as option")], [1, 1]);
  assert.ok(!(await page.content()).includes('"4 \\u003c') && (await page.content()).includes('"2 \\u003c'));
  await isSound();
}

async function anSvgIsInert() {
  const loaded = [];
  page.on("request", (request) => loaded.push(request.url()));
  for (const show of [() => open(address("svg.html")), () => openFirstReplay("results/svg")]) {
    await show();
    assert.equal((await pictures()).filter((source) => source.includes("<script>")).length, 2);
    const [before, { x, y }] = [page.url(), await page.locator(".panel img").first().boundingBox()];
    await page.mouse.click(x + 20, y + 20);
    assert.ok(page.url() === before && (await page.isVisible("body")));
    await isSound();
  }
  assert.ok(!loaded.some((url) => url.endsWith("never-loaded.png")));
  await page.click(".seat a");
  await page.waitForURL(/\/bots\//);
  assert.ok((await text("main")).includes(markup), "a bot's page names the seats");
  await isSound();
}

await run([aBoardIsAGrid, withoutRulesThereAreOnlyMoves, eachSeatHasItsOwnPicture, viewsAreWhatTheBotWasSent, sixteenSeatsKeepTheirSecrets, anSvgIsInert]);
