package dev.phonegate.companion;

import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.KeyguardManager;
import android.content.Context;
import android.graphics.Rect;
import android.graphics.Region;
import android.os.Build;
import android.os.Bundle;
import android.os.Looper;
import android.util.SparseArray;
import android.view.InputEvent;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewGroup;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeProvider;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.accessibility.IAccessibilityInteractionConnectionCallback;
import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.robolectric.Robolectric;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

/** A host whose one app is {@link SampleScreen}, with the core serving it on a loopback port. */
final class Phone implements Host {
  static final int OWN_UID = 10_123;
  static final int APP_WINDOW = 7;

  final MainThread main = new MainThread();
  final Loopback port = new Loopback();
  final Activity activity = Robolectric.buildActivity(Activity.class).setup().get();
  final SampleScreen screen = new SampleScreen(activity, () -> toast("Paid"));
  final List<AccessibilityWindowInfo> listed = new CopyOnWriteArrayList<>();

  /** Every injected event and global action, in words. */
  final List<String> inputLog = new CopyOnWriteArrayList<>();

  final Core core;
  volatile boolean refusesInput;
  volatile boolean quit;
  volatile boolean abandoned;

  private final boolean shell;
  private final View decor = activity.getWindow().getDecorView();
  private final Watchdog watchdog = new Watchdog();
  private final InjectedInput input = new InjectedInput(this::inject);
  private final Server server;
  private volatile boolean unimportant;
  private ViewEditor editor;

  Phone(boolean shell) throws IOException {
    this.shell = shell;
    activity.setContentView(screen.root);
    screen.root.requestFocus();
    layOut();
    addWindow(3, AccessibilityWindowInfo.TYPE_SYSTEM, 1, new Rect(0, 0, 1080, 72));
    AccessibilityWindowInfo app =
        addWindow(
            APP_WINDOW, AccessibilityWindowInfo.TYPE_APPLICATION, 0, new Rect(0, 0, 1080, 2400));
    app.setFocused(true);
    app.setActive(true);
    SystemServer.install((proxy, method, arguments) -> main.call(() -> serve(method, arguments)));
    core = new Core(this);
    server = new Server(port, core, OWN_UID);
    server.start();
  }

  Client connect() throws IOException {
    return new Client(port, main);
  }

  void close() {
    FutureTask<Void> closing = new FutureTask<>(server::close, null);
    new Thread(closing).start();
    main.runUntil(closing::isDone);
  }

  void layOut() {
    shadowOf(Looper.getMainLooper()).idleFor(Duration.ofMillis(100));
  }

  AccessibilityWindowInfo addWindow(int id, int type, int layer, Rect... parts) {
    AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
    window.setId(id);
    window.setType(type);
    window.setLayer(layer);
    window.setConnectionId(SystemServer.CONNECTION);
    Region region = new Region();
    for (Rect part : parts) {
      region.union(part);
    }
    if (Build.VERSION.SDK_INT >= 30) {
      window.setRegionInScreen(region);
    } else {
      ReflectionHelpers.callInstanceMethod(
          window, "setBoundsInScreen", ClassParameter.from(Rect.class, region.getBounds()));
    }
    listed.add(window);
    return window;
  }

  AccessibilityEvent event(int type) {
    AccessibilityEvent event = AccessibilityEvent.obtain(type);
    event.setPackageName(activity.getPackageName());
    event.setWindowId(APP_WINDOW);
    return event;
  }

