package dev.phonegate.companion;

import android.graphics.Rect;
import android.util.DisplayMetrics;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.json.JSONArray;
import org.json.JSONObject;

/** Answers tree: everything about one display, in one reply. */
final class Trees {
  /** By {@code AccessibilityWindowInfo.TYPE_*}, which start at 1. */
  private static final String[] WINDOW_TYPES = {
    "other",
    "application",
    "input_method",
    "system",
    "accessibility_overlay",
    "divider",
    "magnification"
  };

  /** Collects the rows of one window after another, under the limits of the whole tree. */
  private final class Rows extends Walk {
    private JSONArray rows;
    private JSONArray drawingOrders;
    private long characters;

    Rows(boolean invisible, DisplayMetrics size) {
      super(invisible, invisible ? null : new Rect(0, 0, size.widthPixels, size.heightPixels));
    }

    void addTo(JSONObject window, AccessibilityWindowInfo info) throws Failure {
      long slow = after(Screens.BUSY_MS);
      boolean asked = hasRoom();
      AccessibilityNodeInfo root = asked ? screens.root(info) : null;
      if (root == null && (!asked || isPast(slow))) {
        markPartial();
      }
      addTo(window, root);
    }

    void addTo(JSONObject window, AccessibilityNodeInfo root) throws Failure {
      rows = new JSONArray();
      drawingOrders = new JSONArray();
      if (root != null) {
        from(root);
      }
      Json.put(window, "package", root == null ? "" : Json.text(root.getPackageName()));
      Json.put(window, "nodes", rows);
      Json.put(window, "drawing_orders", drawingOrders);
    }

    @Override
    void visit(AccessibilityNodeInfo node, int depth) {
      if (characters > Protocol.MAX_TREE_TEXT) {
        markPartial();
        return;
      }
      JSONArray row = Nodes.encode(node, depth, handles.of(node));
      for (int i = 0; i < row.length(); i++) {
        Object item = row.opt(i);
        characters += item instanceof Number ? 0 : item.toString().length();
      }
      rows.put(row);
      drawingOrders.put(Math.max(0, node.getDrawingOrder()));
    }
  }

  private final Host host;
  private final Screens screens;
  private final Handles handles;
  private final Apps apps;
  private final Events events;
  private final EventReader eventReader;

  Trees(
      Host host,
      Screens screens,
      Handles handles,
      Apps apps,
      Events events,
      EventReader eventReader) {
    this.host = host;
    this.screens = screens;
    this.handles = handles;
    this.apps = apps;
    this.events = events;
    this.eventReader = eventReader;
  }

