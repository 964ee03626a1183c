// Flows against single calls, and a whole list against swiping, on the modelled phone.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { AdbPhone } from "../support/adb.js";
import { Agent } from "../support/agent.js";
import { BINARY, Gateway } from "../support/gateway.js";
import { tokens } from "./tokens.js";

/**
 * @typedef {object} Errand Ten taps in one app.
 * @property {string} app
 * @property {string[]} taps
 * @property {RegExp} result What the last screen shows.
 */

/** @type {Errand} */
const SUM = {
  app: "Calculator",
  taps: ["1", "2", "3", "multiply", "4", "5", "6", "7", "8", "equals"].map((key) => `button "${key}"`),
  result: /5618394/,
};
const DISHES = ["Noodle bowl", "Falafel wrap", "Tomato soup", "Green salad", "Dumplings", "Lemonade"];
/** @type {Errand} */
const LUNCH = {
  app: "Lunchbox",
  taps: [
    ...DISHES.map((dish) => `Add ${dish}`),
    "View cart",
    "Remove Falafel wrap",
    "Remove Tomato soup",
    "Place order",
  ],
  result: /Noodle bowl, Green salad, Dumplings, Lemonade/,
};
const ANOTHER_PHONE = ["--size", "900x1600", "--new-dishes", "5"];
const ROWS = Array.from({ length: 300 }, (_, index) => `Library ${index + 1}`);
const CONFIG = '[approvals]\ntest_apps = ["dev.practice.lunchbox"]\n[agents.bench]\nscope = "full"\n';

/**
 * Runs `work` in a task on a new phone, with `app` open.
 * @template Result
 * @param {string[]} options Those of `phonegate practice android`.
 * @param {string} app
 * @param {(agent: Agent, gateway: Gateway) => Promise<Result>} work
 */
async function onPhone(options, app, work) {
  const phone = await new AdbPhone().start(["--latency", "modelled", ...options]);
  const [gateway, agent] = [new Gateway(CONFIG, phone.env), new Agent("bench")];
  try {
    await gateway.start();
    await agent.join(gateway);
    await agent.do("phone_connect", { task: "Benchmark" });
    await agent.do("phone_launch", { app });
    return await work(agent, gateway);
  } finally {
    await agent.leave();
    await gateway.remove();
    phone.stop();
  }
}

/** @param {() => Promise<unknown>} work */
async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Only the taps are timed, and not finding their refs. @param {Errand} errand */
const bySingleCalls = ({ app, taps, result }) =>
  onPhone([], app, async (agent, gateway) => {
    let single = 0;
    for (const label of taps) {
      const ref = await agent.find(label);
      single += await seconds(() => agent.do("phone_tap", { ref }));
    }
    assert.match(await agent.do("phone_observe"), result);
    await agent.do("phone_release");
    execFileSync(BINARY, ["flow", "save", "1", "saved"], { env: gateway.env });
    return { single, source: readFileSync(join(gateway.home, "flows/saved.toml"), "utf8") };
  });

/**
 * @param {Errand} errand
 * @param {string} source
 * @param {string[]} options
 */
const byFlow = ({ app, result }, source, options) =>
  onPhone(options, app, async (agent) => {
    // The first step is the launch, which the single calls were not timed for.
    const took = await seconds(() => agent.do("phone_flow", { name: "saved", source, from: 2 }));
    assert.match(await agent.do("phone_observe"), result);
    return took;
  });

/** @param {Errand} errand */
async function flowFigures(errand) {
  const { single, source } = await bySingleCalls(errand);
  const [same, another] = [await byFlow(errand, source, []), await byFlow(errand, source, ANOTHER_PHONE)];
  console.log(
    `Ten taps in ${errand.app}, modelled: ${single.toFixed(2)} s as single calls, ${same.toFixed(2)} s as a flow ` +
      `(${(single / same).toFixed(2)} times as fast), and ${another.toFixed(2)} s with ${ANOTHER_PHONE.join(" ")}`,
  );
}

/** Results alone are counted, and not the calls. @param {Agent} agent */
async function listFigure(agent) {
  await agent.do("phone_read_list", { until: "About phone" });
  await agent.tap("Open source licences");
  let result = await agent.call("phone_read_list");
  let whole = tokens(result);
  while (result.startsWith("running")) {
    result = await agent.call("phone_read_list", { resume: /resume: (\S+)/.exec(result)?.[1] });
    whole += tokens(result);
  }
  assert.deepEqual(
    result.split("\n").flatMap((line) => (line.startsWith('"') ? [JSON.parse(line)] : [])),
    ROWS,
  );

  // Back up the same list, whose last screen has been seen.
  let [swiping, change] = [0, ""];
  while (!change.includes("no change")) {
    change = await agent.do("phone_swipe", { direction: "down" });
    swiping += tokens(change);
  }
  console.log(`300 rows, exact: ${whole} tokens, and ${swiping} by swiping (${(whole / swiping).toFixed(2)})`);
}

await flowFigures(SUM);
await flowFigures(LUNCH);
await onPhone([], "Settings", listFigure);
