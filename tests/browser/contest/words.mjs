// No two bots read the same, and every sign is explained where it appears.
import assert from "node:assert/strict";

import { address, DESK, open, page, PHONE, seen } from "../page.mjs";
import { openBot, openLeague, openReplay } from "./pages.mjs";

export async function noNameIsCutShort() {
  const long = "assignment3-search-bot-final-1";
  for (const show of [() => openLeague("ko"), () => openLeague("swiss"), () => openBot("ko", long), () => openReplay("ko")]) {
    await show();
    for (const size of [PHONE, DESK]) {
      await page.setViewportSize(size);
      const names = await page.$$eval(".name", (all) =>
        all.filter((name) => name.checkVisibility()).map((name) => {
          const range = new Range();
          range.selectNodeContents(name);
          const room = name.closest("th, td, li, .entrant").getBoundingClientRect();
          return { text: name.textContent, fits: range.getBoundingClientRect().right <= room.right + 1 && name.scrollWidth <= name.clientWidth + 1 };
        }),
      );
      assert.ok(names.length > 0);
      assert.deepEqual(names.filter(({ text, fits }) => !fits || text.includes("…")), [], page.url());
    }
  }
}

export async function noFilterCutsItsChoicesShort() {
  await openLeague("swiss");
  const widths = await page.$$eval("#filters select", (all) =>
    all.map((select) => {
      const given = select.offsetWidth;
      select.style.width = "max-content";
      return [select.name, given >= select.offsetWidth];
    }),
  );
  assert.deepEqual(widths.filter(([, fits]) => !fits), []);
}

export async function signsAreExplained() {
  await openLeague("faults");
  assert.match(await seen("#table-0"), /\d\*.*A \* and a hollow dot mark/);
  assert.match(await seen("#table-0"), /Set opening_plies to vary/);
  assert.doesNotMatch(await seen("body"), /`|\bprior\b/);
  await openBot("faults", "crasher");
  assert.match(await seen("#ratings"), /\d\*.*A \* and a hollow dot mark/);
  assert.match(await seen("#forfeits"), /benched: it was not started/);
  assert.doesNotMatch(await seen("body"), /`/);
  await openLeague("swiss");
  assert.match(await seen("#event-0"), /its opponents scored [\d.]+ in all.*whose opponents scored more/);
}

export async function anEntryThatWasSetAsideIsNamedAtTheTop() {
  await page.setViewportSize(PHONE);
  await openLeague("faults");
  assert.match(await seen("#aside-notice"), /^unbuilt was set aside/);
  assert.ok((await page.locator("#aside-notice").boundingBox()).y < 300);
}

export async function twoCrashesAreNoDraw() {
  await open(address("crashes.html"));
  assert.match(await seen("#ending"), /^Nobody wins: both bots forfeit\./);
  assert.doesNotMatch(await seen("body"), /draw|1st/);
}
