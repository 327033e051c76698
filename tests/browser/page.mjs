// Opens Chromium for the pages in the folder that is the first argument, and watches for faults.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(new URL("../../.ci/", import.meta.url))("playwright-core");

const folder = process.argv[2];
export const address = (path) => pathToFileURL(join(folder, path)).href;
export const lines = (path) => readFileSync(join(folder, path), "utf8").trim().split("\n").map((line) => JSON.parse(line));
const onPath = (name) => process.env.PATH.split(delimiter).map((each) => join(each, name)).find(existsSync);

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath("chromium"),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
export const page = await browser.newPage({ offline: true, reducedMotion: "reduce" });
const faults = [];
page.on("console", (message) => faults.push(`console: ${message.text()}`));
page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
page.on("request", (request) => request.url().startsWith(address("")) || faults.push(`request: ${request.url()}`));

export const text = (selector) => page.textContent(selector);

export async function open(url) {
  await page.goto("about:blank");
  await page.goto(url);
}

export async function isSound() {
  assert.equal(await page.locator("img:not(.panel > [src^='data:image/svg+xml,']), b").count(), 0, "markup became elements");
  await page.setViewportSize({ width: 360, height: 740 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, `too wide for a phone: ${page.url()}`);
  await page.setViewportSize({ width: 1280, height: 800 });
  assert.deepEqual(faults, []);
}
