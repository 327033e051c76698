// Uses the private page of a student whom tests/cli/report/browser.rs has graded.
import assert from "node:assert/strict";

import { address, count, hash, isAccessible, isSound, open, page, run, seen } from "./page.mjs";

const FEEDBACK = address("out/feedback/ana.html");
const chosenLoss = () => page.$$eval("#losses button", (buttons) => buttons.findIndex((each) => each.ariaPressed === "true") + 1);

await run([
  async function theGradeAndTheLossesAreShown() {
    await open(FEEDBACK);
    assert.equal(await seen("#marks h2"), "Grade: 2 of 3");
    assert.equal(await count("#losses button"), 3);
    assert.equal(await count("#view-as option"), 1);
    await isSound();
    await isAccessible();
  },
  async function aKeyMovesOnlyTheChosenReplay() {
    await open(FEEDBACK);
    await page.locator("#losses button").nth(1).click();
    await page.keyboard.press("ArrowRight");
    assert.match(await seen("#counter"), /^1 \//);
    assert.equal(await hash(), "#loss=2&ply=1&as=" + (await page.inputValue("#view-as")));
  },
  async function theAddressChoosesTheLoss() {
    await open(`${FEEDBACK}#loss=3&ply=2`);
    assert.equal(await chosenLoss(), 3);
    assert.match(await seen("#counter"), /^2 \//);
    await page.evaluate(() => (location.hash = "loss=2&ply=1"));
    await page.waitForSelector("#losses button:nth-of-type(2)[aria-pressed=true]");
    assert.match(await seen("#counter"), /^1 \//);
    await open(`${FEEDBACK}#loss=9`);
    assert.match(await seen("body"), /no loss “9”/);
  },
]);
