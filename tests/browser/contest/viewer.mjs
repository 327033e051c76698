// The viewer tells each moment of a match truly.
import assert from "node:assert/strict";

import { address, count, lines, open, page, seen, text } from "../page.mjs";

export async function evasionsLastPositionMarksItsMove() {
  await open(address("evasion.html"));
  const coordinates = await count(".coordinate");
  await page.keyboard.press("End");
  assert.match(await text("#caption"), /escaped/);
  assert.deepEqual([await count(".last-card"), await count(".coordinate")], [1, coordinates]);
}

export async function aForfeitHasARowAndTheRefereePlaysOn() {
  const [{ forfeits: [{ ply }], bots: [name], moves }] = lines("forfeit.jsonl");
  assert.ok(ply > 0 && ply < moves.length - 1);
  await open(`${address("forfeit.html")}#ply=${ply - 1}`);
  assert.doesNotMatch(await seen("#stage"), /forfeits/);
  await page.click("#moves .forfeit");
  assert.match(await seen("#moves .forfeit"), new RegExp(`^${name} forfeits after ply ${ply} \\(crash\\): \\S`));
  assert.equal(await text("#counter"), `${ply} / ${moves.length}`);
  assert.match(await seen("#ending"), /\(crash\): \S/);
  await page.keyboard.press("ArrowRight");
  assert.ok((await seen("#last-move")).endsWith(`by the referee, for ${name}`));
  const later = await page.locator("#moves .forfeit ~ .move .name").allTextContents();
  assert.ok(later.includes(`the referee, for ${name}`) && !later.includes(name));
}

export async function aMomentHasOneNumber() {
  await open(`${address("cartagena.html")}#ply=12`);
  const numbers = ["#counter", "#moves [aria-current]", "#last-move"].map(async (part) => (await seen(part)).match(/\d+/)[0]);
  assert.deepEqual(await Promise.all(numbers), ["12", "12", "12"]);
}
