// Every task that is kept, by day.

import { badge, busy, button, emptyState, failureLine, foreign, pageHeading } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { day, timeOfDay } from "../lib/format.js";
import { onOverview, request } from "../lib/gateway.js";
import { icon } from "../lib/icons.js";
import { named, t } from "../lib/messages.js";

/** @typedef {import("../types.js").Task} Task */

const MAX_SEARCH_CHARACTERS = 200;
const TYPING_PAUSE_MS = 150;

/** Kept while the person looks at a task and comes back. */
let search = "";

/** @param {Task} task */
export function outcomeBadge({ outcome }) {
  if (outcome === null) return badge(t("outcome.running"), "busy");
  const tone = outcome === "done" ? "good" : ["failed", "interrupted"].includes(outcome) ? "bad" : "plain";
  return badge(named("outcome", outcome), tone);
}

/** @param {Task} task */
function row(task) {
  const steps = t(task.step_count === 1 ? "activity.one_step" : "activity.steps", { count: task.step_count });
  return h(
    "li",
    {},
    h(
      "a",
      { href: `#/activity?id=${task.id}`, "data-key": task.id },
      h(
        "div",
        { class: "grow" },
        h("strong", { class: "clamped" }, foreign(task.description)),
        h(
          "small",
          {},
          h("time", {}, timeOfDay(task.started_at)),
          " · ",
          foreign(task.agent),
          " · ",
          foreign(task.device_name),
          " · ",
          steps,
        ),
      ),
      outcomeBadge(task),
    ),
  );
}

/** @param {Task[]} tasks */
function byDay(tasks) {
  return [...Map.groupBy(tasks, (task) => day(task.started_at))].map(([title, ofDay]) =>
    h("section", { class: "day stack tight" }, h("h2", {}, title), h("ul", { class: "task-list" }, ofDay.map(row))),
  );
}

/** @param {AbortSignal} signal */
export function activityPage(signal) {
  const list = h("div", { class: "stack" });
  const box = h("input", {
    type: "search",
    value: search,
    maxlength: MAX_SEARCH_CHARACTERS,
    "aria-label": t("activity.search"),
    placeholder: t("activity.search"),
  });
  let latest = 0;

  /** @param {Task[]} shown The pages before the one to load. */
  async function load(shown = []) {
    const turn = ++latest;
    const query = new URLSearchParams({ search });
    if (shown.length > 0) query.set("before", String(shown[shown.length - 1].id));
    /** @type {{tasks: Task[], next: number | null}} */
    const page = await request("GET", `tasks?${query}`);
    if (turn !== latest) return;
    const tasks = [...shown, ...page.tasks];
    const nothing = search
      ? emptyState("search", t("activity.no_match"))
      : emptyState("activity", t("activity.none"), h("p", { class: "muted" }, t("activity.none.hint")));
    fill(
      list,
      tasks.length > 0 ? byDay(tasks) : nothing,
      page.next !== null && button(t("activity.more"), () => load(tasks)),
    );
  }
  const reload = () => busy(h("div"), load, (text) => fill(list, failureLine(text)));

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let pause;
  box.addEventListener("input", () => {
    search = box.value;
    clearTimeout(pause);
    pause = setTimeout(reload, TYPING_PAUSE_MS);
  });
  /** @type {string | null} */
  let running = null;
  onOverview(signal, ({ phones }) => {
    const now = phones.map((phone) => phone.task?.id).join();
    if (now !== running) reload();
    running = now;
  });
  return h(
    "div",
    { class: "stack narrow" },
    pageHeading(t("nav.activity")),
    h("div", { class: "search", role: "search" }, icon("search"), box),
    list,
  );
}
