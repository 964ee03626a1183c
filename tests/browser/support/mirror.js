// Looking at a phone, and clicking on it, through its mirror.

import assert from "node:assert/strict";

import { until } from "../../support/waiting.js";
import { COLOURS, isNear } from "./colours.js";
import { ask } from "./scene.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Opens the phone's own page, and waits for its picture.
 * @param {Page} page
 */
export async function openMirror(page) {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Phones" }).click();
  await page.locator(".tile-screen").click();
  const mirror = page.locator(".stage .mirror.live");
  await mirror.waitFor();
  return mirror;
}

/**
 * Where an element is on the phone that the page shows.
 * @param {Page} page
 * @param {string} label
 */
export async function areaOf(page, label) {
  const device = new URLSearchParams(page.url().split("?")[1]).get("id") ?? "";
  const found = await until(`the phone shows ${label}`, async () => {
    /** @type {import("../../../crates/console/web/types.js").SeenElement[] | undefined} */
    const elements = await ask(page, `elements?${new URLSearchParams({ device })}`);
    return elements?.find(({ text }) => text.includes(label));
  });
  return found.area;
}

/**
 * Clicks in the mirror, as the person would.
 * @param {Page} page
 * @param {string} label
 */
export async function clickOnPhone(page, label) {
  const [area, mirror] = [await areaOf(page, label), page.locator(".stage .mirror")];
  const { width, height } = (await mirror.boundingBox()) ?? assert.fail("the mirror is hidden");
  await mirror.click({ position: { x: (area.x + area.width / 2) * width, y: (area.y + area.height / 2) * height } });
}

/**
 * The colour that the mirror shows low on its left, where only an app's background is.
 * @param {Page} page
 */
function backgroundOf(page) {
  return page.locator(".stage canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const pixel = canvas.getContext("2d")?.getImageData(canvas.width * 0.02, canvas.height * 0.8, 1, 1).data ?? [];
    return [...pixel].slice(0, 3);
  });
}

/**
 * @param {Page} page
 * @param {keyof typeof COLOURS} name
 */
export function untilMirrorShows(page, name) {
  return until(`the mirror shows the ${name}`, async () => isNear(await backgroundOf(page), COLOURS[name]));
}
