// The keys do the same wherever the focus is, and the focus follows the links.
import assert from "node:assert/strict";

import { page, text, until } from "../page.mjs";
import { openLeague, openReplay, ply } from "./pages.mjs";

export async function steppingNeverChangesTheSeat() {
  await openReplay("cards");
  await page.focus("#view-as");
  await page.keyboard.press("ArrowDown");
  for (const [key, expected] of [["ArrowRight", 1], ["ArrowRight", 2], ["ArrowLeft", 1], ["Home", 0]]) {
    await page.keyboard.press(key);
    assert.deepEqual([await page.inputValue("#view-as"), await ply()], ["0", expected], key);
  }
  await page.keyboard.press("End");
  assert.equal(await page.inputValue("#view-as"), "0");
}

export async function spacePlaysAfterAClickOnAStepButton() {
  await openReplay("cards");
  await page.click("#forward");
  await page.keyboard.press(" ");
  assert.equal(await text("#play"), "Pause");
  await page.keyboard.press(" ");
  assert.equal(await text("#play"), "Play");
  // A button that the keyboard has reached still works with Space.
  await page.focus("#start");
  await page.keyboard.press(" ");
  assert.deepEqual([await ply(), await text("#play")], [0, "Play"]);
}

export async function aSeatIsOfferedOnlyItsOwnDebugOutput() {
  await openReplay("cards");
  const outputs = async () => (await page.locator("#debug summary").allTextContents()).map((each) => each.match(/seat \d/)[0]);
  assert.deepEqual(await outputs(), ["seat 0", "seat 1"]);
  await page.selectOption("#view-as", "1");
  assert.deepEqual(await outputs(), ["seat 1"]);
}

export async function theFocusFollowsACrosstableLink() {
  await openLeague("upsets");
  await page.focus(".cross a");
  await page.keyboard.press("Enter");
  await until(() => document.getElementById("filter-bot").value !== "");
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.id), "filter-bot");
}
