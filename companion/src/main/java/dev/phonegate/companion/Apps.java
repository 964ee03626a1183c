package dev.phonegate.companion;

import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.json.JSONArray;
import org.json.JSONObject;

/** The names of apps. */
final class Apps {
  private final PackageManager packages;

  /** A first look-up loads the app's resources, which can take 100 ms. */
  private final Map<String, String> labels = new ConcurrentHashMap<>();

  Apps(Context context) {
    packages = context.getPackageManager();
  }

  String label(String app) {
    String label = labels.get(app);
    if (label == null) {
      try {
        label = Json.text(packages.getApplicationInfo(app, 0).loadLabel(packages));
      } catch (PackageManager.NameNotFoundException | RuntimeException e) {
        // As for an app that only a work profile has.
        return app;
      }
      labels.put(app, label);
    }
    return label;
  }

  JSONObject launchable(Request request) throws Failure {
    Set<String> only = request.has("packages") ? names(request.list("packages")) : null;
    Intent launcher = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
    JSONArray icons = new JSONArray();
    for (ResolveInfo found : packages.queryIntentActivities(launcher, 0)) {
      String app = found.activityInfo.packageName;
      if (only == null || only.contains(app)) {
        String activity = found.activityInfo.name;
        icons.put(Json.of("package", app, "activity", activity, "label", iconLabel(found)));
      }
    }
    return Json.of("apps", icons, "locale", Locale.getDefault().toLanguageTag());
  }

  private static Set<String> names(JSONArray list) throws Failure {
    Set<String> names = new HashSet<>();
    for (int index = 0; index < list.length(); index++) {
      if (!(list.opt(index) instanceof String)) {
        throw Failure.badRequest("packages must be a list of strings");
      }
      names.add(list.optString(index));
    }
    return names;
  }

  /** The name under the app's icon, which is the one that people know. */
  private String iconLabel(ResolveInfo found) {
    try {
      return Json.text(found.loadLabel(packages));
    } catch (RuntimeException e) {
      return found.activityInfo.packageName;
    }
  }
}