  void toast(String... parts) {
    AccessibilityEvent event = event(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
    event.setWindowId(-1);
    event.setClassName("android.widget.Toast$TN");
    event.getText().addAll(Arrays.asList(parts));
    core.onAccessibilityEvent(event);
  }

  /** Answers the two calls by which nodes reach their views. */
  private Object serve(Method method, Object[] arguments) throws Exception {
    boolean finding = method.getName().equals("findAccessibilityNodeInfoByAccessibilityId");
    if (!finding && !method.getName().equals("performAccessibilityAction")) {
      return null;
    }
    int id = AccessibilityNodeInfo.getAccessibilityViewId((Long) arguments[1]);
    View view = id == AccessibilityNodeInfo.ROOT_ITEM_ID ? decor : find(decor, id);
    if (view == null || (Integer) arguments[0] != APP_WINDOW) {
      return null;
    }
    if (!finding) {
      boolean done = view.performAccessibilityAction((Integer) arguments[2], (Bundle) arguments[3]);
      ((IAccessibilityInteractionConnectionCallback) arguments[5])
          .setPerformAccessibilityActionResult(done, (Integer) arguments[4]);
      if (done) {
        core.onAccessibilityEvent(event(AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED));
      }
      return true;
    }
    IAccessibilityInteractionConnectionCallback callback =
        (IAccessibilityInteractionConnectionCallback) arguments[3];
    AccessibilityNodeInfo node =
        node(view, AccessibilityNodeInfo.getVirtualDescendantId((Long) arguments[1]));
    if (node == null) {
      return null;
    }
    if (Build.VERSION.SDK_INT >= 33) {
      callback.setFindAccessibilityNodeInfoResult(node, (Integer) arguments[2]);
    } else {
      callback.setFindAccessibilityNodeInfosResult(List.of(node), (Integer) arguments[2]);
    }
    return new String[0];
  }

  private AccessibilityNodeInfo node(View view, int virtualId) {
    // The app's side of the flags for view ids and for unimportant views, which moved in API 33.
    int flags = (unimportant ? 0x18 : 0x10) << (Build.VERSION.SDK_INT >= 33 ? 4 : 0);
    Object attachInfo = ReflectionHelpers.getField(decor, "mAttachInfo");
    ReflectionHelpers.setField(attachInfo, "mAccessibilityFetchFlags", flags);
    ReflectionHelpers.setField(attachInfo, "mWindowVisibility", View.VISIBLE);
    AccessibilityNodeProvider provider = view.getAccessibilityNodeProvider();
    AccessibilityNodeInfo node =
        provider == null
            ? view.createAccessibilityNodeInfo()
            : provider.createAccessibilityNodeInfo(virtualId);
    if (node != null) {
      node.setSourceNodeId(node.getSourceNodeId(), APP_WINDOW);
    }
    return node;
  }

  private static View find(View view, int id) {
    View found = view.getAccessibilityViewId() == id ? view : null;
    if (view instanceof ViewGroup group) {
      for (int i = 0; found == null && i < group.getChildCount(); i++) {
        found = find(group.getChildAt(i), id);
      }
    }
    return found;
  }

  private boolean inject(InputEvent event, int display, boolean confirm) {
    if (refusesInput) {
      throw new SecurityException("Injecting input events requires INJECT_EVENTS permission");
    }
    return main.call(
        () -> {
          if (event instanceof MotionEvent touch) {
            int action = touch.getActionMasked();
            String[] names = {"down", "up", "move", "cancel", "", "down", "up"};
            int last = touch.getPointerCount() - 1;
            inputLog.add(
                names[action] + " " + (int) touch.getX(last) + "," + (int) touch.getY(last));
            decor.dispatchTouchEvent(touch);
            shadowOf(Looper.getMainLooper()).idle();
            if (action == MotionEvent.ACTION_UP) {
              core.onAccessibilityEvent(event(AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED));
            }
          } else if (event instanceof KeyEvent key) {
            inputLog.add("key " + key.getKeyCode() + " " + key.getAction());
          }
          return true;
        });
  }

  @Override
  public boolean isShell() {
    return shell;
  }

  @Override
  public Context context() {
    return RuntimeEnvironment.getApplication();
  }

  @Override
  public boolean locked() {
    return context().getSystemService(KeyguardManager.class).isKeyguardLocked();
  }

  @Override
  public SparseArray<List<AccessibilityWindowInfo>> windows() {
    return Screens.mainOnly(listed);
  }

  @Override
  public AccessibilityNodeInfo activeRoot() {
    return SystemServer.root(APP_WINDOW);
  }

  @Override
  public void forgetNodes() {
    SystemServer.clearCache();
  }

  @Override
  public void includeUnimportantViews(boolean include) {
    unimportant = include;
  }

  @Override
  public Touchscreen touchscreen() {
    return input;
  }

  @Override
  public void pressKey(int display, int code, int meta) throws Failure {
    if (!shell) {
      throw new Failure("unsupported", "an accessibility service cannot send keys");
    }
    input.pressKey(display, code, meta);
  }

  @Override
  public boolean globalAction(int action) {
    return inputLog.add("global " + action);
  }

  @Override
  public Editor editor() {
    if (shell || Build.VERSION.SDK_INT < 33) {
      return null;
    }
    return main.call(
        () -> {
          View focused = decor.findFocus();
          if (focused == null || !focused.onCheckIsTextEditor()) {
            return null;
          }
          if (editor == null || editor.view != focused) {
            editor = new ViewEditor(focused, main);
          }
          return editor;
        });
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
    abandoned = true;
  }

  @Override
  public void quit() {
    quit = true;
  }
}
