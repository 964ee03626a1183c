package dev.phonegate.companion;

import android.app.Application;
import android.app.Instrumentation;
import android.content.Context;
import android.content.pm.PackageManager;
import android.os.Binder;
import android.os.Build;
import android.provider.Settings;
import android.util.Log;

/** Makes a Context in a process that Android did not start as an app. */
final class ShellContext {
  private static final String SHELL_PACKAGE = "com.android.shell";

  /** Android holds the settings provider open for as long as this lives. */
  private static final Binder PROVIDER_TOKEN = new Binder();

  private ShellContext() {}

  /** Needs the main looper. */
  static Context create() {
    // Not systemMain, which would also load and start the system's own application.
    Object thread = Hidden.NEW_THREAD.create();
    Hidden.CURRENT_THREAD.set(null, thread);
    // From Android 16 this also keeps the package manager from a cache that only apps are given.
    Hidden.IS_SYSTEM_THREAD.set(thread, true);
    if (Build.VERSION.SDK_INT >= Hidden.NEW_CONFIGURATION.since) {
      // Samsung's display code asks the thread for its configuration.
      Hidden.THREAD_CONFIGURATION.set(thread, Hidden.NEW_CONFIGURATION.create(thread));
    }
    Context system = (Context) Hidden.SYSTEM_CONTEXT.call(thread);
    try {
      openSettings(thread, system);
    } catch (RuntimeException | LinkageError e) {
      Log.w(Protocol.LOG_TAG, "no access to settings", e);
    }
    try {
      return asShell(thread, system);
    } catch (PackageManager.NameNotFoundException
        | ReflectiveOperationException
        | RuntimeException
        | LinkageError e) {
      Log.w(Protocol.LOG_TAG, "no context of the shell's own, so no clipboard", e);
      return system;
    }
  }

  /**
   * Some makers' framework code reads a setting in passing. Android refuses a provider to a process
   * that it did not start, so this one is fetched as the shell's own tools fetch it.
   */
  private static void openSettings(Object thread, Context context) {
    Object manager = Hidden.ACTIVITY_MANAGER.call(null);
    Object holder =
        Hidden.OPEN_PROVIDER.call(manager, Settings.AUTHORITY, 0, PROVIDER_TOKEN, Protocol.LOG_TAG);
    if (holder != null) {
      Object info = Hidden.PROVIDER_INFO.get(holder);
      // Quietly, never to be released, and stable.
      Hidden.INSTALL_PROVIDER.call(thread, context, holder, info, false, true, true);
    }
  }

  /**
   * Services check that the package which a call names belongs to its uid. A package context still
   * names "android", the package of its parent, so a context without a parent is made from it.
   */
  private static Context asShell(Object thread, Context system)
      throws PackageManager.NameNotFoundException, ReflectiveOperationException {
    Object apk = Hidden.CONTEXT_APK.get(system.createPackageContext(SHELL_PACKAGE, 0));
    Context context = (Context) Hidden.APP_CONTEXT.call(null, thread, apk);
    // Makers' additions to the framework take for granted that there is an application.
    Application application = Instrumentation.newApplication(Application.class, context);
    Hidden.APK_APPLICATION.set(apk, application);
    Hidden.THREAD_APPLICATION.set(thread, application);
    return context;
  }
}
