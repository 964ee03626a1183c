import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { BINARY } from "../support/gateway.js";
import { until } from "../support/waiting.js";
import { AGENT, browser, follow, press, scene } from "./support/scene.js";

test("the person denies a payment with a note, and then allows it", async (t) => {
  const { agent, page } = await scene(t);
  const pay = { ref: await agent.fillCart(), intent: "Pay for the bowl" };
  const card = page.getByRole("article");

  const denied = agent.call("phone_tap", pay);
  await card.waitFor();
  for (const text of ["Place order", "$12.80", "Lunchbox", AGENT, "Order a noodle bowl", "Pay for the bowl"])
    assert.ok((await card.innerText()).includes(text), text);
  await until("the card shows the screen", () =>
    card.locator("img").evaluate((/** @type {HTMLImageElement} */ image) => image.naturalWidth),
  );
  assert.ok(await card.locator(".target").isVisible());
  assert.match(await page.title(), /^\(1\) /);
  await card.getByLabel("Note for the agent").fill("Too dear");
  await press(card, "Deny");
  assert.match(await denied, /^approval_denied[^]*Too dear/);
  await card.waitFor({ state: "detached" });
  assert.doesNotMatch(await agent.do("phone_observe"), /Order placed/);

  const allowed = agent.call("phone_tap", pay);
  await press(card, "Allow once");
  assert.match(await allowed, /^settled[^]*Order 1 is on its way/);
});

test("a card hands the phone to the person, and what is always allowed shows in Settings", async (t) => {
  const { agent, page } = await scene(t);
  const pay = { ref: await agent.fillCart() };
  const card = page.getByRole("article");
  const interrupted = agent.call("phone_tap", pay);
  await page.locator(".tile").getByText("Waiting for you").waitFor();
  await press(card, "Take over");
  assert.match(await interrupted, /^user_took_over/);
  await press(page, "Hand back");
  await page.getByRole("heading", { name: "Agent working" }).waitFor();

  const allowed = agent.call("phone_tap", { ref: await agent.find("Place order") });
  await press(card, "Always in this app");
  assert.match(await allowed, /^settled/);
  await follow(page, "Settings");
  await press(page, "Remove Payment, in dev.practice.lunchbox");
  await page.getByText("Nothing is always allowed.").waitFor();

  await press(page, "Stop all");
  await page.getByRole("button", { name: "Stop all" }).waitFor({ state: "detached" });
  assert.match(await agent.call("phone_key", { key: "home" }), /^stopped/);
});

test("two tabs agree, and a card is answered once", async (t) => {
  const { agent, context, page } = await scene(t);
  const other = await context.newPage();
  await other.goto(new URL("/#/settings", page.url()).href);
  const paying = agent.call("phone_tap", { ref: await agent.fillCart() });
  await Promise.all([page, other].map((tab) => tab.getByRole("article").waitFor()));

  // The second tab's answer is kept on its way until the first has had its effect.
  await other.route("**/command", (route) => paying.then(() => route.continue()));
  await press(other, "Allow once");
  await press(page, "Deny");
  assert.match(await paying, /^approval_denied/);
  await other.getByText("That card has been answered").waitFor();
  await Promise.all([page, other].map((tab) => tab.getByRole("article").waitFor({ state: "detached" })));
  assert.doesNotMatch(await agent.do("phone_observe"), /Order placed/);
});

