// Watches a knockout that tests/cli/report/browser.rs is playing with --live, from disk and from a
// static host. The bots play only as many matches as the file `allowed` says.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

import { address, browserName, folder, isAccessible, newPage, page, run } from "./page.mjs";

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
const host = createServer(async ({ url }, response) => {
  const path = join(folder, "out/report", url.split("?")[0]);
  const body = await readFile(path).catch(() => null);
  response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/plain", "cache-control": "max-age=3600" }).end(body);
}).listen(0, "127.0.0.1");
await once(host, "listening");
const hostRoot = `http://127.0.0.1:${host.address().port}/`;

const shows = (page, selector, text) =>
  page.waitForFunction(([selector, text]) => document.querySelector(selector)?.textContent.includes(text), [selector, text], { polling: 50 });

/** Lets the league play up to `matches`, and says how long `pages` took to show them. */
async function playTo(matches, pages) {
  const started = Date.now();
  await writeFile(join(folder, "allowed"), String(matches));
  await Promise.all(pages.map((each) => shows(each, "header", `· ${matches} match`)));
  console.log(`${browserName} showed match ${matches} after ${Date.now() - started} ms`);
}

async function openPagesFollowTheLeague() {
  const [hosted, botPage] = [await newPage(hostRoot), await newPage(address(""))];
  await hosted.goto(`${hostRoot}index.html`);
  await page.goto(address("out/report/index.html"));
  await shows(page, "#progress", "0 of 3 ties decided");
  await botPage.goto(new URL(await page.getAttribute(".bracket a:text-is('b4')", "href"), page.url()).href);
  await playTo(1, [page, hosted]);
  await isAccessible();

  await page.selectOption("#filter-bot", { label: "b4" });
  await page.focus("#filter-result");
  await page.evaluate(() => document.getElementById("filters").scrollIntoView({ block: "end" }));
  const state = () =>
    page.evaluate(() => [location.hash, document.getElementById("filter-bot").value, document.activeElement.id, document.getElementById("filters").getBoundingClientRect().top]);
  const before = await state();
  await hosted.focus(".bracket a");
  for (const matches of [2, 3, 4, 5]) await playTo(matches, [page, hosted]);
  await shows(page, "#progress", "2 of 3 ties decided");
  await shows(page, "#found", "3 matches of b4");
  const after = await state();
  assert.deepEqual(after.slice(0, 3), before.slice(0, 3));
  assert.ok(Math.abs(after[3] - before[3]) < 2, `the filters moved from ${before[3]} to ${after[3]}`);
  assert.equal(await hosted.evaluate(() => document.activeElement.textContent), "b1");

  const viewer = await newPage(hostRoot);
  await viewer.goto(hostRoot + (await hosted.getAttribute("#rows a.button", "href")));
  await viewer.waitForSelector("#board svg");

  await playTo(6, [page, hosted]);
  for (const each of [page, hosted]) {
    await shows(each, ".show-link", "Play the show");
    assert.equal(await each.locator("#progress").count(), 0);
  }
  await shows(botPage, ".placing", "Champion");
}

await run([openPagesFollowTheLeague]);
host.close();
