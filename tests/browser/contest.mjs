// Uses the pages of the contest that tests/cli/report/browser.rs has played, all in one browser.
import * as addresses from "./contest/address.mjs";
import * as events from "./contest/events.mjs";
import * as keyboard from "./contest/keyboard.mjs";
import * as phone from "./contest/phone.mjs";
import * as viewer from "./contest/viewer.mjs";
import * as words from "./contest/words.mjs";
import { run } from "./page.mjs";

await run([events, words, addresses, keyboard, phone, viewer].flatMap(Object.values));
