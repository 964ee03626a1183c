package dev.phonegate.companion;

import android.content.Context;
import android.util.SparseArray;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/** What differs between running under the shell and running as an accessibility service. */
interface Host {
  /** True where key codes can be injected and the clipboard read. */
  boolean isShell();

  Context context();

  /** Whether the keyguard shows, or is covered by an app. */
  boolean locked();

  /** The windows of each display that is open to accessibility. */
  SparseArray<List<AccessibilityWindowInfo>> windows();

  /** The active window's root, or null. */
  AccessibilityNodeInfo activeRoot();

  /** Empties Android's cache, which goes stale when an app changes without saying so. */
  void forgetNodes();

  void includeUnimportantViews(boolean include);

  Touchscreen touchscreen();

  void pressKey(int display, int code, int meta) throws Failure;

  boolean globalAction(int action);

  /** The input connection of the focused field, or null. */
  Editor editor();

  Watchdog watchdog();

  /** Sets the idle limit for as long as the host stays turned on. */
  void limitIdle(long idleMs);

  void lastClientLeft();

  void quit();
}
