package dev.phonegate.companion;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;

/** Where a node is, of those that say they are visible. Chromium says so of a whole page. */
enum Whereabouts {
  SHOWN,
  /** It has no area, as a wrapper of views that do show may not. */
  SIZELESS,
  /** It is scrolled out of sight. */
  AWAY;

  private static final String CHROMIUM_OFFSCREEN = "AccessibilityNodeInfo.offscreen";

  /** Chromium presses what is out of sight flat against the edge that hides it. */
  private static final int FLAT = 8;

  static Whereabouts of(AccessibilityNodeInfo node, Rect display) {
    Rect bounds = Nodes.bounds(node);
    if (node.isFocused()) {
      return SHOWN;
    }
    if (Math.min(bounds.width(), bounds.height()) <= FLAT && isMarked(node)) {
      return AWAY;
    }
    if (bounds.isEmpty()) {
      return SIZELESS;
    }
    return Rect.intersects(bounds, display) ? SHOWN : AWAY;
  }

  private static boolean isMarked(AccessibilityNodeInfo node) {
    return Boolean.TRUE.equals(Nodes.extra(node, CHROMIUM_OFFSCREEN));
  }
}
