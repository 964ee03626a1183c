package dev.phonegate.companion;

import android.graphics.Rect;
import android.graphics.Region;
import android.graphics.RegionIterator;
import android.hardware.display.DisplayManager;
import android.os.Build;
import android.util.DisplayMetrics;
import android.util.SparseArray;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Displays and the windows on them. */
final class Screens {
  /** Android gives null for a root both when there is none and, after 5 s, when its app is busy. */
  static final long BUSY_MS = 1_000;

  private static final Comparator<AccessibilityWindowInfo> TOP_FIRST =
      new Comparator<AccessibilityWindowInfo>() {
        @Override
        public int compare(AccessibilityWindowInfo one, AccessibilityWindowInfo other) {
          return Integer.compare(other.getLayer(), one.getLayer());
        }
      };

  private final Host host;

  Screens(Host host) {
    this.host = host;
  }

  /** Android 10's one list of windows, in the shape of later versions. */
  static SparseArray<List<AccessibilityWindowInfo>> mainOnly(List<AccessibilityWindowInfo> list) {
    SparseArray<List<AccessibilityWindowInfo>> displays = new SparseArray<>();
    displays.put(Display.DEFAULT_DISPLAY, list);
    return displays;
  }

  static Rect bounds(AccessibilityWindowInfo window) {
    Rect bounds = new Rect();
    window.getBoundsInScreen(bounds);
    return bounds;
  }

  /** Where the window takes touches: a floating keyboard's bounds are mostly holes. */
  static List<Rect> touchable(AccessibilityWindowInfo window) {
    List<Rect> parts = new ArrayList<>();
    if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.R) {
      Region region = new Region();
      window.getRegionInScreen(region);
      if (!region.isEmpty()) {
        RegionIterator iterator = new RegionIterator(region);
        for (Rect part = new Rect(); iterator.next(part); part = new Rect()) {
          parts.add(part);
        }
      }
    }
    return parts.isEmpty() ? Collections.singletonList(bounds(window)) : parts;
  }

  Display display(int id) throws Failure {
    Display display = host.context().getSystemService(DisplayManager.class).getDisplay(id);
    if (display == null) {
      throw new Failure("no_display", "there is no display " + id);
    }
    return display;
  }

  DisplayMetrics metrics(int id) throws Failure {
    DisplayMetrics metrics = new DisplayMetrics();
    display(id).getRealMetrics(metrics);
    return metrics;
  }

  boolean locked() {
    return host.locked();
  }

  /** Top-most first. */
  List<AccessibilityWindowInfo> windows(int display) throws Failure {
    List<AccessibilityWindowInfo> listed = host.windows().get(display);
    if (listed == null && display != Display.DEFAULT_DISPLAY) {
      throw new Failure("no_display", "display " + display + " is not open to accessibility");
    }
    List<AccessibilityWindowInfo> windows = new ArrayList<>();
    if (listed != null) {
      windows.addAll(listed);
    }
    Collections.sort(windows, TOP_FIRST);
    return windows;
  }

  /** The display with the phone's input focus, which is the one touched last. */
  int focusedDisplay() {
    SparseArray<List<AccessibilityWindowInfo>> displays = host.windows();
    for (int i = 0; i < displays.size(); i++) {
      for (AccessibilityWindowInfo window : displays.valueAt(i)) {
        if (window.isFocused()) {
          return displays.keyAt(i);
        }
      }
    }
    return Display.DEFAULT_DISPLAY;
  }

  /** The window's root, or null. */
  AccessibilityNodeInfo root(AccessibilityWindowInfo window) {
    if (window.isActive()) {
      // Unlike getRoot, this brings descendants along, which saves a round trip to the app for
      // each.
      long slow = Walk.after(BUSY_MS);
      AccessibilityNodeInfo root = host.activeRoot();
      if (root == null ? Walk.isPast(slow) : root.getWindowId() == window.getId()) {
        return root;
      }
    }
    return window.getRoot();
  }

  /** The active root when the main display lists no windows, as just after connecting; or null. */
  AccessibilityNodeInfo unlistedRoot(int display, List<AccessibilityWindowInfo> windows) {
    if (display != Display.DEFAULT_DISPLAY || !windows.isEmpty()) {
      return null;
    }
    AccessibilityNodeInfo root = host.activeRoot();
    // A root that another display lists is not ours.
    return root == null || root.getWindow() != null ? null : root;
  }
}
