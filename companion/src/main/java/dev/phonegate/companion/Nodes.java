package dev.phonegate.companion;

import android.graphics.Rect;
import android.os.Build;
import android.text.InputType;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import java.util.Arrays;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONObject;

/** Reads one node, and writes it as the protocol's array. */
final class Nodes {
  /** Where AndroidX, Compose and Chromium all keep it; the framework has no getter. */
  private static final String ROLE_KEY = "AccessibilityNodeInfo.roleDescription";

  /** Where AndroidX keeps it before Android 11. */
  private static final String STATE_KEY =
      "androidx.view.accessibility.AccessibilityNodeInfoCompat.STATE_DESCRIPTION_KEY";

  private Nodes() {}

  /** Also true while "show password" is on, when Android's own flag is not set. */
  static boolean isPassword(AccessibilityNodeInfo node) {
    int type = node.getInputType() & (InputType.TYPE_MASK_CLASS | InputType.TYPE_MASK_VARIATION);
    return node.isPassword()
        || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD)
        || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_VISIBLE_PASSWORD)
        || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_WEB_PASSWORD)
        || type == (InputType.TYPE_CLASS_NUMBER | InputType.TYPE_NUMBER_VARIATION_PASSWORD);
  }

  static boolean isEditable(AccessibilityNodeInfo node) {
    return node.isEditable()
        || offers(node, AccessibilityAction.ACTION_SET_TEXT)
        || Json.text(node.getClassName()).endsWith("EditText");
  }

  static boolean offers(AccessibilityNodeInfo node, AccessibilityAction action) {
    return node.getActionList().contains(action);
  }

  /** The node's whole text, which for an empty field is not its hint. */
  static String content(AccessibilityNodeInfo node) {
    CharSequence text = node.getText();
    return text == null || node.isShowingHintText() ? "" : text.toString();
  }

  static Rect bounds(AccessibilityNodeInfo node) {
    Rect bounds = new Rect();
    node.getBoundsInScreen(bounds);
    return bounds;
  }

  static JSONArray encode(AccessibilityNodeInfo node, int depth, long handle) {
    Rect bounds = bounds(node);
    JSONArray row = new JSONArray().put(depth).put(handle).put(flags(node));
    row.put(bounds.left).put(bounds.top).put(bounds.right).put(bounds.bottom);

    String content = content(node);
    String secret = isPassword(node) ? content : "";
    CharSequence hint = node.getHintText();
    String[] strings = {
      Json.text(node.getClassName()),
      unlessSecret(content, secret),
      unlessSecret(node.getContentDescription(), secret),
      Json.text(hint == null && node.isShowingHintText() ? node.getText() : hint),
      Json.text(node.getViewIdResourceName()),
      Json.text(extraText(node, ROLE_KEY)),
      unlessSecret(state(node), secret),
    };
    JSONObject rare = rare(node);
    int count = strings.length;
    while (rare.length() == 0 && count > 0 && strings[count - 1].isEmpty()) {
      count--;
    }
    for (int i = 0; i < count; i++) {
      row.put(strings[i]);
    }
    return rare.length() == 0 ? row : row.put(rare);
  }

  /** Some apps repeat a field's text in its descriptions. */
  private static String unlessSecret(CharSequence text, String secret) {
    boolean tells = text != null && !secret.isEmpty() && text.toString().contains(secret);
    return tells ? "" : Json.text(text);
  }

  private static int flags(AccessibilityNodeInfo node) {
    boolean password = isPassword(node);
    boolean[] lowestBitFirst = {
      node.isClickable(),
      node.isLongClickable(),
      node.isCheckable(),
      node.isChecked(),
      node.isSelected(),
      node.isScrollable(),
      isEditable(node),
      node.isFocused(),
      node.isFocusable(),
      !node.isEnabled(),
      password,
      !node.isVisibleToUser(),
      node.isHeading(),
      node.isMultiLine(),
      offers(node, AccessibilityAction.ACTION_SCROLL_FORWARD),
      offers(node, AccessibilityAction.ACTION_SCROLL_BACKWARD),
      password && !content(node).isEmpty(),
      offers(node, AccessibilityAction.ACTION_SCROLL_UP),
      offers(node, AccessibilityAction.ACTION_SCROLL_DOWN),
      offers(node, AccessibilityAction.ACTION_SCROLL_LEFT),
      offers(node, AccessibilityAction.ACTION_SCROLL_RIGHT),
      offers(node, AccessibilityAction.ACTION_PAGE_UP),
      offers(node, AccessibilityAction.ACTION_PAGE_DOWN),
      offers(node, AccessibilityAction.ACTION_PAGE_LEFT),
      offers(node, AccessibilityAction.ACTION_PAGE_RIGHT),
    };
    int flags = 0;
    for (int bit = 0; bit < lowestBitFirst.length; bit++) {
      flags |= lowestBitFirst[bit] ? 1 << bit : 0;
    }
    return flags;
  }

  private static CharSequence state(AccessibilityNodeInfo node) {
    return Build.VERSION.SDK_INT >= Build.VERSION_CODES.R
        ? node.getStateDescription()
        : extraText(node, STATE_KEY);
  }

  private static CharSequence extraText(AccessibilityNodeInfo node, String key) {
    Object value = extra(node, key);
    return value instanceof CharSequence ? (CharSequence) value : null;
  }

  static Object extra(AccessibilityNodeInfo node, String key) {
    try {
      return node.getExtras().get(key);
    } catch (RuntimeException e) {
      // The bundle holds a class that only the app has.
      return null;
    }
  }

  private static JSONObject rare(AccessibilityNodeInfo node) {
    JSONObject rare = new JSONObject();
    putText(rare, "error", node.getError());
    putText(rare, "tooltip", node.getTooltipText());
    putText(rare, "pane", node.getPaneTitle());
    if (isEditable(node)) {
      if (node.getInputType() != 0) {
        Json.put(rare, "input_type", node.getInputType());
      }
      if (node.getMaxTextLength() >= 0) {
        Json.put(rare, "max_length", node.getMaxTextLength());
      }
    }
    AccessibilityNodeInfo.CollectionInfo grid = node.getCollectionInfo();
    if (grid != null && node.isScrollable()) {
      Json.put(rare, "grid", new JSONArray().put(grid.getRowCount()).put(grid.getColumnCount()));
    }
    AccessibilityNodeInfo.RangeInfo range = node.getRangeInfo();
    if (range != null) {
      List<Float> values = Arrays.asList(range.getMin(), range.getMax(), range.getCurrent());
      // An open range has infinite ends, which JSON cannot hold.
      if (Float.isFinite(range.getMin() + range.getMax() + range.getCurrent())) {
        Json.put(rare, "range", new JSONArray(values));
      }
    }
    return rare;
  }

  private static void putText(JSONObject object, String key, CharSequence text) {
    if (text != null && text.length() > 0) {
      Json.put(object, key, Json.text(text));
    }
  }
}
