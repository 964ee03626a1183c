package dev.phonegate.companion;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.content.Context;
import android.os.Build;
import android.os.Looper;
import android.os.SystemClock;
import android.util.SparseArray;
import android.view.InputEvent;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/** The shell host's powers: Android's one UiAutomation, and injected input. */
final class Automation implements Host {
  // InputManager's INJECT_INPUT_EVENT_MODE_* values.
  private static final int INJECT_ASYNC = 0;
  private static final int INJECT_WAIT_FOR_RESULT = 1;

  private static final int WINDOW_POLLS = 30;
  private static final long WINDOW_POLL_MS = 10;

  private final Context context;
  private final Watchdog watchdog;
  private final Runnable exit;
  private final Object connection;
  private final UiAutomation automation;
  private final AccessibilityServiceInfo info;
  private final InjectedInput input;

  /** Takes the slot. Throws IllegalStateException when another tool has it. */
  Automation(Context context, Watchdog watchdog, Runnable exit) {
    this.context = context;
    this.watchdog = watchdog;
    this.exit = exit;
    input = new InjectedInput(sink(context.getSystemService(Context.INPUT_SERVICE)));
    connection = Hidden.NEW_AUTOMATION_CONNECTION.create();
    automation = (UiAutomation) Hidden.NEW_AUTOMATION.create(Looper.getMainLooper(), connection);
    Hidden.CONNECT.call(automation, UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);

    info = automation.getServiceInfo();
    info.eventTypes = EventReader.TYPES;
    info.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS;
    info.flags &= ~AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS;
    automation.setServiceInfo(info);
    // Android starts to track windows only now.
    for (int i = 0; i < WINDOW_POLLS && automation.getWindows().isEmpty(); i++) {
      SystemClock.sleep(WINDOW_POLL_MS);
      forgetNodes();
    }
  }

  /** Not UiAutomation's own injection, which waits for animations to end. */
  private static InjectedInput.Sink sink(final Object inputManager) {
    return new InjectedInput.Sink() {
      @Override
      public boolean inject(InputEvent event, int display, boolean confirm) {
        Hidden.SET_DISPLAY.call(event, display);
        int mode = confirm ? INJECT_WAIT_FOR_RESULT : INJECT_ASYNC;
        return (Boolean) Hidden.INJECT.call(inputManager, event, mode);
      }
    };
  }

  void sendEventsTo(final Core core) {
    automation.setOnAccessibilityEventListener(
        new UiAutomation.OnAccessibilityEventListener() {
          @Override
          public void onAccessibilityEvent(AccessibilityEvent event) {
            core.onAccessibilityEvent(event);
          }
        });
  }

  /**
   * Not UiAutomation's disconnect, which writes the rotation settings: it undoes what the person
   * chose meanwhile, and locks the screen to whichever way an app had turned it at the start.
   */
  void freeSlot() {
    Hidden.UNREGISTER.call(connection);
  }

  @Override
  public boolean isShell() {
    return true;
  }

  @Override
  public Context context() {
    return context;
  }

  /** From Android 17 a KeyguardManager needs memory that Android shares only with its own apps. */
  @Override
  public boolean locked() {
    Object service = Hidden.SERVICE.call(null, Context.WINDOW_SERVICE);
    return (Boolean) Hidden.KEYGUARD_LOCKED.call(Hidden.WINDOW_MANAGER.call(null, service));
  }

  @Override
  public SparseArray<List<AccessibilityWindowInfo>> windows() {
    return Build.VERSION.SDK_INT >= Build.VERSION_CODES.R
        ? automation.getWindowsOnAllDisplays()
        : Screens.mainOnly(automation.getWindows());
  }

  @Override
  public AccessibilityNodeInfo activeRoot() {
    return automation.getRootInActiveWindow();
  }

  @Override
  public synchronized void forgetNodes() {
    if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE) {
      automation.clearCache();
    } else {
      // Setting the info empties the cache too.
      automation.setServiceInfo(info);
    }
  }

  @Override
  public synchronized void includeUnimportantViews(boolean include) {
    int flag = AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS;
    if (include != ((info.flags & flag) != 0)) {
      info.flags ^= flag;
      automation.setServiceInfo(info);
    }
  }

  @Override
  public Touchscreen touchscreen() {
    return input;
  }

  @Override
  public void pressKey(int display, int code, int meta) throws Failure {
    input.pressKey(display, code, meta);
  }

  @Override
  public boolean globalAction(int action) {
    return automation.performGlobalAction(action);
  }

  @Override
  public Editor editor() {
    return null;
  }

  @Override
  public Watchdog watchdog() {
    return watchdog;
  }

  @Override
  public void limitIdle(long idleMs) {
    watchdog.limit(idleMs);
  }

  @Override
  public void lastClientLeft() {
    exit.run();
  }

  @Override
  public void quit() {
    exit.run();
  }
}
