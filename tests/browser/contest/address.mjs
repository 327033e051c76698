// The address holds the state of the list and of the viewer.
import assert from "node:assert/strict";

import { count, hash, lines, open, page, seen, text, until } from "../page.mjs";
import { found, openLeague, openReplay, ply } from "./pages.mjs";

export async function theListFollowsEveryAddress() {
  await openLeague("upsets");
  const all = lines("upsets/matches.jsonl").length;
  assert.equal(await found(), all);
  await page.selectOption("#filter-bot", { label: "mcts" });
  const own = await found();
  assert.ok(own < all);
  await page.click("#contents [href='#matches']");
  await until(() => document.getElementById("filter-bot").value === "");
  assert.deepEqual([await hash(), await found()], ["#matches", all]);
  await page.evaluate(() => history.back());
  await until(() => document.getElementById("filter-bot").value !== "");
  assert.equal(await found(), own);
}

export async function bothWaysBackKeepTheFilterAndThePage() {
  await openLeague("faults");
  await page.selectOption("#filter-forfeit", "yes");
  await page.click("#later");
  const status = await text("#found");
  assert.match(status, /^26–/);
  for (const goBack of [() => page.evaluate(() => history.back()), () => page.click("#way-back")]) {
    await page.click("#rows a.button");
    await page.waitForSelector("#board svg");
    await goBack();
    await page.waitForSelector("#found:not(:empty)");
    assert.deepEqual([await text("#found"), await page.inputValue("#filter-forfeit")], [status, "yes"]);
  }
}

export async function aLinkCopiedDuringPlaybackHasItsPly() {
  await openReplay("cards");
  await page.click("#play");
  await until(() => /ply=[2-9]/.test(location.hash));
  assert.equal(await text("#play"), "Pause");
}

export async function theDocumentedFragmentWorksInASite() {
  await openReplay("cards");
  const [base, match] = await page.evaluate(() => [location.href.split("#")[0], new URLSearchParams(location.search).get("match")]);
  await page.evaluate(() => (location.hash = "#ply=12&as=1"));
  await until(() => document.getElementById("view-as").value === "1");
  assert.equal(await ply(), 12);
  // Links that earlier reports gave out have the match after the #.
  for (const url of [`${base}#ply=12&as=1`, `${base.split("?")[0]}#match=${match}&ply=12&as=1`]) {
    await page.goto("about:blank");
    await page.goto(url, { waitUntil: "commit" });
    await page.waitForSelector("#board svg");
    assert.deepEqual([await ply(), await page.inputValue("#view-as"), await page.isVisible("#address-notice")], [12, "1", false]);
  }
  await open(`${base}#ply=9999&as=7`);
  assert.match(await seen("#address-notice"), /no view of seat “7”.*no ply “9999”/);
}

export async function anUnknownBotInTheAddressIsReported() {
  await openLeague("upsets", "#matches?bot=nobody&game=0");
  assert.match(await seen("#address-notice"), /^The address asks for the bot “nobody”[^“]*$/);
  assert.notEqual(await page.inputValue("#filter-game"), "");
}

export async function aBotsUpsetsAreThoseThatItWon() {
  await openLeague("upsets", "#matches?result=upset");
  assert.equal(await found(), 5);
  await page.selectOption("#filter-bot", { label: "mcts" });
  assert.deepEqual(await page.locator("#rows .first .name").allTextContents(), ["mcts", "mcts"]);
}

export async function anyBotLeavesNoHiddenFilter() {
  await openLeague("upsets");
  await page.selectOption("#filter-bot", { label: "mcts" });
  await page.selectOption("#filter-result", "loss");
  await page.selectOption("#filter-bot", "");
  assert.deepEqual([await page.inputValue("#filter-result"), await hash(), await count("#rows tr")], ["", "#matches", 25]);
}

export async function anOpponentAloneCountsTheWinsAgainstIt() {
  await openLeague("upsets", "#matches?opponent=strong&result=win");
  assert.deepEqual([await found(), await page.isVisible("#address-notice")], [2, false]);
}
