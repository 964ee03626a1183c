// The time of every tool through stdio, HTTP and `phonegate call`, on a small and a large screen, with no delay in the
// phone and no quiet window. Then pictures and a long list. Alone: `node tests/bench/tools.js [tools] [pictures] [list]`.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { CALLS, median, millis, onPhone, ROUNDS } from "./calls.js";

/** @param {number} nodes */
const toolFigures = (nodes) =>
  onPhone(["--nodes", String(nodes)], async (callers) => {
    /** @type {Map<string, number[]>} */
    const table = new Map();
    /** @param {string} what @param {number} time */
    const note = (what, time) => table.set(what, [...(table.get(what) ?? []), time]);
    for (const call of Object.values(callers)) {
      note("phone_connect, once", await millis(call, "phone_connect", { task: "Benchmark" }));
      for (const [name, values] of CALLS) {
        const times = [];
        for (let round = 0; round < ROUNDS; round++) times.push(await millis(call, name, values));
        note(`${name} ${JSON.stringify(values).slice(0, 30)}`, median(times));
      }
      note("phone_release, once", await millis(call, "phone_release", {}));
    }
    /** @param {string} what @param {string[]} cells */
    const row = (what, cells) => console.log(what.padEnd(50) + cells.map((cell) => cell.padStart(9)).join(""));
    row(`${nodes} nodes, median ms`, Object.keys(callers));
    for (const [what, times] of table)
      row(
        what,
        times.map((time) => time.toFixed(1)),
      );
  });

/** Of a process and those that it runs, such as tesseract. @param {number | string} pid @returns {number} */
function cpuMillis(pid) {
  const threads = readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`);
  const children = threads.flatMap((thread) => readFileSync(`${thread}/children`, "utf8").match(/\d+/g) ?? []);
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
  return ticks.reduce((sum, one) => sum + Number(one) * 10, 0) + children.reduce((sum, id) => sum + cpuMillis(id), 0);
}

const PAGES = ["Network & internet", "Connected devices", "Apps", "Notifications", "Battery", "Storage", "Display"];
/** @type {[string, string, Record<string, unknown>[][]][]} What each round's picture shows, its app, and the rounds' steps. */
const CHANGES = [
  ["a screen seen before", "Settings", PAGES.map(() => [{ tool: "key", key: "escape" }])],
  ["one changed line", "Calculator", [..."1234567"].map((target) => [{ tool: "tap", target }])],
  [
    "a new page",
    "Settings",
    PAGES.map((target) => [
      { tool: "tap", target },
      { tool: "key", key: "back" },
    ]),
  ],
];

async function pictureFigures() {
  for (const [what, app, rounds] of CHANGES) {
    await onPhone([], async ({ stdio }) => {
      await millis(stdio, "phone_connect", { task: "Benchmark", app });
      await millis(stdio, "phone_observe", { screenshot: true });
      const [times, unchanged] = [[], []].map((none) => /** @type {number[]} */ (none));
      for (const [step, ...back] of rounds) {
        await millis(stdio, "phone_batch", { steps: [step] });
        times.push(await millis(stdio, "phone_observe", { screenshot: true }));
        await sleep(1000);
        unchanged.push(await millis(stdio, "phone_observe", { screenshot: true }));
        if (back.length > 0) await millis(stdio, "phone_batch", { steps: back });
      }
      console.log(
        `Screenshot of ${what}: ${median(times).toFixed(1)} ms, and ${median(unchanged).toFixed(1)} ms again`,
      );
    });
    await onPhone([], async ({ stdio }, { pid }) => {
      await millis(stdio, "phone_connect", { task: "Benchmark", app });
      await millis(stdio, "phone_observe", { screenshot: true });
      await sleep(1000);
      const [before, steps] = [cpuMillis(pid), rounds.flat()];
      for (const step of steps) {
        await millis(stdio, "phone_batch", { steps: [step] });
        // As a model would, which lets the picture be made.
        await sleep(1000);
      }
      const each = (cpuMillis(pid) - before) / steps.length;
      console.log(`CPU of a step to ${what}, with its picture and OCR: ${each.toFixed(0)} ms`);
    });
  }
}

/** @param {string[]} options */
const listFigure = (options) =>
  onPhone(["--latency", "modelled", ...options], async ({ stdio }) => {
    await millis(stdio, "phone_connect", { task: "Benchmark", app: "Settings" });
    await millis(stdio, "phone_tap", { target: "Open source licences", scroll: true });
    const began = performance.now();
    let [results, resume] = ["", /** @type {string | undefined} */ (undefined)];
    while (!results.includes("the list ends")) {
      const result = await stdio("phone_read_list", { max_screens: 500, resume });
      assert.match(result, /^running|the list ends|Call again/m);
      [results, resume] = [`${results}\n${result}`, /resume: (\S+)/.exec(result)?.[1]];
    }
    const seconds = (performance.now() - began) / 1000;
    const numbers = [...results.matchAll(/^"Library (\d+)/gm)].map((row) => Number(row[1]));
    assert.deepEqual(
      numbers,
      Array.from({ length: 300 }, (_, at) => at + 1),
    );
    console.log(`300 rows, exact, modelled ${options.join(" ")}: ${seconds.toFixed(1)} s`);
  });

/** @param {string} part */
const isWanted = (part) => process.argv.length < 3 || process.argv.includes(part);
if (isWanted("tools")) for (const nodes of [20, 2000]) await toolFigures(nodes);
if (isWanted("pictures")) await pictureFigures();
if (isWanted("list")) for (const options of [[], ["--fault", "old-lists"]]) await listFigure(options);
