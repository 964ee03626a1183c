// What real screens cost in tokens, beside mobile-mcp. Run alone, it needs no release build: `node tests/bench/screens.js`.

import { join } from "node:path";

import { CORPUS, NO_CORPUS } from "../support/corpus.js";
import { screenTokens } from "./tokens.js";

const TARGET = 0.4;

const named = process.env.PHONEGATE_SCREENS;
const folders = named ? [named] : NO_CORPUS ? [] : ["screens", "taps"].map((name) => join(CORPUS, "android", name));
if (folders.length === 0) console.log("Skipped. Set PHONEGATE_SCREENS to a folder of uiautomator dumps.");
for (const folder of folders) {
  const { screens, ours, theirs } = await screenTokens(folder);
  const ratio = ours / theirs;
  const verdict = ratio <= TARGET ? "within" : "NOT within";
  console.log(
    `${screens} screens: ${ours} tokens, mobile-mcp ${theirs}, ratio ${ratio.toFixed(3)}, ${verdict} ${TARGET}`,
  );
  if (!(ratio <= TARGET)) process.exitCode = 1;
}