  JSONObject read(Request request) throws Failure {
    long start = System.nanoTime();
    int id = request.display();
    boolean ime = request.flag("ime", false);
    boolean bars = request.flag("bars", false);
    boolean invisible = request.flag("invisible", false);
    host.includeUnimportantViews(request.flag("unimportant", false));
    long seq = events.seq();
    host.forgetNodes();

    DisplayMetrics size = screens.metrics(id);
    Rows rows = new Rows(invisible, size);
    JSONObject tree = displayState(id, size);
    List<AccessibilityWindowInfo> listed = screens.windows(id);
    AccessibilityWindowInfo front = front(listed, size);
    JSONArray windows = new JSONArray();
    boolean keyboard = false;
    for (AccessibilityWindowInfo info : listed) {
      JSONObject window = describe(info);
      boolean isKeyboard = info.getType() == AccessibilityWindowInfo.TYPE_INPUT_METHOD;
      keyboard |= isKeyboard && share(info, size) > 0;
      // Android hides the app's nodes under a keyboard's sheet, so the sheet is all there is.
      if (isKeyboard ? ime || share(info, size) >= 0.75 : bars || !isBar(info, size)) {
        rows.addTo(window, info);
      }
      if (info == front) {
        nameApp(tree, window, id);
      }
      windows.put(window);
    }
    AccessibilityNodeInfo unlisted = screens.unlistedRoot(id, listed);
    if (unlisted != null) {
      JSONObject window = standIn(unlisted);
      rows.addTo(window, unlisted);
      nameApp(tree, window, id);
      windows.put(window);
    }

    Json.put(tree, "keyboard", keyboard);
    Json.put(tree, "windows", windows);
    Json.put(tree, "partial", rows.isPartial());
    Json.put(tree, "seq", seq);
    Json.put(tree, "changed", events.changedSince(id, seq));
    Json.put(tree, "took_ms", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
    return tree;
  }

  private JSONObject displayState(int id, DisplayMetrics size) throws Failure {
    Display display = screens.display(id);
    JSONObject state =
        Json.of("display", id, "width", size.widthPixels, "height", size.heightPixels);
    Json.put(state, "rotation", display.getRotation());
    Json.put(state, "density", size.densityDpi);
    Json.put(state, "screen_on", display.getState() == Display.STATE_ON);
    Json.put(state, "locked", screens.locked());
    return state;
  }

  private void nameApp(JSONObject tree, JSONObject window, int display) {
    String app = window.optString("package");
    if (!app.isEmpty()) {
      eventReader.sawApp(app, display);
      Json.put(tree, "app", Json.of("package", app, "label", apps.label(app)));
    }
  }

  private static JSONObject describe(AccessibilityWindowInfo info) {
    int type = info.getType();
    JSONObject window = Json.of("id", info.getId(), "layer", info.getLayer(), "package", "");
    Json.put(window, "type", WINDOW_TYPES[type > 0 && type < WINDOW_TYPES.length ? type : 0]);
    Json.put(window, "title", Json.text(info.getTitle()));
    Json.put(window, "focused", info.isFocused());
    Json.put(window, "active", info.isActive());
    Rect bounds = Screens.bounds(info);
    Json.put(window, "bounds", Json.rect(bounds));
    List<Rect> touchable = Screens.touchable(info);
    if (!touchable.equals(Collections.singletonList(bounds))) {
      JSONArray region = new JSONArray();
      for (Rect part : touchable) {
        region.put(Json.rect(part));
      }
      Json.put(window, "region", region);
    }
    return window;
  }

  private static JSONObject standIn(AccessibilityNodeInfo root) {
    JSONObject window = Json.of("id", root.getWindowId(), "type", "application", "layer", 0);
    Json.put(window, "title", "");
    Json.put(window, "focused", true);
    Json.put(window, "active", true);
    Json.put(window, "bounds", Json.rect(Nodes.bounds(root)));
    return window;
  }

  private static AccessibilityWindowInfo front(
      List<AccessibilityWindowInfo> windows, DisplayMetrics size) {
    AccessibilityWindowInfo topApp = null;
    for (AccessibilityWindowInfo window : windows) {
      // A picture-in-picture window floats over the app in front, and is active once touched.
      boolean app =
          window.getType() == AccessibilityWindowInfo.TYPE_APPLICATION
              && (window.isFocused() || !window.isInPictureInPictureMode());
      boolean shade =
          window.getType() == AccessibilityWindowInfo.TYPE_SYSTEM && share(window, size) >= 0.5;
      if ((app || shade) && (window.isFocused() || window.isActive())) {
        return window;
      }
      if (app && topApp == null) {
        topApp = window;
      }
    }
    return topApp;
  }

  private static boolean isBar(AccessibilityWindowInfo window, DisplayMetrics size) {
    if (window.getType() != AccessibilityWindowInfo.TYPE_SYSTEM
        || window.isFocused()
        || window.isActive()) {
      return false;
    }
    Rect at = Screens.bounds(window);
    int thickest = Math.max(size.widthPixels, size.heightPixels) / 8;
    boolean left = at.left <= 0;
    boolean top = at.top <= 0;
    boolean right = at.right >= size.widthPixels;
    boolean bottom = at.bottom >= size.heightPixels;
    boolean lying = left && right && (top || bottom) && at.height() <= thickest;
    boolean standing = top && bottom && (left || right) && at.width() <= thickest;
    return lying || standing;
  }

  /** How much of the display the window's touchable area covers. */
  private static double share(AccessibilityWindowInfo window, DisplayMetrics size) {
    double area = 0;
    for (Rect part : Screens.touchable(window)) {
      area += part.isEmpty() ? 0 : (double) part.width() * part.height();
    }
    return area / Math.max(1.0, (double) size.widthPixels * size.heightPixels);
  }
}
