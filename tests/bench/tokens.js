// Tokens (o200k) that saved screens cost, as each tool words them.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

import { dumpsIn } from "../support/corpus.js";
import { BINARY } from "../support/gateway.js";
import { MOBILE_MCP } from "../support/mobile-mcp.js";

/** @param {string} text */
export const tokens = (text) => countTokens(text, { disallowedSpecial: new Set() });

/**
 * Its own parser and formatter, with the file in place of adb's output.
 * @param {string} file
 * @returns {Promise<string>}
 */
async function asMobileMcpReadsIt(file) {
  const load = createRequire(MOBILE_MCP);
  const robot = new (load("./android.js").AndroidRobot)("saved");
  robot.adb = () => readFileSync(file);
  return load("./format-elements.js").formatElements(await robot.getElementsOnScreen(), "text");
}

/**
 * Over the dumps in `folder` that both can read.
 * @param {string} folder
 */
export async function screenTokens(folder) {
  const sums = { screens: 0, ours: 0, theirs: 0 };
  for (const file of dumpsIn(folder)) {
    const theirs = await asMobileMcpReadsIt(file).catch(() => null);
    if (theirs === null || theirs.split("\n").length < 2) continue;
    sums.screens++;
    sums.theirs += tokens(theirs);
    sums.ours += tokens(`settled\n${execFileSync(BINARY, ["inspect", "--unredacted", file], { encoding: "utf8" })}`);
  }
  return sums;
}