test("a new agent gets the scope that the person chooses, by keyboard", async (t) => {
  const { agent, page } = await scene(t, { config: "" });
  const connecting = agent.call("phone_connect", { task: "Look around" });
  const card = page.getByRole("article", { name: `${AGENT} wants to use your phones` });
  await card.getByRole("radio", { name: "Full use" }).focus();
  await until("the card takes consent", () => card.getByRole("button", { name: "Allow" }).isEnabled());
  for (const key of ["ArrowDown", "ArrowDown", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.match(await connecting, /^settled/);
  assert.match(await agent.call("phone_key", { key: "home" }), /^error: scope_denied/);
});

test("a handoff ends when the person hands back, and Stop ends the task", async (t) => {
  const { agent, page } = await scene(t);
  await agent.do("phone_connect", { task: "Sign in" });
  const waiting = agent.call("phone_handoff", { reason: "Please type your password" });
  const card = page.getByRole("article").filter({ hasText: "Please type your password" });
  await card.getByLabel("Note for the agent").fill("Signed in");
  await press(card, "Hand back");
  assert.match(await waiting, /^settled[^]*Signed in/);

  await press(page, "Stop");
  await page.getByText("No agent is working").waitFor();
  assert.match(await agent.call("phone_key", { key: "home" }), /^stopped/);

  const connecting = agent.call("phone_connect", { task: "Try again" });
  await press(page.getByRole("article", { name: `${AGENT} wants to start again` }), "Allow");
  assert.match(await connecting, /^settled/);
});

test("markup from an agent or a screen stays text", async (t) => {
  const markup = "<img src=x id=planted>";
  const { agent, page } = await scene(t, { name: markup, config: '[approvals]\npreset = "everything"\n' });
  const card = page.getByRole("article");
  /** @param {import("playwright-core").Locator} where */
  const staysText = async (where) => {
    await where.getByText(markup).first().waitFor();
    assert.equal(await page.locator("#planted").count(), 0);
  };
  /** @type {[tool: string, values: () => Promise<Record<string, unknown>>, answer: string][]} */
  const calls = [
    ["phone_connect", async () => ({ task: markup }), "Allow"],
    ["phone_launch", async () => ({ app: "Fields", intent: markup }), "Allow once"],
    ["phone_type", async () => ({ ref: await agent.find("Ordinary"), text: markup }), "Allow once"],
  ];
  for (const [tool, values, answer] of calls) {
    const result = agent.call(tool, await values());
    await staysText(card);
    await press(card, answer);
    assert.match(await result, /^settled/);
    await card.waitFor({ state: "detached" });
  }
  await staysText(page.locator(".tile"));
  await page.locator(".tile-screen").click();
  await press(page, "Elements");
  await staysText(page.locator(".element-lines"));
  await follow(page, "Settings", "Agents");
  await staysText(page.locator(".rows"));
  await follow(page, "Activity");
  await page.locator(".task-list a").click();
  await staysText(page.locator(".steps"));

  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "Export report")]);
  await page.goto("about:blank");
  await page.setContent(readFileSync(await download.path(), "utf8"));
  await staysText(page.locator("section"));
  assert.ok(
    await page
      .locator("img")
      .first()
      .evaluate((/** @type {HTMLImageElement} */ image) => image.naturalWidth),
  );
});

test("an agent's token gets nothing from the console, and a used link lets nobody in", async (t) => {
  const { agent, addresses, gateway, page } = await scene(t, { options: ["--http", "127.0.0.1:0"] });
  const token = execFileSync(BINARY, ["agents", "token", AGENT], {
    env: gateway.env,
    encoding: "utf8",
    stdio: "pipe",
  }).match(/pg_[\w-]+/)?.[0];
  const [{ origin }, door] = [new URL(page.url()), await page.evaluate(() => localStorage.getItem("door"))];
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: AGENT, version: "1" } };
  const tools = await fetch(String(addresses.mcp), {
    method: "POST",
    headers,
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: hello }),
  });
  assert.match(await tools.text(), /serverInfo/);

  const paying = agent.call("phone_tap", { ref: await agent.fillCart() });
  const card = (await page.getByRole("article").getAttribute("aria-labelledby"))?.replace("card-", "");
  const body = JSON.stringify({ do: "answer", card, answer: { answer: "once" } });
  const asPerson = { ...headers, origin, cookie: `phonegate=${token}` };
  assert.equal((await fetch(`${origin}/api/${door}/command`, { method: "POST", headers: asPerson, body })).status, 401);
  for (const path of ["settings", "tasks", `cards/${card}/picture`])
    assert.equal((await fetch(`${origin}/api/${door}/${path}`, { headers: asPerson })).status, 401);

  const stranger = await browser.newPage({ locale: "en-US" });
  for (const link of [addresses.console, `${origin}/enter?key=${token}`]) {
    await stranger.goto(link);
    await stranger.getByText("Open the console from a terminal").waitFor();
    assert.equal(await stranger.getByRole("article").count(), 0);
  }
  await stranger.close();
  await press(page, "Deny");
  assert.match(await paying, /^approval_denied/);
});
