// Opens the pages of the contest's results folders.
import { address, open, page, text } from "../page.mjs";

export async function openLeague(results, hash = "") {
  await open(address(`${results}/report/index.html`) + hash);
  await page.waitForSelector("#found:not(:empty)");
}

export async function openBot(results, name) {
  await openLeague(results);
  await page.locator("#table-0").getByRole("link", { name, exact: true }).first().click();
  await page.waitForURL(/\/bots\//);
}

/** Opens the first replay of a league's list. */
export async function openReplay(results, hash) {
  await openLeague(results, hash);
  await page.click("#rows a.button");
  await page.waitForSelector("#board svg");
}

export const found = async () => Number((await text("#found")).match(/([\d,]+) match/)[1].replace(",", ""));
export const ply = async () => parseInt(await text("#counter"));
