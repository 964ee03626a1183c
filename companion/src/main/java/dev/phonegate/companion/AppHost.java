package dev.phonegate.companion;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.KeyguardManager;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.SharedPreferences;
import android.os.Build;
import android.os.Handler;
import android.os.Looper;
import android.os.Process;
import android.os.SystemClock;
import android.provider.Settings;
import android.util.Log;
import android.util.SparseArray;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.UUID;

/** The companion as an accessibility service. */
public class AppHost extends AccessibilityService {
  private static final String IDLE_MS = "idle_ms";

  /** Outlives the service object, which Android makes anew for each bind. */
  static final Watchdog WATCHDOG = new Watchdog();

  private final Handler main = new Handler(Looper.getMainLooper());
  private final Runnable check =
      new Runnable() {
        @Override
        public void run() {
          if (WATCHDOG.expired(SystemClock.elapsedRealtime())) {
            turnOff();
            return;
          }
          if (server == null) {
            serve();
          }
          main.postDelayed(this, Watchdog.CHECK_EVERY_MS);
        }
      };

  private Core core;
  private Server server;

  /** Null unless it listens. Never logged, so that no app can take it once it is free. */
  private String socketName;

  @Override
  protected void onServiceConnected() {
    stop();
    WATCHDOG.bound(SystemClock.elapsedRealtime());
    WATCHDOG.limit(config().getLong(IDLE_MS, Watchdog.DEFAULT_LIMIT_MS));
    check.run();
  }

  @Override
  public void onAccessibilityEvent(AccessibilityEvent event) {
    if (core != null) {
      core.onAccessibilityEvent(event);
    }
  }

  @Override
  public void onInterrupt() {
    // There is no speech to interrupt.
  }

  @Override
  public boolean onUnbind(Intent intent) {
    stop();
    if (!isInSetting()) {
      forgetConfig();
    }
    return false;
  }

  @Override
  public void onDestroy() {
    stop();
    super.onDestroy();
  }

  /** Answers dumpsys, by which the client knows this socket from one that another app opened. */
  @Override
  protected void dump(FileDescriptor descriptor, PrintWriter writer, String[] arguments) {
    if (socketName != null) {
      writer.println("phonegate-companion socket " + socketName);
    }
  }

  Listener listen(String name) throws IOException {
    return new AbstractSocket(name);
  }

  private void serve() {
    try {
      String name = "phonegate_" + UUID.randomUUID().toString().replace("-", "");
      Listener listener = listen(name);
      core = new Core(new Powers());
      server = new Server(listener, core, Process.myUid());
      server.start();
      socketName = name;
      Log.i(Protocol.LOG_TAG, "listening");
    } catch (IOException e) {
      Log.w(Protocol.LOG_TAG, "cannot listen yet: " + e);
    }
  }

  private void stop() {
    main.removeCallbacks(check);
    socketName = null;
    if (server != null) {
      server.close();
      server = null;
      core = null;
    }
  }

  private void turnOff() {
    Log.i(Protocol.LOG_TAG, "turning the service off");
    stop();
    forgetConfig();
    disableSelf();
  }

  private void forgetConfig() {
    WATCHDOG.turnedOff();
    config().edit().clear().apply();
  }

  private SharedPreferences config() {
    return getSharedPreferences("config", Context.MODE_PRIVATE);
  }

  /** Tells being turned off from being unbound for a while. */
  private boolean isInSetting() {
    String setting =
        Settings.Secure.getString(
            getContentResolver(), Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES);
    ComponentName self = new ComponentName(this, AppHost.class);
    for (String entry : String.valueOf(setting).split(":")) {
      if (self.equals(ComponentName.unflattenFromString(entry))) {
        return true;
      }
    }
    return false;
  }

  /** What the service can do, as the core asks for it. */
  private final class Powers implements Host {
    private final Touchscreen touchscreen = new DispatchedTouch(AppHost.this);
    private boolean unimportant;

    @Override
    public boolean isShell() {
      return false;
    }

    @Override
    public Context context() {
      return AppHost.this;
    }

    @Override
    public boolean locked() {
      return getSystemService(KeyguardManager.class).isKeyguardLocked();
    }

    @Override
    public SparseArray<List<AccessibilityWindowInfo>> windows() {
      return Build.VERSION.SDK_INT >= Build.VERSION_CODES.R
          ? getWindowsOnAllDisplays()
          : Screens.mainOnly(getWindows());
    }

    @Override
    public AccessibilityNodeInfo activeRoot() {
      return getRootInActiveWindow();
    }

    @Override
    public synchronized void forgetNodes() {
      if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
        clearCache();
      } else {
        sendFlags();
      }
    }

    @Override
    public synchronized void includeUnimportantViews(boolean include) {
      if (include != unimportant) {
        unimportant = include;
        sendFlags();
      }
    }

    /** Setting the service's info also empties the cache, on every version. */
    private void sendFlags() {
      AccessibilityServiceInfo info = getServiceInfo();
      if (info != null) {
        int flag = AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS;
        info.flags = unimportant ? info.flags | flag : info.flags & ~flag;
        setServiceInfo(info);
      }
    }

    @Override
    public Touchscreen touchscreen() {
      return touchscreen;
    }

    @Override
    public void pressKey(int display, int code, int meta) throws Failure {
      throw new Failure("unsupported", "an accessibility service cannot send keys");
    }

    @Override
    public boolean globalAction(int action) {
      return performGlobalAction(action);
    }

    @Override
    public Editor editor() {
      return Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU
          ? ServiceEditor.current(AppHost.this)
          : null;
    }

    @Override
    public Watchdog watchdog() {
      return WATCHDOG;
    }

    @Override
    public void limitIdle(long idleMs) {
      WATCHDOG.limit(idleMs);
      config().edit().putLong(IDLE_MS, idleMs).apply();
    }

    @Override
    public void lastClientLeft() {
      // The service stays for the client's return, until the watchdog says otherwise.
    }

    @Override
    public void quit() {
      main.post(
          new Runnable() {
            @Override
            public void run() {
              turnOff();
            }
          });
    }
  }
}
