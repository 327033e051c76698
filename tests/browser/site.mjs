// Uses the pages that tests/cli/report.rs has written into the folder given, as a reader would.
import assert from "node:assert/strict";

import { address, hash, isSound, lines, open, page, run, text, until } from "./page.mjs";

const [markup, ...games] = process.argv.slice(3);

const found = async () => Number((await text("#found")).match(/([\d,]+) match/)[1].replace(",", ""));

/** Steps through every ply, and looks at each as every seat sees it. */
async function stepToTheEnd() {
  await page.waitForSelector("#board svg");
  const plies = await page.locator("#moves .move").count();
  for (let index = (await page.locator("#view-as option").count()) - 1; index >= 0; index--) {
    await page.selectOption("#view-as", { index });
    await page.click("#start");
    const pictures = await page.evaluate((plies) => {
      const seen = new Set();
      for (let ply = 0; ply < plies; ply++) {
        document.getElementById("forward").click();
        seen.add(document.getElementById("board").innerHTML);
      }
      return { count: seen.size, areNumbers: ![...seen].some((each) => /NaN|undefined/.test(each)) };
    }, plies);
    assert.ok(pictures.count >= plies / 2 && pictures.areNumbers);
    assert.equal(await text("#counter"), `${plies} / ${plies}`);
    assert.match(await text("#ending"), /wins\.|draw\.|share first/);
  }
  await isSound();
  return plies;
}

async function drawsWhatTheBotWasSent(game) {
  await open(address(`${game}.html`));
  assert.equal(await stepToTheEnd(), lines(`${game}.jsonl`)[0].moves.length);
  const turns = lines(`${game}.sent`).filter((message) => message.type === "turn");
  assert.ok(turns.length > 0);
  const states = await page.evaluate((turns) => {
    const stateAt = globalThis.unpack(JSON.parse(document.getElementById("replay").textContent));
    return JSON.stringify(turns.map(({ ply, seat }) => stateAt(ply, seat)));
  }, turns);
  assert.deepEqual(JSON.parse(states), turns.map((turn) => turn.state));
}

async function controlsWork() {
  await open(`${address("cartagena.html")}#ply=5&as=1`);
  const ply = async () => parseInt(await text("#counter"));
  assert.equal(await ply(), 5);
  assert.equal(await page.locator(".hand [aria-label$=hidden]").count(), 2);
  for (const key of ["ArrowRight", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
  assert.ok((await hash()) === "#ply=6&as=1");
  await page.click("#moves li:nth-child(3)");
  assert.equal(await ply(), 3);
  await page.fill("#scrubber", "9");
  assert.equal(await ply(), 9);
  await page.selectOption("#speed", "70");
  await page.click("#play");
  await until(() => parseInt(document.getElementById("counter").textContent) > 12);
  await page.keyboard.press("Home");
  assert.deepEqual([await ply(), await text("#play")], [0, "Play"]);

  await open(address("evasion-as-1.html"));
  assert.equal(await page.locator("#view-as option").count(), 1);
  assert.equal(await page.locator("[aria-label='A hidden card']").count(), 4);
  await stepToTheEnd();
}

async function leagueIsLinked() {
  const log = lines("out/matches.jsonl");
  await open(address("out/report/index.html"));
  assert.equal(await found(), log.length);
  await isSound();

  const cell = page.locator("#table-0 .cross a").first();
  const [wins, draws, losses] = (await cell.getAttribute("title")).split(/[– ]/).map(Number);
  await cell.click();
  await until(() => document.getElementById("filter-bot").value);
  assert.equal(await found(), wins + draws + losses);
  for (const [result, expected] of [["win", wins], ["draw", draws], ["loss", losses]]) {
    await page.selectOption("#filter-result", result);
    assert.equal(await found(), expected);
  }

  await open(address("out/report/index.html") + "#matches?forfeit=by-illegal");
  assert.equal(await found(), log.filter((match) => match.forfeits.length).length);
  await page.click("#rows a.button");
  await stepToTheEnd();
  assert.ok((await text("#ending")).includes("<b>"), "the illegal move is quoted");

  await open(address("out/report/index.html"));
  await page.selectOption("#filter-bot", { label: markup });
  await page.selectOption("#filter-forfeit", "no");
  await page.click("#rows tr:not(:has(.bad)) a.button");
  await stepToTheEnd();
  assert.ok((await text("#moves .info")).includes(markup));
  await page.getByRole("link", { name: markup }).click();
  await page.waitForURL(/\/bots\//);
  assert.equal(await text("h1"), markup);
  await isSound();

  await open(address("bare/report/index.html"));
  await page.click("#rows button");
  assert.ok((await text(".command")).includes(`--match ${log[0].id}`));
  await isSound();
}

async function drawsEveryGame() {
  for (const game of games) await drawsWhatTheBotWasSent(game);
}

await run([drawsEveryGame, controlsWork, leagueIsLinked]);
