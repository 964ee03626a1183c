// Every tool's time in this build and in another, taken in turns so that both meet the same noise.
// `node tests/bench/against.js PROGRAM [NODES...]`

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { CALLS, median, millis, onPhone, ROUNDS } from "./calls.js";

/** @typedef {import("./calls.js").Caller} Caller */

/** A step's picture is made after its result, and would count against the other build. */
const PICTURE_MS = 120;
/** Calls that make no picture are quick, and get more rounds. */
const READS = ["phone_devices", "phone_apps", "phone_observe", "phone_wait_for", "phone_files"];
const READ_ROUNDS = 7 * ROUNDS;

const [other, ...sizes] = process.argv.slice(2);
assert.ok(other, "name the program to compare with");

/**
 * The medians of both.
 * @param {Caller[]} both
 * @param {string} name
 * @param {Record<string, unknown>} values
 */
async function inTurns(both, name, values) {
  const [isRead, times] = [READS.includes(name), both.map(() => /** @type {number[]} */ ([]))];
  for (let round = 0; round < (isRead ? READ_ROUNDS : ROUNDS); round++) {
    for (const which of round % 2 ? [1, 0] : [0, 1]) {
      times[which].push(await millis(both[which], name, values));
      if (!isRead) await sleep(PICTURE_MS);
    }
  }
  return times.map(median);
}

/** @param {Record<string, Caller>[]} builds */
async function compare(builds) {
  for (const way of Object.keys(builds[0])) {
    const [both, ratios] = [builds.map((callers) => callers[way]), /** @type {number[]} */ ([])];
    for (const call of both) await millis(call, "phone_connect", { task: "Benchmark" });
    for (const [name, values] of CALLS) {
      const [ours, theirs] = await inTurns(both, name, values);
      ratios.push(ours / theirs);
      const cells = [ours, theirs, ours / theirs].map((figure) => figure.toFixed(2).padStart(9));
      console.log(`${way} ${name} ${JSON.stringify(values).slice(0, 24)}`.padEnd(50) + cells.join(""));
    }
    for (const call of both) await millis(call, "phone_release", {});
    console.log(`${way}: ${median(ratios).toFixed(2)} at the median, ${Math.max(...ratios).toFixed(2)} at worst\n`);
  }
}

for (const nodes of sizes.length > 0 ? sizes : ["20", "2000"]) {
  console.log(`${nodes} nodes, median ms`.padEnd(50) + "     this    other    ratio");
  const options = ["--nodes", nodes];
  await onPhone(options, (ours) => onPhone(options, (theirs) => compare([ours, theirs]), other));
}
