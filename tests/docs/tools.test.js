import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { PAGE, REGENERATE, withCurrentReference } from "./tool-reference.js";

test("docs/tools.md gives the schemas that the binary serves", async () => {
  const page = readFileSync(PAGE, "utf8");
  const current = await withCurrentReference(page);
  assert.ok(page === current, `docs/tools.md is out of date. Run \`cargo build && ${REGENERATE}\`.`);
});
