// Checks that Ajv, with its default settings, accepts every published schema without a warning,
// and that each default value in a schema is one that its own field allows.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";

import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";

const logger = { log: assert.fail, warn: assert.fail, error: assert.fail };

/**
 * @param {Ajv} ajv It holds the whole schema under the name "root".
 * @param {any} part
 * @param {string} pointer This leads from the whole schema to `part`.
 */
function checkDefaults(ajv, part, pointer) {
  if (typeof part !== "object" || part === null) return;
  if ("default" in part) {
    assert(ajv.validate({ $ref: `root#${pointer}` }, part.default), `${pointer} rejects its default`);
  }
  for (const [key, child] of Object.entries(part)) checkDefaults(ajv, child, `${pointer}/${key}`);
}

/**
 * @param {Ajv} ajv
 * @param {string} path
 */
function check(ajv, path) {
  const schema = JSON.parse(readFileSync(path, "utf8"));
  try {
    ajv.addSchema(schema, "root").getSchema("root");
    checkDefaults(ajv, schema, "");
  } catch (error) {
    console.error(`${path}: ${error}`);
    process.exitCode = 1;
  }
}

check(new Ajv({ logger }), "tournaments/schema.json");
for (const name of readdirSync("protocol/schemas")) {
  check(new Ajv({ logger }), `protocol/schemas/${name}`);
  check(new Ajv2020({ logger }), `protocol/schemas/${name}`);
}
