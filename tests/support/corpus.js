// Captures from real phones. They are other projects', and are not bundled.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CORPUS = process.env.PHONEGATE_CORPUS || fileURLToPath(new URL("../../../shared/corpus", import.meta.url));

/** Why tests that need them are skipped. */
export const NO_CORPUS = !existsSync(CORPUS) && "there is no corpus; PHONEGATE_CORPUS names its folder";

/**
 * The paths of the dumps in a folder.
 * @param {string} folder
 */
export function dumpsIn(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".xml"));
  return names.sort().map((name) => join(folder, name));
}
