// What agents must ask about: the preset, the person's rules, and what is always allowed.

import { button, choices, field, form, panel, reason, select, submitButton, toast } from "../lib/controls.js";
import { h, redrawing } from "../lib/dom.js";
import { named, t } from "../lib/messages.js";
import { entries, removableRows, textInput } from "./parts.js";

/** @typedef {import("../types.js").Settings} Settings */
/** @typedef {import("../types.js").Rule} Rule */
/** @typedef {import("../pages/settings.js").Context} Context */

const PRESETS = /** @type {const} */ (["payments", "commits", "everything"]);
const ACTIONS = ["deny", "ask", "allow"];

/**
 * The gateway refuses a condition with no entries, so those are left out.
 * @param {Rule} rule
 */
function stated(rule) {
  return Object.fromEntries(Object.entries(rule).filter(([, value]) => value.length > 0));
}

/** @param {Rule} rule */
export function conditions({ kinds, apps, categories, words }) {
  const parts = [
    kinds.length > 0 ? kinds.map((kind) => named("kind", kind)).join(", ") : t("rule.any_step"),
    apps.length > 0 && t("rule.in", { where: apps.join(", ") }),
    categories.length > 0 &&
      t("rule.in", { where: categories.map((category) => named("category", category)).join(", ") }),
    words.length > 0 && t("rule.with_words", { words: words.join(", ") }),
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * @param {Context["save"]} save
 * @param {Settings["names"]} names
 */
function newRuleForm(save, names) {
  const options = (/** @type {string} */ group, /** @type {string[]} */ values) =>
    values.map((value) => /** @type {[string, string]} */ ([value, named(group, value)]));
  const action = select(options("action", ACTIONS));
  const kind = select([["", t("rule.any_step")], ...options("kind", names.kinds)]);
  const category = select([["", t("rule.any_category")], ...options("category", names.categories)]);
  const [apps, words] = [textInput({ placeholder: "com.example.shop" }), textInput()];
  const add = async () => {
    const rule = {
      action: action.value,
      kinds: entries(kind.value),
      categories: entries(category.value),
      apps: entries(apps.value),
      words: entries(words.value),
    };
    await save({ edit: "add_rule", rule: stated(rule) });
    apps.value = words.value = "";
  };
  return form(
    "stack inset",
    add,
    h(
      "div",
      { class: "fields" },
      field(t("rule.action"), action),
      field(t("rule.kind"), kind),
      field(t("rule.category"), category),
    ),
    h(
      "div",
      { class: "fields" },
      field(t("rule.apps"), apps),
      field(t("rule.words"), words),
      submitButton(t("rule.add")),
    ),
  );
}

/** @param {Context["save"]} save */
function fileEditor(save) {
  const text = h("textarea", { class: "code", rows: 12, spellcheck: "false", autocapitalize: "off" });
  /** The file as it is, and as it was when editing began: a change made meanwhile is not overwritten. */
  let [stored, base] = ["", ""];
  const asTyped = (/** @type {string} */ file) => file.replaceAll("\r\n", "\n");
  const revert = () => (text.value = asTyped((base = stored)));
  const submit = async () => {
    const edited = base.includes("\r\n") ? text.value.replaceAll("\n", "\r\n") : text.value;
    await save({ edit: "rules_text", text: edited, was: base });
    base = edited;
  };
  const editor = form(
    "stack tight",
    submit,
    field("rules.toml", text),
    h("div", { class: "actions" }, submitButton(t("save")), button(t("rules.revert"), revert)),
  );
  return {
    element: h("details", {}, h("summary", {}, t("rules.edit_file")), editor),
    /** @param {string} file */
    update(file) {
      stored = file;
      if (text.value === asTyped(base) && base !== stored) revert();
    },
  };
}

/**
 * @param {Context} context
 * @returns {import("../pages/settings.js").Section}
 */
export function ruleSettings({ save }) {
  const [presets, rules, adder, grants] = [h("div"), h("div"), h("div"), h("div")];
  const editor = fileEditor(save);
  let failures = 0;
  let preset = "";

  /** @param {string} chosen */
  const choose = (chosen) =>
    save({ edit: "preset", preset: chosen }).catch((error) => {
      toast(reason(error), true);
      showPresets(preset, [preset, ++failures]);
    });
  const showPresets = redrawing(presets, (/** @type {string} */ current) =>
    choices(
      t("preset.title"),
      PRESETS.map((value) => ({ value, title: t(`preset.${value}`), hint: t(`preset.${value}.hint`) })),
      current,
      choose,
    ),
  );
  const showRules = redrawing(rules, (/** @type {Rule[]} */ all) =>
    removableRows(
      all.map((rule) => ({
        title: named("action", rule.action),
        detail: conditions(rule),
        remove: () => save({ edit: "remove_rule", rule: stated(rule) }),
      })),
      t("rules.none"),
    ),
  );
  const showAdder = redrawing(adder, (/** @type {Settings["names"]} */ names) => newRuleForm(save, names));
  const showGrants = redrawing(grants, (/** @type {import("../types.js").Grant[]} */ all) =>
    removableRows(
      all.map((grant) => ({
        title: named("kind", grant.kind),
        detail: t("rule.in", { where: grant.app }),
        remove: () => save({ edit: "remove_always_allow", grant }),
      })),
      t("always.none"),
    ),
  );

  return {
    panels: [
      panel(t("preset.title"), null, presets),
      panel(t("rules.title"), t("rules.hint"), rules, adder, editor.element),
      panel(t("always.title"), t("always.hint"), grants),
    ],
    update(settings) {
      preset = settings.config.approvals.preset;
      showPresets(preset, [preset, failures]);
      showRules(settings.rules.rules);
      showAdder(settings.names);
      showGrants(settings.rules.always_allow);
      editor.update(settings.rules_text);
    },
  };
}
