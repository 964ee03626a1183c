import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { NO_ADB } from "../support/adb.js";
import { SavedScreenPhone } from "../support/saved-screen.js";
import { follow, press, scene } from "./support/scene.js";
import { assertUsable } from "./support/usable.js";

/**
 * A dump of one page, with a heading and a button.
 * @param {string} folder
 * @param {string} heading
 */
function pageWith(folder, heading) {
  const node = (/** @type {string} */ kind, /** @type {string} */ rest) =>
    `<node class="android.widget.${kind}" package="com.example.garden" enabled="true" ${rest}`;
  const file = join(folder, `${heading}.xml`);
  const nodes = [
    node("FrameLayout", 'bounds="[0,0][1080,2400]">'),
    node("TextView", `text="${heading}" bounds="[40,200][1040,320]"/>`),
    node("Button", 'text="Sunflowers" clickable="true" bounds="[40,600][1040,760]"/>'),
  ];
  writeFileSync(file, `<?xml version="1.0"?><hierarchy rotation="0">${nodes.join("")}</node></hierarchy>`);
  return file;
}

test("a miss is shown to the person, and its rule asks next time", { skip: NO_ADB }, async (t) => {
  const [folder, phone] = [mkdtempSync(join(tmpdir(), "phonegate-miss-")), new SavedScreenPhone()];
  t.after(() => rmSync(folder, { recursive: true }));
  await phone.startOn(pageWith(folder, "Seeds"), []);
  const { agent, page } = await scene(t, { phone, options: [] });
  await agent.do("phone_connect", { task: "Look at seeds" });
  await agent.tap("Sunflowers");
  await phone.nextTap();
  await phone.show(pageWith(folder, "Thank you for your order"));
  assert.match(await agent.call("phone_observe"), /^paused: /m);
  assert.match(await agent.call("phone_key", { key: "home" }), /^paused/);

  const card = page.getByRole("article", { name: "may have paid or ordered without asking" });
  for (const text of ['Tap "Sunflowers"', "Thank you for your order", "labelled Sunflowers"])
    await card.getByText(text).waitFor();
  await assertUsable(page, "a miss");
  await press(card, "Add the rule and resume");
  await card.waitFor({ state: "detached" });

  const again = agent.call("phone_tap", { ref: await agent.find("Sunflowers") });
  await press(page.getByRole("article"), "Deny");
  assert.match(await again, /^approval_denied/);
  await follow(page, "Settings");
  await page.getByText("labelled Sunflowers").waitFor();
});
