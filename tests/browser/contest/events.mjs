// The bracket of a knockout, the rounds of a Swiss, and the show.
import assert from "node:assert/strict";

import { address, count, hash, isAccessible, isSound, lines, open, page, seen, text, texts, until } from "../page.mjs";
import { found, openBot, openLeague, openReplay } from "./pages.mjs";

export async function aBracketHasSeedsByesScoresAndLinks() {
  await openLeague("ko");
  assert.deepEqual(await texts(".bracket h3"), ["quarterfinal", "semifinal", "final"]);
  assert.deepEqual(await texts(".stage-column:first-child .seed:not(:empty)"), ["1", "4", "5", "2", "3", "6"]);
  assert.equal(await count(".bye"), 2);
  assert.match(await seen(".stage-column:last-child"), /4 mcts-1000 4 .* 6 mcts-100 0 /);
  let linked = 0;
  for (const link of await page.locator("a.tie-matches").all()) {
    const matches = parseInt(await link.textContent());
    await link.click();
    await until(() => document.activeElement.id === "matches");
    assert.equal(await found(), matches);
    linked += matches;
  }
  assert.equal(linked, lines("ko/matches.jsonl").length);
  await isSound();
  await openBot("ko", "mcts-1000");
  assert.match(await seen(".placing"), /^Champion in Bloc, rows=6: won the final 4–0 against mcts-100\.$/);
}

export async function aSwissHasEachRoundOfEachEvent() {
  await openLeague("swiss");
  const headings = await texts("[id^=event] > h2");
  assert.equal(new Set(headings).size, 2);
  assert.match(await seen("#event-1 .rounds"), /Round 3 of 3/);
  await page.click("#event-1 nav a:nth-of-type(2)");
  await page.waitForSelector("#event-1-round-2");
  assert.match(await seen("#event-1 .rounds"), /^Round 1 2 3 Round 2 of 3 (?!.*Round).* bye$/);
  await page.click("#event-1-round-2 a.tie-matches");
  await until(() => document.activeElement.id === "matches");
  assert.equal(await found(), 2);
  assert.deepEqual(await texts("#rows .round-number"), ["2", "2"]);
  assert.ok((await texts("#rows .game")).every((title) => title.includes("event 2")));
  await isSound();
}

export async function theShowGivesNothingAway() {
  await openLeague("ko");
  const [names, points] = [await texts(".bracket .name"), await texts(".bracket .points")];
  await page.click(".show-link");
  await page.waitForSelector("#announcement:not(:empty)");
  const visible = (selector) => page.locator(`.bracket ${selector}:visible`).allTextContents();
  // The six entrants are there, and the two with a bye are in the next round too.
  assert.deepEqual([(await visible(".name")).length, await visible(".points")], [8, []]);
  let [decided, boards] = [0, 0];
  while ((await page.getAttribute("#show", "data-step")) !== "champion") {
    const before = await text("#announcement");
    await page.keyboard.press("ArrowRight");
    await until((before) => document.getElementById("announcement").textContent !== before, before);
    const step = await page.getAttribute("#show", "data-step");
    if (step === "winner" || step === "champion") decided++;
    if (step === "board") {
      boards++;
      assert.deepEqual([await text("#tie-score"), await count("#show-board svg")], ["0 – 0", 1]);
      assert.doesNotMatch(await seen("#show"), /wins|through|champion/);
    } else if (step !== "score") {
      assert.equal((await visible(".name")).length, Math.min(8 + decided, 12));
      assert.deepEqual(await visible(".points"), points.slice(0, 2 * decided));
    }
  }
  assert.deepEqual([decided, boards, await visible(".name")], [5, 5, names]);
  assert.equal(await text("#announcement"), "mcts-1000 is the champion, 4–0");
  await isSound();
}

export async function theShowPlaysByItselfOnTheWholeScreen() {
  await open(`${address("ko/report/show.html")}#tie=5&pace=fast`);
  await page.click("#full-screen");
  await until(() => document.fullscreenElement?.id === "show");
  const secondPly = until(() => /Ply 2/.test(document.getElementById("announcement").textContent));
  await page.keyboard.press(" ");
  await secondPly;
  await page.waitForSelector("[data-step=champion]");
  assert.match(await hash(), /tie=5/);
  await page.evaluate(() => document.exitFullscreen());
}

export async function aLargeBracketFitsTheShow() {
  const overflow = () => page.$eval(".show-bracket .scroll", (frame) => [frame.scrollHeight - frame.clientHeight, frame.scrollWidth - frame.clientWidth]);
  await open(address("ko-16/report/show.html"));
  assert.deepEqual([await overflow(), await count(".stage-column:visible")], [[0, 0], 4]);
  await open(`${address("ko-32/report/show.html")}#tie=31`);
  assert.deepEqual([await overflow(), await count(".stage-column:visible")], [[0, 0], 4]);
}

export async function theShowOffersEachGame() {
  await open(address("ko/report/show.html"));
  assert.equal(await count("#event:visible"), 0);
  await open(address("two-games/report/show.html"));
  assert.equal(await text("#show-stage"), "Bloc, rows=6, event 1");
  await Promise.all([page.waitForEvent("load"), page.selectOption("#event", "1")]);
  assert.equal(await text("#show-stage"), "Bloc, rows=6, event 2");
  await isSound();
}

export async function everyKindOfPageIsAccessible() {
  const pages = [
    () => openLeague("ko"),
    () => openLeague("swiss"),
    () => openBot("faults", "crasher"),
    () => openReplay("cards"),
    () => open(`${address("forfeit.html")}#ply=9`),
    () => open(`${address("ko/report/show.html")}#tie=3`),
    () => page.click("#show-next").then(() => page.waitForSelector("#show-board svg")),
  ];
  for (const show of pages) {
    await show();
    await isAccessible();
  }
}
