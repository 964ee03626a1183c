// A practice phone that shows saved dumps, and says where each tap lands.

import assert from "node:assert/strict";
import { copyFileSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { AdbPhone } from "./adb.js";

/** @typedef {{number: number, class: string, id: string, label: string, bounds: number[]}} Taker */
/** @typedef {{input: string, x: number, y: number, node: Taker | null, rivals: Taker[]}} Landing */

export class SavedScreenPhone extends AdbPhone {
  #folder = mkdtempSync(join(tmpdir(), "phonegate-screen-"));
  #file = join(this.#folder, "screen.xml");

  /**
   * @param {string} dump
   * @param {string[]} options
   */
  startOn(dump, options) {
    copyFileSync(dump, this.#file);
    return this.start(["--screen", this.#file, ...options]);
  }

  /**
   * @param {string} dump
   * @returns {Promise<{screen: string, width: number, height: number}>}
   */
  async show(dump) {
    copyFileSync(dump, `${this.#file}.next`);
    renameSync(`${this.#file}.next`, this.#file);
    const line = await this.nextLine();
    assert.ok(line.screen, `before ${dump} showed, the phone said ${JSON.stringify(line)}`);
    return line;
  }

  /** @returns {Promise<Landing>} */
  async nextTap() {
    const line = await this.nextLine();
    assert.equal(line.input, "tap", JSON.stringify(line));
    return line;
  }

  stop() {
    super.stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
