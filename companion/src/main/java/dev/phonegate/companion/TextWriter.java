package dev.phonegate.companion;

import android.os.Build;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONObject;

/** Answers set_text: tries each way in turn, and believes only what the field then reads. */
final class TextWriter {
  private static final List<String> WAYS = Arrays.asList("action", "input_connection", "paste");

  private final Host host;
  private final Screens screens;
  private final Fields fields;
  private final Clipboard clipboard;

  TextWriter(Host host, Screens screens, Fields fields, Clipboard clipboard) {
    this.host = host;
    this.screens = screens;
    this.fields = fields;
    this.clipboard = clipboard;
  }

  JSONObject write(Request request) throws Failure {
    String text = request.text();
    boolean append = request.flag("append", false);
    boolean submit = request.flag("submit", false);
    List<String> ways = ways(request);
    Typing typing = new Typing(host, fields.find(request), text, append);
    if (append && text.isEmpty()) {
      return reply("none", typing.untouched(), typing, submit);
    }

    JSONObject reasons = new JSONObject();
    for (String way : ways) {
      try {
        return reply(way, attempt(way, typing), typing, submit);
      } catch (Typing.Missed missed) {
        Json.put(reasons, way, missed.getMessage());
      }
    }
    boolean appMayHelp = host.isShell() && Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU;
    throw new Failure("refused", "the field took the text in none of the ways")
        .with("reasons", reasons)
        .with("app_host_may_help", appMayHelp);
  }

  private static JSONObject reply(String way, Typing.Landing landing, Typing typing, boolean submit)
      throws Failure {
    JSONObject reply = Json.of("way", way, "result", landing.result, "text", landing.text);
    boolean focused = typing.hasFocus();
    Json.put(reply, "focused", focused);
    Json.put(reply, "submitted", submit && focused && landing.maySubmit() && typing.submit());
    return reply;
  }

  private Typing.Landing attempt(String way, Typing typing) throws Failure, Typing.Missed {
    switch (way) {
      case "action":
        return typing.byAction();
      case "input_connection":
        return typing.byInputConnection();
      default:
        if (screens.locked()) {
          throw new Typing.Missed("apps cannot paste while the phone is locked");
        }
        return typing.byPaste(clipboard);
    }
  }

  private List<String> ways(Request request) throws Failure {
    if (!request.has("ways")) {
      // The app host cannot read the person's clip, so its paste would lose it.
      return host.isShell() ? WAYS : WAYS.subList(0, WAYS.indexOf("paste"));
    }
    JSONArray named = request.list("ways");
    List<Object> asked = new ArrayList<>();
    for (int i = 0; i < named.length(); i++) {
      asked.add(named.opt(i));
    }
    if (asked.isEmpty() || !WAYS.containsAll(asked)) {
      throw Failure.badRequest("ways lists one or more of " + WAYS);
    }
    List<String> inOrder = new ArrayList<>(WAYS);
    inOrder.retainAll(asked);
    return inOrder;
  }
}
