package dev.phonegate.companion;

import android.content.Context;
import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Virtual nodes as Chromium gives them: all visible, and flat against an edge when out of sight.
 */
final class WebPage extends View {
  static final int ROOT = AccessibilityNodeProvider.HOST_VIEW_ID;
  private static final int HEIGHT = 2000;

  private record Part(String text, int top, int bottom, List<Integer> children) {}

  /** Runs before each answer. */
  IntConsumer onRequest = id -> {};

  int requests;

  private final Part root = new Part("", 0, HEIGHT, new ArrayList<>());
  private final List<Part> parts = new ArrayList<>();

  WebPage(Context context) {
    super(context);
    setImportantForAccessibility(IMPORTANT_FOR_ACCESSIBILITY_YES);
  }

  int add(int parent, String text, int top, int height) {
    part(parent).children.add(parts.size());
    parts.add(new Part(text, top, top + height, new ArrayList<>()));
    return parts.size() - 1;
  }

  private Part part(int id) {
    return id == ROOT ? root : parts.get(id);
  }

  @Override
  public AccessibilityNodeProvider getAccessibilityNodeProvider() {
    return new AccessibilityNodeProvider() {
      @Override
      public AccessibilityNodeInfo createAccessibilityNodeInfo(int id) {
        requests++;
        onRequest.accept(id);
        Part part = part(id);
        AccessibilityNodeInfo node = AccessibilityNodeInfo.obtain(WebPage.this, id);
        node.setVisibleToUser(true);
        node.setText(part.text);
        node.setBoundsInScreen(
            new Rect(0, Math.clamp(part.top, 0, HEIGHT), 1080, Math.clamp(part.bottom, 0, HEIGHT)));
        if (part.bottom <= 0 || part.top >= HEIGHT) {
          node.getExtras().putBoolean("AccessibilityNodeInfo.offscreen", true);
        }
        part.children.forEach(child -> node.addChild(WebPage.this, child));
        return node;
      }
    };
  }
}
