package dev.phonegate.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.accessibilityservice.IAccessibilityServiceClient;
import android.accessibilityservice.IAccessibilityServiceConnection;
import android.app.ActivityManager;
import android.app.ActivityThread;
import android.app.ContentProviderHolder;
import android.app.IActivityManager;
import android.app.UiAutomation;
import android.content.Context;
import android.content.IContentProvider;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import android.content.pm.ProviderInfo;
import android.os.Binder;
import android.os.IInterface;
import android.os.Looper;
import android.view.IWindowManager;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.IAccessibilityManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowActivityManager;
import org.robolectric.shadows.ShadowServiceManager;
import org.robolectric.util.ReflectionHelpers;

/** The shell host from its start to its exit, through Android's own UiAutomation classes. */
@RunWith(RobolectricTestRunner.class)
@Config(
    shadows = {
      LocalSockets.Listening.class,
      LocalSockets.Accepted.class,
      ShellStartTest.Unshadowed.class
    })
public class ShellStartTest {
  private static final String NAME = "phonegate_test";

  private final MainThread main = new MainThread();
  private final List<String> systemCalls = new CopyOnWriteArrayList<>();
  private final List<Runnable> undo = new ArrayList<>();
  private volatile IAccessibilityServiceClient registered;
  private volatile AccessibilityServiceInfo info;
  private volatile boolean halted;
  private volatile boolean keyguardLocked;
  private int automationFlags;
  private boolean slotHeld;

  /** Takes the place of Robolectric's own shadow, which makes up the windows. */
  @Implements(UiAutomation.class)
  public static class Unshadowed {}

  @Before
  public void standInForTheSystem() {
    PackageInfo shell = new PackageInfo();
    shell.packageName = "com.android.shell";
    shell.applicationInfo =
        new ApplicationInfo(RuntimeEnvironment.getApplication().getApplicationInfo());
    shell.applicationInfo.packageName = shell.packageName;
    shell.applicationInfo.uid = Server.SHELL_UID;
    shadowOf(RuntimeEnvironment.getApplication().getPackageManager()).installPackage(shell);
    watch(Context.ACCESSIBILITY_SERVICE, IAccessibilityManager.class);
    watch(Context.WINDOW_SERVICE, IWindowManager.class);
    Object thread = Hidden.CURRENT_THREAD.get(null);
    undo.add(() -> Hidden.CURRENT_THREAD.set(null, thread));
  }

  @After
  public void tidy() {
    LocalSockets.LISTENING.values().forEach(Loopback::close);
    LocalSockets.LISTENING.clear();
    undo.forEach(Runnable::run);
  }

  private <T extends IInterface> void watch(String name, Class<T> type) {
    // Robolectric keeps its services from one test to the next.
    Map<String, Object> services =
        ReflectionHelpers.getStaticField(ShadowServiceManager.class, "binderServices");
    Object usual = services.get(name);
    undo.add(() -> services.compute(name, (key, replaced) -> usual));
    ShadowServiceManager.addBinderService(name, type, standIn(type));
  }

