// Opens the browser that PALESTRA_BROWSER names for the pages in the folder that is the first argument, and watches for faults.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

const require = createRequire(new URL("../../.ci/", import.meta.url));
const { chromium, firefox } = require("playwright-core");

export const folder = process.argv[2];
export const address = (path) => pathToFileURL(join(folder, path)).href;
export const lines = (path) => readFileSync(join(folder, path), "utf8").trim().split("\n").map((line) => JSON.parse(line));
const onPath = (name) => process.env.PATH.split(delimiter).map((each) => join(each, name)).find(existsSync);

const launchers = {
  chromium: () =>
    chromium.launch({
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
    }),
  // This channel drives an unpatched Firefox, through WebDriver BiDi.
  firefox: () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
      // The driver never hears of a page that Back takes from the cache, so there is no cache.
      firefoxUserPrefs: { "ui.prefersReducedMotion": 1, "browser.sessionhistory.max_total_viewers": 0 },
    }),
};
export const browserName = process.env.PALESTRA_BROWSER ?? "chromium";
export const browser = await launchers[browserName]();

export const DESK = { width: 1280, height: 800 };
/** This is what a phone that is 390 pixels wide shows between its browser's bars. */
export const PHONE = { width: 390, height: 664 };

export const faults = [];

/** Opens a page that may load only what lies under `root`. */
export async function newPage(root) {
  const page = await browser.newPage({ viewport: DESK, ...(browserName === "chromium" && { reducedMotion: "reduce" }) });
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => [root, "data:", "about:"].some((each) => request.url().startsWith(each)) || faults.push(`request: ${request.url()}`));
  return page;
}

export const page = await newPage(address(""));

export const count = (selector) => page.locator(selector).count();
/** Returns the text that a reader sees, with each run of white space as one space. */
export const seen = async (selector) => (await page.innerText(selector)).replace(/\s+/g, " ").trim();
export const hash = () => page.evaluate(() => location.hash);
export const until = (test, argument) => page.waitForFunction(test, argument, { polling: 50 });
export const texts = (selector) => page.locator(selector).allTextContents();
export const text = (selector) => page.textContent(selector);

export async function open(url) {
  await page.goto("about:blank");
  await page.goto(url);
}

export async function isSound() {
  assert.equal(await page.locator("img:not(.panel > [src^='data:image/svg+xml,']), b").count(), 0, "markup became elements");
  await page.setViewportSize({ width: 360, height: 740 });
  const excess = await page.$eval("html", (root) => root.scrollWidth - root.clientWidth);
  assert.equal(excess, 0, `too wide for a phone: ${page.url()}`);
  await page.setViewportSize(DESK);
  assert.deepEqual(faults, []);
}

/** Runs all of axe's rules, at both widths and in both themes. They are slow, so one browser must do. */
export async function isAccessible() {
  if (browserName !== "chromium") return;
  await page.evaluate(`${require("axe-core").source}; true`);
  for (const [size, colorScheme] of [[PHONE, "dark"], [DESK, "light"]]) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(async () => {
      const { violations } = await globalThis.axe.run({ preload: false, resultTypes: ["violations"] });
      return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    });
    assert.deepEqual(violations, [], `${page.url()} at ${size.width} pixels: ${violations.join("\n")}`);
  }
}

/** Runs each check, reports all that fail, and closes the browser. */
export async function run(checks) {
  for (const check of checks) {
    try {
      await page.setViewportSize(DESK);
      await check();
      assert.deepEqual(faults.splice(0), []);
    } catch (error) {
      console.error(`${check.name} fails in ${browserName}: ${error.stack}\n`);
      process.exitCode = 1;
    }
  }
  await browser.close();
}
