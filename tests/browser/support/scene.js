// What each test starts from: a gateway, Chromium signed in to its console, and an agent.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { Agent } from "../../support/agent.js";
import { Gateway } from "../../support/gateway.js";
import { PATIENCE_MS } from "../../support/waiting.js";
import { launchChromium, launchFirefox } from "./browsers.js";

/** @typedef {import("playwright-core").Page} Page */

export const AGENT = "lunch-agent";

export const IN_FIREFOX = process.env.PHONEGATE_BROWSER === "firefox";
/** Firefox announces no download that a script began, so tests look for such a file here. */
export const DOWNLOADS = mkdtempSync(join(tmpdir(), "phonegate-downloads-"));
export const browser = await (IN_FIREFOX ? launchFirefox : launchChromium)(DOWNLOADS);
after(async () => {
  await browser.close();
  rmSync(DOWNLOADS, { recursive: true, force: true });
});

/** Firefox reports an error, in the console or as the page's, when a page gives up a socket that is still opening. */
const GIVEN_UP = /The connection to ws:\S+ was interrupted/;

/** @param {import("playwright-core").ConsoleMessage} message */
export const isError = (message) => message.type() === "error" && !GIVEN_UP.test(message.text());

/** @param {Error} error */
export const isFault = (error) => !GIVEN_UP.test(String(error));

export function newContext() {
  return browser.newContext({ viewport: { width: 1280, height: 900 }, locale: "en-US" });
}

/**
 * The test fails if any of its pages logs an error, unless it takes that out of `errors`.
 * @param {import("node:test").TestContext} t
 * @param {{config?: string, rules?: string, options?: string[], name?: string, phone?: {env: Record<string, string>, stop: () => void}}} [wishes]
 *   `name` is the agent's. `phone` takes the place of the gateway's own practice phone, and is stopped with it.
 */
export async function scene(
  t,
  { config = `[agents.${AGENT}]\nscope = "full"\n`, rules, options, name = AGENT, phone } = {},
) {
  const [gateway, agent] = [new Gateway(config, phone?.env), new Agent(name)];
  const context = await newContext();
  context.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const errors = [];
  context.on("console", (message) => isError(message) && errors.push(`${message.text()} (${message.location().url})`));
  context.on("weberror", (failure) => isFault(failure.error()) && errors.push(String(failure.error().stack)));
  t.after(async () => {
    await context.close();
    await agent.leave();
    await gateway.remove();
    phone?.stop();
    assert.deepEqual(errors, []);
  });

  if (rules) writeFileSync(join(gateway.home, "rules.toml"), rules);
  const addresses = await gateway.start(options);
  const page = await context.newPage();
  await page.goto(addresses.console);
  await page.locator(".tile").waitFor();
  await agent.join(gateway);
  return { gateway, agent, context, page, errors, addresses };
}

/**
 * @param {Page | import("playwright-core").Locator} within
 * @param {string} name
 */
export function press(within, name) {
  return within.getByRole("button", { name, exact: true }).click();
}

/**
 * Follows links by their names.
 * @param {Page | import("playwright-core").Locator} within
 * @param {...string} names
 */
export async function follow(within, ...names) {
  for (const name of names) await within.getByRole("link", { name, exact: true }).last().click();
}

/**
 * Asks the console's API, as the page would.
 * @param {Page} page
 * @param {string} path
 * @returns {Promise<any>}
 */
export function ask(page, path) {
  return page.evaluate(
    async (rest) => (await (await fetch(`/api/${localStorage.getItem("door")}/${rest}`)).json()).ok,
    path,
  );
}
