// Versions and checkup results, for a bug report.

import { button, copyButton, panel } from "../lib/controls.js";
import { dialog, dialogButtons } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { request } from "../lib/gateway.js";
import { t } from "../lib/messages.js";

export function diagnosticsPanel() {
  const show = async () => {
    /** @type {string} */
    const report = await request("GET", "diagnostics");
    dialog(t("diagnostics.title"), (close) => [
      h("pre", { class: "report", tabindex: 0, lang: "en" }, report),
      dialogButtons(button(t("close"), close), copyButton(report)),
    ]);
  };
  return panel(
    t("diagnostics.title"),
    t("diagnostics.hint"),
    h("div", { class: "actions" }, button(t("diagnostics.show"), show)),
  );
}
