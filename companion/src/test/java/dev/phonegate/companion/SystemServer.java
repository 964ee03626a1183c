package dev.phonegate.companion;

import android.accessibilityservice.IAccessibilityServiceConnection;
import android.os.Build;
import android.view.accessibility.AccessibilityCache;
import android.view.accessibility.AccessibilityInteractionClient;
import android.view.accessibility.AccessibilityNodeInfo;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.robolectric.util.ReflectionHelpers;

/** Puts a stand-in where Android's accessibility client expects the system server. */
final class SystemServer {
  static final int CONNECTION = 41;

  private SystemServer() {}

  /** A null from the handler stands for the return type's empty value. */
  static void install(InvocationHandler handler) {
    Object connection =
        Proxy.newProxyInstance(
            IAccessibilityServiceConnection.class.getClassLoader(),
            new Class<?>[] {IAccessibilityServiceConnection.class},
            (proxy, method, arguments) -> {
              Object result = handler.invoke(proxy, method, arguments);
              return result == null && method.getReturnType() == boolean.class ? false : result;
            });
    if (Build.VERSION.SDK_INT >= 33) {
      call("addConnection", CONNECTION, connection, true);
    } else {
      call("addConnection", CONNECTION, connection);
    }
    clearCache();
  }

  static AccessibilityCache cache() {
    return Build.VERSION.SDK_INT >= 33
        ? AccessibilityInteractionClient.getCache(CONNECTION)
        : ReflectionHelpers.getStaticField(
            AccessibilityInteractionClient.class, "sAccessibilityCache");
  }

  static void clearCache() {
    if (Build.VERSION.SDK_INT >= 33) {
      call("clearCache", CONNECTION);
    } else {
      call("clearCache");
    }
  }

  static AccessibilityNodeInfo root(int window) {
    return AccessibilityInteractionClient.getInstance()
        .findAccessibilityNodeInfoByAccessibilityId(
            CONNECTION, window, AccessibilityNodeInfo.ROOT_NODE_ID, false, 0, null);
  }

  private static void call(String name, Object... arguments) {
    for (Method method : AccessibilityInteractionClient.class.getDeclaredMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
        try {
          method.setAccessible(true);
          method.invoke(AccessibilityInteractionClient.getInstance(), arguments);
          return;
        } catch (ReflectiveOperationException e) {
          throw new AssertionError(e);
        }
      }
    }
    throw new AssertionError("no " + name);
  }
}
