package dev.phonegate.companion;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/**
 * Every member outside Android's public API that the companion uses, and all of its reflection.
 * Only the shell host uses them: Android restricts them in apps, and not under app_process.
 */
enum Hidden {
  NEW_THREAD(29, "android.app.ActivityThread", "<init>"),
  CURRENT_THREAD(29, "android.app.ActivityThread", "=sCurrentActivityThread"),
  IS_SYSTEM_THREAD(29, "android.app.ActivityThread", "=mSystemThread"),
  THREAD_APPLICATION(29, "android.app.ActivityThread", "=mInitialApplication"),
  THREAD_CONFIGURATION(31, "android.app.ActivityThread", "=mConfigurationController"),
  SYSTEM_CONTEXT(29, "android.app.ActivityThread", "getSystemContext"),
  NEW_CONFIGURATION(
      31, "android.app.ConfigurationController", "<init>", "android.app.ActivityThreadInternal"),
  CONTEXT_APK(29, "android.app.ContextImpl", "=mPackageInfo"),
  APP_CONTEXT(
      29,
      "android.app.ContextImpl",
      "createAppContext",
      "android.app.ActivityThread",
      "android.app.LoadedApk"),
  APK_APPLICATION(29, "android.app.LoadedApk", "=mApplication"),
  ACTIVITY_MANAGER(29, "android.app.ActivityManager", "getService"),
  OPEN_PROVIDER(
      29,
      "android.app.IActivityManager",
      "getContentProviderExternal",
      "java.lang.String",
      "int",
      "android.os.IBinder",
      "java.lang.String"),
  PROVIDER_INFO(29, "android.app.ContentProviderHolder", "=info"),
  INSTALL_PROVIDER(
      29,
      "android.app.ActivityThread",
      "installProvider",
      "android.content.Context",
      "android.app.ContentProviderHolder",
      "android.content.pm.ProviderInfo",
      "boolean",
      "boolean",
      "boolean"),
  NEW_AUTOMATION_CONNECTION(29, "android.app.UiAutomationConnection", "<init>"),
  NEW_AUTOMATION(
      29,
      "android.app.UiAutomation",
      "<init>",
      "android.os.Looper",
      "android.app.IUiAutomationConnection"),
  CONNECT(29, "android.app.UiAutomation", "connect", "int"),
  UNREGISTER(29, "android.app.UiAutomationConnection", "unregisterUiTestAutomationServiceLocked"),
  SERVICE(29, "android.os.ServiceManager", "getService", "java.lang.String"),
  WINDOW_MANAGER(29, "android.view.IWindowManager$Stub", "asInterface", "android.os.IBinder"),
  KEYGUARD_LOCKED(29, "android.view.IWindowManager", "isKeyguardLocked"),
  INJECT(
      29,
      "android.hardware.input.InputManager",
      "injectInputEvent",
      "android.view.InputEvent",
      "int"),
  SET_DISPLAY(29, "android.view.InputEvent", "setDisplayId", "int");

  /** The first API level on which it is used. */
  final int since;

  final String owner;

  /** A method's name, {@code <init>}, or a field's name after an equals sign. */
  final String member;

  final List<String> parameters;

  private volatile Method method;

  Hidden(int since, String owner, String member, String... parameters) {
    this.since = since;
    this.owner = owner;
    this.member = member;
    this.parameters = Arrays.asList(parameters);
  }

  Object create(Object... arguments) {
    try {
      Constructor<?> constructor = Class.forName(owner).getDeclaredConstructor(types());
      constructor.setAccessible(true);
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }

  Object call(Object target, Object... arguments) {
    try {
      if (method == null) {
        Method found = Class.forName(owner).getDeclaredMethod(member, types());
        found.setAccessible(true);
        method = found;
      }
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }

  Object get(Object target) {
    try {
      return field().get(target);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }

  void set(Object target, Object value) {
    try {
      field().set(target, value);
    } catch (ReflectiveOperationException e) {
      throw unchecked(e);
    }
  }

  private Field field() throws ReflectiveOperationException {
    Field field = Class.forName(owner).getDeclaredField(member.substring(1));
    field.setAccessible(true);
    return field;
  }

  private Class<?>[] types() throws ClassNotFoundException {
    Class<?>[] types = new Class<?>[parameters.size()];
    for (int i = 0; i < types.length; i++) {
      types[i] = type(parameters.get(i));
    }
    return types;
  }

  private static Class<?> type(String name) throws ClassNotFoundException {
    switch (name) {
      case "int":
        return int.class;
      case "boolean":
        return boolean.class;
      default:
        return Class.forName(name);
    }
  }

  /** Lets what the member itself threw through unchanged. */
  private RuntimeException unchecked(ReflectiveOperationException e) {
    if (e.getCause() instanceof RuntimeException) {
      return (RuntimeException) e.getCause();
    }
    Throwable cause = e.getCause() == null ? e : e.getCause();
    return new UnsupportedOperationException(owner + " " + member + ": " + cause, e);
  }
}
