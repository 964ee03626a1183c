// The official MCP client taps every listed target of real apps' screens, through a real adb server.
// PHONEGATE_ONLY keeps to the dumps whose names match it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";

import { ADB, NO_ADB } from "../support/adb.js";
import { Agent } from "../support/agent.js";
import { CORPUS, dumpsIn, NO_CORPUS } from "../support/corpus.js";
import { Gateway } from "../support/gateway.js";
import { reached, targetsOf, viewsOf } from "../support/own-element.js";
import { SavedScreenPhone } from "../support/saved-screen.js";

const PHONES = 4;
/** A change that refused most taps would otherwise pass. */
const MOST_REFUSED = 0.02;
/**
 * Model-labelled: views that a dump without drawing order lists after the buttons that the app draws over them.
 * @type {Record<string, string>}
 */
const BEHIND = { "tiktok-feed.xml": "long_press_layout", "wps-home.xml": "documentRecyclerView" };

/** @typedef {{screens: number, taps: number, unordered: number, refusals: string[], misses: string[], bare: string[]}} Tally */

/**
 * Apps under test are never blocked and never ask, so every target gets its tap.
 * @param {string[]} dumps
 */
function configFor(dumps) {
  const packages = dumps.flatMap((dump) => viewsOf(readFileSync(dump, "utf8")).map((view) => view.attributes.package));
  return `[approvals]\nhold_seconds = 0\ntest_apps = ${JSON.stringify([...new Set(packages)].filter(Boolean))}
    [agents.sdk]\nscope = "full"\n[history]\nrecord = false\n`;
}

/**
 * @param {Agent} agent
 * @param {SavedScreenPhone} phone
 * @param {string} dump
 * @param {Tally} tally
 */
async function tapEverything(agent, phone, dump, tally) {
  const [name, views, size] = [basename(dump), viewsOf(readFileSync(dump, "utf8")), await phone.show(dump)];
  const screen = await agent.do("phone_observe", { positions: true });
  assert.ok(screen.includes(size.screen), `${name} is not what was read:\n${screen}`);
  const targets = targetsOf(screen, size);
  tally.screens++;
  if (targets.length === 0) tally.bare.push(name);
  /** @type {Map<unknown, string>} */
  const taken = new Map();
  for (const target of targets) {
    const result = await agent.call("phone_tap", { ref: target.ref, settle_ms: 0 });
    if (!result.startsWith("settled")) {
      assert.doesNotMatch(result, /^(uncertain|approval_pending)/, `${name}: ${target.line}`);
      tally.refusals.push(`${name}: ${target.line}: ${result.split("\n").slice(0, 2).join(": ")}`);
      continue;
    }
    const landing = await phone.nextTap();
    if (landing.rivals.length > 0) tally.unordered++;
    if (landing.node?.id.endsWith(`/${BEHIND[name]}`)) landing.node = landing.rivals.shift() ?? landing.node;
    const own = reached(views, target, landing);
    tally.taps++;
    if (own && !taken.has(own)) {
      taken.set(own, target.line);
      continue;
    }
    const { x, y, node, rivals } = landing;
    const taker = node ? `${node.class} ${node.id} ${JSON.stringify(node.label)} [${node.bounds}]` : "nothing";
    const twice = own ? `, as did ${taken.get(own)}` : "";
    const isRival = rivals.some((rival) => reached(views, target, { ...landing, node: rival }));
    const doubt = isRival ? " (the dump does not say which is in front)" : "";
    tally.misses.push(`${name}: ${target.line}: ${x},${y} went to ${taker}${twice}${doubt}`);
  }
}

/**
 * One phone, with a gateway of its own, takes dumps until none waits.
 * @param {string[]} waiting
 * @param {{config: string, companion: boolean}} setUp
 * @param {Tally} tally
 */
async function work(waiting, { config, companion }, tally) {
  const phone = await new SavedScreenPhone().startOn(waiting[0], companion ? [] : ["--fault", "shell-host-fails"]);
  // With no OCR program in reach. It would take most of the time, and has no part in aiming by ref.
  const [gateway, agent] = [new Gateway(config, { ...phone.env, PATH: dirname(ADB) }), new Agent("sdk")];
  try {
    await gateway.start();
    await agent.join(gateway);
    await agent.do("phone_connect", { task: "Tap everything" });
    for (let dump; (dump = waiting.shift());) await tapEverything(agent, phone, dump, tally);
    // Only one tool can hold the UI automation, so this tells which path was in use to the end.
    assert.equal(phone.adb("shell", "dumpsys", "accessibility").includes("Ui Automation["), companion);
  } finally {
    await agent.leave();
    await gateway.remove();
    phone.stop();
  }
}

for (const companion of [true, false]) {
  const path = `${companion ? "with" : "without"} the companion`;
  test(`each tap on a real screen lands on its own element, ${path}`, { skip: NO_ADB || NO_CORPUS }, async (t) => {
    const only = new RegExp(process.env.PHONEGATE_ONLY ?? "");
    const dumps = dumpsIn(join(CORPUS, "android/taps")).filter((dump) => only.test(basename(dump)));
    /** @type {Tally} */
    const tally = { screens: 0, taps: 0, unordered: 0, refusals: [], misses: [], bare: [] };
    const [waiting, setUp] = [[...dumps], { config: configFor(dumps), companion }];
    const phones = await Promise.allSettled(dumps.slice(0, PHONES).map(() => work(waiting, setUp, tally)));

    const { screens, taps, unordered, refusals, misses, bare } = tally;
    t.diagnostic(`${screens} screens, ${taps} taps, ${refusals.length} refusals, ${misses.length} misses`);
    t.diagnostic(`${unordered} taps fell where views overlap and the dump gives no drawing order`);
    for (const name of bare.sort()) t.diagnostic(`no target: ${name}`);
    for (const refusal of refusals.sort()) t.diagnostic(`refused: ${refusal}`);
    for (const miss of misses.sort()) t.diagnostic(`missed: ${miss}`);
    for (const phone of phones) if (phone.status === "rejected") throw phone.reason;
    assert.equal(misses.length, 0, "taps went to other elements");
    assert.ok(taps > 0 && screens === dumps.length, "some screens were not tapped");
    assert.ok(refusals.length <= taps * MOST_REFUSED, "too many taps were refused");
  });
}
