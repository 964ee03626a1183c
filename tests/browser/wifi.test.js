// Adding, trusting and pausing phones on the network, and emulators. It runs on a network of its own.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { NO_ADB } from "../support/adb.js";
import { BINARY } from "../support/gateway.js";
import { IN_LAN, Lan, NO_LAN, runInLan } from "../support/lan.js";
import { firstLine, until } from "../support/waiting.js";
import { assertUsable } from "./support/usable.js";

const ANNOUNCE = fileURLToPath(new URL("../../.ci/announce", import.meta.url));
const NO_ZEROCONF =
  !existsSync("/usr/lib/python3/dist-packages/zeroconf") && !process.env.CI && "there is no python3-zeroconf";
const EMULATOR = `#!/bin/sh
if [ "$1" = -list-avds ]; then echo Pixel_9; else echo "ERROR | no hardware acceleration"; exit 1; fi`;

/** @param {import("node:test").TestContext} t */
async function addPhones(t) {
  const { browser, follow, isError, isFault, press } = await import("./support/scene.js");
  const lan = new Lan();
  t.after(() => lan.stop());
  lan.write("Android/Sdk/emulator/emulator", EMULATOR);
  await Promise.all([lan.phone("FIRST", "192.0.2.11:5555"), lan.phone("SECOND", "192.0.2.12:5555")]);
  const page = await browser.newPage({ locale: "en-US" });
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => isFault(error) && errors.push(String(error)));
  page.on("console", (message) => isError(message) && errors.push(message.text()));
  await page.goto((await lan.gateway.start()).console);
  const dialog = page.getByRole("dialog");
  /** @param {string} id */
  const stateOf = (id) => {
    /** @type {import("../../crates/console/web/types.js").Phone[]} */
    const phones = JSON.parse(lan.command("devices", "--json").stdout);
    const phone = phones.find((candidate) => candidate.id === id);
    return phone?.state === "needs_setup" ? phone.setup.id : phone?.state;
  };
  /** @param {string} address */
  const connect = async (address) => {
    await dialog.getByLabel("IP address and port").fill(address);
    await press(dialog, "Connect");
  };
  const openAddPhone = () => page.locator('nav a[href="#/add"]').click();

  await t.test("a phone that the command connects waits for Trust in the console", async () => {
    assert.match(lan.command("pair", "192.0.2.11").stdout, /Connected Practice Phone \(FIRST\)[^]*Trust/);
    assert.equal(stateOf("FIRST"), "confirm_wifi");
    await page.locator(".tile-screen").click();
    await press(page, "Trust this phone…");
    await press(dialog, "Trust");
    await page.locator(".stage .mirror.live").waitFor();
    assert.equal(stateOf("FIRST"), "ready");
    await press(page, "Open port 5555…");
    await dialog.getByText("public Wi-Fi included").waitFor();
    await press(dialog, "Open the port");
    await dialog.getByText("The phone is on no Wi-Fi network").waitFor();
    await press(dialog, "Cancel");
  });

  await t.test("the command shows a QR code, and finds the phone that scans it", async () => {
    assert.match(lan.command("pair", "--code", "12345").stderr, /six digits/);
    const pairing = spawn(BINARY, ["pair", "--json"], { env: lan.gateway.env });
    let told = "";
    pairing.stderr.on("data", (text) => (told += text));
    const line = await firstLine(pairing);
    const name = /^WIFI:T:ADB;S:([^;]+);P:[^;]+;;$/.exec(JSON.parse(line).qr)?.[1] ?? assert.fail(line);
    const responder = spawn(ANNOUNCE, ["_adb-tls-pairing._tcp", name, "192.0.2.12", "37000"]);
    await once(pairing, "close");
    responder.kill();
    assert.match(told, /Looking for the phone[^]*Nothing listens at 192.0.2.12:37000/);
  });

  await t.test("the console tells how an attempt goes, and trusts the phone that it adds", async () => {
    await openAddPhone();
    await press(page, "Pair with a QR code");
    await dialog.getByRole("img", { name: "The QR code to scan" }).waitFor();
    await dialog.getByText("Looking for the phone").waitFor();
    await assertUsable(page, "the QR code");
    await press(dialog, "Cancel");
    await press(page, "Connect by address");
    await connect("192.0.2.12:1");
    await dialog.getByText("Nothing listens at 192.0.2.12:1").waitFor();
    await connect("192.0.2.12");
    await page.waitForURL(/id=SECOND/);
    assert.equal(stateOf("SECOND"), "ready");
  });

  await t.test("only the console brings a removed phone back", async () => {
    await follow(page, "Settings");
    await page.locator('main a[href="#/settings?id=phones"]').click();
    await press(page.getByRole("listitem").filter({ hasText: "SECOND" }), "Remove");
    await press(dialog, "Remove");
    await dialog.waitFor({ state: "detached" });
    await until("it is disconnected", () => !lan.adb("devices").includes("192.0.2.12"));
    assert.match(lan.command("pair", "192.0.2.12").stderr, /paused or removed/);
    await openAddPhone();
    await press(page, "Connect by address");
    await connect("192.0.2.12");
    await page.waitForURL(/id=SECOND/);
    assert.equal(stateOf("SECOND"), "ready");
  });

  await t.test("an emulator that quits as it starts says why", async () => {
    await openAddPhone();
    await press(page.getByRole("listitem").filter({ hasText: "Pixel 9" }), "Start");
    await page.getByText("no hardware acceleration").waitFor();
    await assertUsable(page, "Add phone");
  });
  assert.deepEqual(errors, []);
}

test("phones on the network", { skip: NO_ADB || NO_LAN || NO_ZEROCONF }, async (t) => {
  if (IN_LAN) await addPhones(t);
  else runInLan(import.meta.url);
});
