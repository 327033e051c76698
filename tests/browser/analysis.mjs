// Uses the report of a league that tests/cli/report/browser.rs has played and analysed.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";

import { address, browser, isSound, lines, open, page, text } from "./page.mjs";

await open(address(`out/report/bots/${readdirSync(`${process.argv[2]}/out/report/bots`)[0]}`));
await isSound();
const [, ply, move, best] = (await text(".faults li")).match(/ply (\d+): (\S+) .* better is (\S+)/);
await page.click(".faults a.button");
await page.waitForSelector("#analysis svg");
assert.ok((await text("#counter")).startsWith(`${ply} /`));
assert.equal(await text("#analysis .advice"), `The next move, ${move}, is proved to cost 100%. Better is ${best}.`);
assert.ok(await page.locator("#board .better path").count());
const marks = await page.locator("#analysis .mistake").count();
assert.equal(await page.locator("#moves .tag.bad").count(), marks);
assert.ok(lines("out/analysis.jsonl").some(({ mistakes }) => mistakes.length === marks));
await isSound();

const { width } = await page.locator("#analysis svg").boundingBox();
await page.click("#analysis svg", { position: { x: width - 2, y: 20 } });
assert.match(await text("#counter"), /^(\d+) \/ \1$/);
assert.equal(await page.locator("#board .better").count(), 0);
await browser.close();
