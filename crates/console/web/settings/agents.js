// What each agent may do, and its token.

import { button, copyable, field, foreign, form, panel, submitButton } from "../lib/controls.js";
import { confirmFirst, dialog, dialogButtons, formDialog } from "../lib/dialogs.js";
import { h, redrawing } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { request } from "../lib/gateway.js";
import { named, t } from "../lib/messages.js";
import { clientsPanel } from "./clients.js";
import { entries, removableRows, scopeChoices, textInput } from "./parts.js";

/** @typedef {import("../pages/settings.js").Context} Context */
/** @typedef {import("../types.js").Agent} Agent */

const NAME_FIELD = { required: true, pattern: ".*\\S.*", maxlength: 64 };

/**
 * @param {Context["save"]} save
 * @param {string | null} known The agent's name, or null for a new one.
 * @param {Pick<Agent, "scope" | "apps">} agent
 */
function editAgent(save, known, { scope: stored, apps }) {
  let scope = stored ?? "full";
  const name = textInput({ ...NAME_FIELD, value: known });
  const only = textInput({ value: apps.join(", ") });
  const submit = () => save({ edit: "agent", name: known ?? name.value.trim(), scope, apps: entries(only.value) });
  const fields = [
    known === null && field(t("agents.name"), name),
    scopeChoices(scope, (chosen) => (scope = chosen)),
    field(t("agents.apps"), only),
  ];
  formDialog(known ?? t("agents.add"), fields, [submitButton(t("save"))], submit);
}

/**
 * @param {Context["save"]} save
 * @param {string} name
 * @param {Agent} agent
 */
function agentRow(save, name, agent) {
  const terms = agent.scope
    ? `${named("scope", agent.scope)} · ${agent.apps.join(", ") || t("agents.all_apps")}`
    : t("agents.not_admitted");
  const removal = t("remove.named", { name });
  return h(
    "li",
    {},
    h("div", { class: "grow" }, h("strong", {}, foreign(name)), h("small", {}, terms)),
    button(t("agents.edit"), () => editAgent(save, name, agent), { name: t("agents.edit.named", { name }) }),
    button(
      "",
      () => confirmFirst(removal, t("agents.remove.hint"), t("remove"), () => save({ edit: "remove_agent", name })),
      { look: "quiet", icon: "trash", name: removal },
    ),
  );
}

/** @param {Context["reload"]} reload */
function tokenForm(reload) {
  const name = textInput(NAME_FIELD);
  const create = async () => {
    const agent = name.value.trim();
    const token = await request("POST", "tokens", { agent });
    name.value = "";
    dialog(t("tokens.new", { name: agent }), (close) => [
      h("p", { class: "muted" }, t("tokens.new.hint")),
      copyable(token),
      dialogButtons(button(t("close"), close)),
    ]);
    await reload();
  };
  return form("fields", create, field(t("agents.name"), name), submitButton(t("tokens.create"), ""));
}

/**
 * @param {Context} context
 * @returns {import("../pages/settings.js").Section}
 */
export function agentSettings({ save, reload }) {
  const [agents, tokens] = [h("div"), h("div")];
  const showAgents = redrawing(agents, (/** @type {[string, Agent][]} */ all) =>
    all.length > 0
      ? h(
          "ul",
          { class: "rows" },
          all.map(([name, agent]) => agentRow(save, name, agent)),
        )
      : h("p", { class: "muted" }, t("agents.none")),
  );
  const showTokens = redrawing(tokens, (/** @type {[string, string][]} */ all) =>
    removableRows(
      all.map(([agent, made]) => ({
        title: agent,
        detail: t("tokens.made", { day: day(made) }),
        remove: () => save({ edit: "revoke_token", name: agent }),
      })),
      t("tokens.none"),
    ),
  );
  const add = button(t("agents.add"), () => editAgent(save, null, { scope: "full", apps: [] }), { icon: "add" });
  return {
    panels: [
      clientsPanel(),
      panel(t("agents.title"), t("agents.hint"), agents, h("div", { class: "actions" }, add)),
      panel(t("tokens.title"), t("tokens.hint"), tokens, tokenForm(reload)),
    ],
    update(settings) {
      const all = Object.entries(settings.agents);
      showAgents(all);
      showTokens(all.flatMap(([name, { token_created_at: made }]) => (made ? [[name, made]] : [])));
    },
  };
}
