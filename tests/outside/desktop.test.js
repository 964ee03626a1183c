// The keyring and desktop notifications, on a session bus of the test's own.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { test } from "node:test";

import { AdbPhone, NO_ADB } from "../support/adb.js";
import { Agent } from "../support/agent.js";
import { Gateway } from "../support/gateway.js";
import { firstLine, until } from "../support/waiting.js";

const MISSING = ["dbus-daemon", "dbus-monitor", "gnome-keyring-daemon", "secret-tool"].find(
  (program) => spawnSync(program, ["--help"]).error,
);
const SKIP = NO_ADB || (MISSING && !process.env.CI && `there is no ${MISSING}`);
const [DEVICE, PIN] = ["PRACTICE01", "4711"];
const ENTRY = ["service", "phonegate", "username", DEVICE];

/**
 * Enters the console as a browser would, and gives its way of sending a command.
 * @param {string} link
 */
async function enter(link) {
  const { headers } = await fetch(link, { redirect: "manual" });
  const [{ origin }, door] = [new URL(link), headers.get("location")?.split("door=")[1]];
  const sent = { origin, cookie: String(headers.get("set-cookie")?.split(";")[0]), "content-type": "application/json" };
  return async (/** @type {Record<string, unknown>} */ command) => {
    const body = JSON.stringify({ device: DEVICE, ...command });
    return (await fetch(`${origin}/api/${door}/command`, { method: "POST", headers: sent, body })).text();
  };
}

test("a PIN is kept in the keyring until it fails, and a card notifies the desktop", { skip: SKIP }, async (t) => {
  const phone = await new AdbPhone().start(["--pin", PIN]);
  const [gateway, agent] = [new Gateway("[approvals]\nhold_seconds = 0\n", phone.env), new Agent("<b>new</b>")];
  const env = Object.assign(gateway.env, { XDG_RUNTIME_DIR: gateway.folder });
  /** @type {import("node:child_process").ChildProcess[]} */
  const started = [];
  const start = (/** @type {string} */ program, /** @type {string[]} */ ...options) => {
    const child = spawn(program, options, { env, stdio: ["pipe", "pipe", "ignore"] });
    started.push(child);
    return child;
  };
  t.after(async () => {
    await agent.leave();
    await gateway.end();
    for (const child of started.reverse()) child.kill();
    phone.stop();
    await gateway.remove();
  });
  const bus = start("dbus-daemon", "--session", "--nofork", "--print-address");
  env.DBUS_SESSION_BUS_ADDRESS = await firstLine(bus);
  let notifications = "";
  start("dbus-monitor", "interface='org.freedesktop.Notifications'").stdout.on(
    "data",
    (text) => (notifications += text),
  );
  start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets").stdin.end("password");
  const listNames = [
    "--session",
    "--print-reply",
    "--dest=org.freedesktop.DBus",
    "/",
    "org.freedesktop.DBus.ListNames",
  ];
  await until("the keyring is on the bus", () =>
    execFileSync("dbus-send", listNames, { env }).includes("org.freedesktop.secrets"),
  );
  const kept = () => spawnSync("secret-tool", ["lookup", ...ENTRY], { env, encoding: "utf8" }).stdout;

  const command = await enter((await gateway.start()).console);
  await agent.join(gateway);
  assert.match(await agent.call("phone_connect", { task: "Look" }), /^approval_pending/);
  await until("the desktop is notified", () => notifications.includes("A new agent asks"));
  assert.doesNotMatch(notifications, /<b>/);

  const lockAndUnlock = (/** @type {string | null} */ pin) => {
    phone.adb("shell", "input", "keyevent", "KEYCODE_SLEEP");
    return command({ do: "unlock", pin, remember: pin !== null });
  };
  assert.match(await lockAndUnlock(PIN), /"ok"/);
  assert.equal(kept(), PIN);
  assert.match(await lockAndUnlock(null), /"ok"/);
  execFileSync("secret-tool", ["store", "--label=changed", ...ENTRY], { env, input: "9999" });
  assert.match(await lockAndUnlock(null), /did not unlock the phone, and is forgotten/);
  assert.equal(kept(), "");
  assert.match(await lockAndUnlock(null), /No PIN is kept/);
});