  private <T> T standIn(Class<T> type) {
    T usual = ReflectionHelpers.createNullProxy(type);
    InvocationHandler handler = (proxy, method, arguments) -> answer(usual, method, arguments);
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private Object answer(Object usual, Method method, Object[] arguments) throws Exception {
    systemCalls.add(method.getName());
    switch (method.getName()) {
      case "registerUiTestAutomationService" -> register(arguments);
      case "unregisterUiTestAutomationService" ->
          registered = arguments[0] == registered ? null : registered;
      case "setServiceInfo" -> info = (AccessibilityServiceInfo) arguments[0];
      case "isKeyguardLocked" -> {
        return keyguardLocked;
      }
      case "getWindows" -> {
        boolean perDisplay = method.getReturnType() != List.class;
        return perDisplay ? method.getReturnType().getConstructor().newInstance() : List.of();
      }
      case "getServiceInfo" -> {
        return info;
      }
      default -> {
        return method.invoke(usual, arguments);
      }
    }
    return null;
  }

  private void register(Object[] arguments) throws Exception {
    if (slotHeld) {
      throw new IllegalStateException("UiAutomationService Proxy@1already registered!");
    }
    registered = (IAccessibilityServiceClient) arguments[1];
    info = (AccessibilityServiceInfo) arguments[2];
    automationFlags = (Integer) arguments[arguments.length - 1];
    Class<IAccessibilityServiceConnection> type = IAccessibilityServiceConnection.class;
    registered.init(standIn(type), SystemServer.CONNECTION, null);
  }

  private Loopback start() throws Exception {
    new ShellHost(() -> halted = true).start(NAME);
    return LocalSockets.LISTENING.get(NAME);
  }

  private String failure() {
    return ShellHost.failureLine(assertThrows(Exception.class, this::start));
  }

  @Test
  public void itsCallsNameTheShellsPackage() {
    Context context = ShellContext.create();
    assertEquals("com.android.shell", context.getOpPackageName());
    assertEquals("com.android.shell", context.getApplicationContext().getPackageName());
  }

  /** An activity manager that hands out the settings provider. */
  @Implements(ActivityManager.class)
  public static class WithSettings extends ShadowActivityManager {
    static final IContentProvider PROVIDER =
        answering(IContentProvider.class, "asBinder", new Binder());

    @Implementation
    protected static IActivityManager getService() {
      ProviderInfo info = new ProviderInfo();
      info.authority = "settings";
      info.applicationInfo = new ApplicationInfo();
      ContentProviderHolder holder = new ContentProviderHolder(info);
      holder.provider = PROVIDER;
      return answering(IActivityManager.class, "getContentProviderExternal", holder);
    }

    private static <T> T answering(Class<T> type, String call, Object answer) {
      T usual = ReflectionHelpers.createNullProxy(type);
      InvocationHandler handler =
          (proxy, method, arguments) ->
              method.getName().equals(call) ? answer : method.invoke(usual, arguments);
      return type.cast(
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
  }

  @Test
  @Config(shadows = WithSettings.class)
  public void theFrameworkFindsTheSettingsWithoutAskingAsAnApp() {
    Context context = ShellContext.create();
    ActivityThread thread = (ActivityThread) Hidden.CURRENT_THREAD.get(null);
    assertSame(WithSettings.PROVIDER, thread.acquireProvider(context, "settings", 0, true));
  }

  @Test
  public void itLeavesOtherServicesOnAndAsksForWindowsAndIds() throws Exception {
    Client client = new Client(start(), main).hello();
    assertEquals(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES, automationFlags);
    int wanted =
        AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS
            | AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS;
    assertEquals(
        wanted, info.flags & (wanted | AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS));

    AccessibilityEvent event =
        AccessibilityEvent.obtain(AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED);
    event.setPackageName("com.example.shop");
    registered.onAccessibilityEvent(event, true);
    main.runUntil(() -> !client.events.isEmpty());
    assertEquals("com.example.shop", client.events.get(0).getString("package"));
  }

  @Test
  public void itAsksTheWindowManagerItselfAboutTheLock() throws Exception {
    Client client = new Client(start(), main).hello();
    assertFalse(client.ok("tree").getBoolean("locked"));
    keyguardLocked = true;
    assertTrue(client.ok("tree").getBoolean("locked"));
  }

  @Test
  public void eachTreeStartsFromAnEmptyCache() throws Exception {
    Client client = new Client(start(), main).hello();
    AccessibilityNodeInfo old = AccessibilityNodeInfo.obtain();
    old.setSourceNodeId(AccessibilityNodeInfo.ROOT_NODE_ID, Phone.APP_WINDOW);
    SystemServer.cache().add(old);
    assertNotNull(SystemServer.cache().getNode(Phone.APP_WINDOW, old.getSourceNodeId()));
    client.ok("tree");
    assertNull(SystemServer.cache().getNode(Phone.APP_WINDOW, old.getSourceNodeId()));
  }

  @Test
  public void itEndsWithItsClientAndLeavesTheRotationAlone() throws Exception {
    new Client(start(), main).hello().close();
    main.runUntil(() -> halted && registered == null);
    assertEquals(
        List.of(), systemCalls.stream().filter(call -> call.matches("(freeze|thaw).*")).toList());
    assertTrue(LocalSockets.LISTENING.isEmpty());
  }

  @Test
  public void itEndsWhenNobodyConnects() throws Exception {
    start();
    shadowOf(Looper.getMainLooper()).idleFor(Duration.ofSeconds(8));
    assertFalse(halted);
    shadowOf(Looper.getMainLooper()).idleFor(Duration.ofSeconds(4));
    assertTrue(halted && registered == null);
  }

  @Test
  public void anAppIsTurnedAway() throws Exception {
    Loopback port = start();
    port.peerUid = 10_999;
    assertEquals("forbidden", new Client(port, main).error(0).getString("code"));
  }

  @Test
  public void aHeldSlotIsNamed() {
    slotHeld = true;
    assertTrue(failure().startsWith("phonegate-companion failed slot_held "));
  }

  @Test
  public void aNameInUseTakesNoSlot() throws Exception {
    LocalSockets.LISTENING.put(NAME, new Loopback());
    assertTrue(failure().startsWith("phonegate-companion failed socket "));
    assertFalse(systemCalls.contains("registerUiTestAutomationService"));
  }
}
