// What matters is on a phone's screen, and large enough to read.
import assert from "node:assert/strict";

import { address, open, page, PHONE, seen } from "../page.mjs";
import { openLeague } from "./pages.mjs";

async function isOnScreen(selector) {
  const { top, bottom } = await page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
  return top >= -1 && bottom <= PHONE.height && bottom > top;
}

export async function theMoveAndTheResultAreAboveTheFold() {
  await page.setViewportSize(PHONE);
  for (const game of ["musketeers", "bloc", "abyss", "cartagena", "evasion"]) {
    await open(address(`${game}.html`));
    await page.keyboard.press("End");
    assert.match(await seen("#last-move"), /^Ply \d+: \S+ by \S+/);
    assert.match(await seen("#verdict"), /wins|draw/);
    for (const part of ["#last-move", "#verdict", "#board", "#play"]) assert.ok(await isOnScreen(part), `${part} of ${game}`);
    const sizes = await page.$$eval(".coordinate", (all) => all.map((each) => each.getAttribute("font-size") * each.getScreenCTM().a));
    assert.ok(sizes.length >= 10 && Math.min(...sizes) >= 11, `${game} has coordinates of ${Math.min(...sizes)} pixels`);
  }
}

export async function roundsAndScoresAreShown() {
  await page.setViewportSize(PHONE);
  await openLeague("cards");
  assert.match(await seen("#table-0 tbody tr"), /\d+–\d+–\d+ · score \d+%/);
  assert.ok((await page.isVisible("#rows .round-number")) && (await page.isVisible("#rows .score")));
  assert.equal(await page.$eval("#table-0 .scroll", (box) => box.scrollWidth - box.clientWidth), 0);
}

export async function nextLeadsToTheTopOfTheNewPage() {
  await page.setViewportSize(PHONE);
  await openLeague("upsets");
  await page.click("#later");
  assert.match(await seen("#found"), /^26–50/);
  assert.ok(await isOnScreen("#rows tr"));
}
