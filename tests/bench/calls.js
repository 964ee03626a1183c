// A call of every tool, and a phone to time it on through stdio, HTTP and `phonegate call`.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { AdbPhone } from "../support/adb.js";
import { Agent } from "../support/agent.js";
import { BINARY, Gateway } from "../support/gateway.js";

/** @typedef {(name: string, values: Record<string, unknown>) => Promise<string>} Caller */

export const ROUNDS = Number(process.env.PHONEGATE_BENCH_ROUNDS ?? 9);
const APP = "dev.practice.benchmark";
const CONFIG = `[approvals]\ntest_apps = ["${APP}", "dev.practice.fields"]\n[agents.bench]\nscope = "full"\n`;
const NOW = { settle_ms: 0 };

/** @type {[string, Record<string, unknown>][]} All but `phone_handoff`, which waits for a person. */
export const CALLS = [
  ["phone_devices", {}],
  ["phone_apps", {}],
  ["phone_launch", { app: APP, ...NOW }],
  ["phone_observe", {}],
  ["phone_observe", { find: "Item 7" }],
  ["phone_observe", { screenshot: true }],
  ["phone_wait_for", { text: "Tapped" }],
  ["phone_tap", { x: 350, y: 110, ...NOW }],
  ["phone_tap", { target: "Tapped", ...NOW }],
  ["phone_batch", { steps: [{ tool: "tap", target: "Tapped" }], ...NOW }],
  ["phone_swipe", { direction: "up", duration_ms: 50, ...NOW }],
  ["phone_drag", { from: [300, 600], to: [300, 900], hold_ms: 0, duration_ms: 50, ...NOW }],
  ["phone_pinch", { scale: 2, ...NOW }],
  ["phone_key", { key: "tab", ...NOW }],
  ["phone_read_list", {}],
  ["phone_flow", { action: "run", source: 'version = 1\n[[step]]\nwait_for = "Tapped"' }],
  ["phone_files", { action: "list" }],
  ["phone_app", { action: "logs", app: APP }],
  ["phone_device", { appearance: "dark", ...NOW }],
  ["phone_launch", { app: "Fields", ...NOW }],
  ["phone_type", { target: "Ordinary", text: "Ada", ...NOW }],
];

/** @param {number[]} figures */
export const median = (figures) => figures.sort((a, b) => a - b)[figures.length >> 1];

/** @param {Caller} call @param {string} name @param {Record<string, unknown>} values */
export async function millis(call, name, values) {
  const began = performance.now();
  const result = await call(name, values);
  assert.match(result, /^settled/, `${name}: ${result}`);
  assert.doesNotMatch(result, /^no picture/m);
  return performance.now() - began;
}

/**
 * @param {string[]} options Those of `phonegate practice android`.
 * @param {(callers: Record<string, Caller>, gateway: Gateway) => Promise<void>} work
 * @param {string} program The phone is always the usual program's.
 */
export async function onPhone(options, work, program = BINARY) {
  const phone = await new AdbPhone().start(options);
  const [gateway, agent] = [new Gateway(CONFIG, phone.env), new Agent("bench")];
  const [{ env }, overHttp] = [gateway, new Client({ name: "bench", version: "1" })];
  try {
    const { mcp } = await gateway.start(["--http", "127.0.0.1:0"], [program]);
    await agent.join(gateway, [program]);
    const token = execFileSync(program, ["agents", "token", "bench"], { env, encoding: "utf8", stdio: "pipe" });
    const requestInit = { headers: { Authorization: `Bearer ${token.trim()}` } };
    await overHttp.connect(new StreamableHTTPClientTransport(new URL(String(mcp)), { requestInit }));
    /** @type {Record<string, Caller>} */
    const callers = {
      stdio: (name, values) => agent.call(name, values),
      HTTP: async (name, values) =>
        /** @type {{text: string}[]} */ ((await overHttp.callTool({ name, arguments: values })).content)[0].text,
      call: async (name, values) =>
        (await promisify(execFile)(program, ["call", "--agent", "bench", name, JSON.stringify(values)], { env }))
          .stdout,
    };
    await work(callers, gateway);
  } finally {
    await Promise.all([agent.leave(), overHttp.close()]);
    await gateway.remove();
    phone.stop();
  }
}
