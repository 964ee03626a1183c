package dev.phonegate.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.KeyguardManager;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.graphics.Rect;
import android.os.Build;
import android.text.InputType;
import android.view.View;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.Button;
import android.widget.FrameLayout;
import android.widget.ScrollView;
import android.widget.TextView;
import java.util.HashMap;
import java.util.Map;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.Test;
import org.robolectric.annotation.Config;

public class TreeTest extends OnPhone {
  @Test
  public void oneReplyDescribesTheScreen() throws Exception {
    JSONObject tree = client.ok("tree");
    assertEquals(1080, tree.getInt("width"));
    assertTrue(tree.getBoolean("screen_on"));
    assertFalse(tree.getBoolean("locked"));
    assertFalse(tree.getBoolean("keyboard"));
    assertEquals(phone.activity.getPackageName(), tree.getJSONObject("app").getString("package"));
    JSONObject bar = tree.getJSONArray("windows").getJSONObject(0);
    assertEquals("system", bar.getString("type"));
    assertFalse(bar.has("nodes"));
    assertTrue(
        client.ok("tree", "bars", true).getJSONArray("windows").getJSONObject(0).has("nodes"));

    shadowOf(phone.context().getSystemService(KeyguardManager.class)).setKeyguardLocked(true);
    assertTrue(client.ok("tree").getBoolean("locked"));
  }

  @Test
  public void nodesCarryWhatTheirViewsSay() throws Exception {
    JSONArray pay = client.node("Pay");
    assertEquals(1, pay.getInt(2) & 1);
    assertEquals(120, pay.getInt(6) - pay.getInt(4));
    assertEquals("android.widget.Button", pay.getString(7));
    assertEquals("android:id/button1", pay.getString(11));
    assertEquals(12, pay.length());
    assertEquals(4 | 8, client.node("Gift wrap").getInt(2) & (4 | 8));
    assertEquals(4096, client.node("Sample").getInt(2) & 4096);
    assertEquals("", client.node("plain").getString(8));
    assertEquals("Note", client.node("plain").getString(10));
    assertEquals(4, client.node("short").getJSONObject(14).getInt("max_length"));
  }

  @Test
  public void aRaisedViewIsDrawnLastAndAListTellsItsWay() throws Exception {
    FrameLayout page = new FrameLayout(phone.activity);
    ScrollView list = new ScrollView(phone.activity);
    TextView content = new TextView(phone.activity);
    content.setHeight(9_000);
    list.addView(content);
    list.setContentDescription("list");
    Button raised = new Button(phone.activity);
    raised.setContentDescription("raised");
    raised.setElevation(40);
    page.addView(raised, 300, 300);
    page.addView(list);
    phone.activity.setContentView(page);
    phone.layOut();

    JSONObject window = client.ok("tree").getJSONArray("windows").getJSONObject(1);
    Map<Long, Integer> orders = new HashMap<>();
    for (int i = 0; i < window.getJSONArray("nodes").length(); i++) {
      long handle = window.getJSONArray("nodes").getJSONArray(i).getLong(1);
      orders.put(handle, window.getJSONArray("drawing_orders").getInt(i));
    }
    assertTrue(
        orders.get(client.node("raised").getLong(1)) > orders.get(client.node("list").getLong(1)));
    assertEquals(2, client.node("list").getInt(2) >> 17);
    list.scrollTo(0, 500);
    assertEquals(1 | 2, client.node("list").getInt(2) >> 17);
  }

  @Test
  public void aPictureInPictureWindowIsNotTheAppInFront() throws Exception {
    phone.listed.get(1).setFocused(false);
    phone.listed.get(1).setActive(false);
    int type = AccessibilityWindowInfo.TYPE_APPLICATION;
    phone.addWindow(8, type, 2, new Rect(600, 1800, 1000, 2100)).setPictureInPicture(true);
    JSONObject app = client.ok("tree").getJSONObject("app");
    assertEquals(phone.activity.getPackageName(), app.getString("package"));
  }

  @Test
  public void aChangeWithoutAnEventIsSeenUnderTheSameHandle() throws Exception {
    long handle = client.node("Ready").getLong(1);
    phone.screen.status.setText("你好 \"🎉\"\n");
    assertEquals(handle, client.node("你好 \"🎉\"\n").getLong(1));
  }

  @Test
  public void passwordsStayOnThePhoneEvenWhileShown() throws Exception {
    for (int variation : new int[] {0x80, 0x90, 0xe0}) {
      phone.screen.password.setInputType(InputType.TYPE_CLASS_TEXT | variation);
      phone.screen.password.setTransformationMethod(null);
      assertFalse(client.ok("tree").toString().contains("hunter2"));
      assertEquals(1024 | 65536, client.node("password").getInt(2) & (1024 | 65536));
    }
    phone.screen.password.setContentDescription("Password, hunter2");
    assertFalse(client.ok("tree").toString().contains("hunter2"));
  }

  @Test
  public void invisibleAndUnimportantViewsComeOnRequest() throws Exception {
    phone.screen.pay.setImportantForAccessibility(View.IMPORTANT_FOR_ACCESSIBILITY_NO);
    assertNull(client.node("Pay"));
    assertNotNull(client.node("Pay", "unimportant", true));
    phone.screen.status.setTranslationX(5_000);
    assertNull(client.node("Ready"));
    assertEquals(2048, client.node("Ready", "invisible", true).getInt(2) & 2048);
  }

  @Test
  public void aKeyboardIsReadOnlyWhenItCoversTheApp() throws Exception {
    int type = AccessibilityWindowInfo.TYPE_INPUT_METHOD;
    phone.addWindow(8, type, 2, new Rect(0, 1500, 1080, 2400));
    JSONObject tree = client.ok("tree");
    assertTrue(tree.getBoolean("keyboard"));
    assertFalse(tree.getJSONArray("windows").getJSONObject(0).has("nodes"));

    phone.addWindow(9, type, 3, new Rect(0, 128, 1080, 2400));
    assertTrue(client.ok("tree").getJSONArray("windows").getJSONObject(0).has("nodes"));
  }

  @Test
  @Config(sdk = {33, 37})
  public void aFloatingKeyboardGivesItsRegion() throws Exception {
    int type = AccessibilityWindowInfo.TYPE_INPUT_METHOD;
    phone.addWindow(8, type, 2, new Rect(20, 100, 170, 900), new Rect(0, 2340, 1080, 2400));
    JSONObject window = client.ok("tree").getJSONArray("windows").getJSONObject(0);
    assertEquals("[[20,100,170,900],[0,2340,1080,2400]]", window.get("region").toString());
    assertFalse(window.has("nodes"));
  }

  @Test
  public void theActiveRootStandsInForAnEmptyWindowList() throws Exception {
    phone.listed.clear();
    assertNotNull(client.node("Pay"));
  }

  @Test
  public void otherDisplaysAreNeverTakenForTheMainOne() throws Exception {
    String code = Build.VERSION.SDK_INT < 30 ? "unsupported" : "no_display";
    assertEquals(code, client.errorCode("tree", "display", 99));
    assertEquals("bad_request", client.errorCode("tree", "display", -3));
  }

  @Test
  public void launchableAppsHaveLabels() throws Exception {
    ActivityInfo activity = new ActivityInfo();
    activity.packageName = "com.example.shop";
    activity.name = "com.example.shop.Main";
    activity.nonLocalizedLabel = "Shop";
    android.content.IntentFilter launcher = new android.content.IntentFilter(Intent.ACTION_MAIN);
    launcher.addCategory(Intent.CATEGORY_LAUNCHER);
    PackageInfo app = new PackageInfo();
    app.packageName = activity.packageName;
    PackageManager packages = phone.context().getPackageManager();
    shadowOf(packages).installPackage(app);
    shadowOf(packages).addOrUpdateActivity(activity);
    shadowOf(packages)
        .addIntentFilterForActivity(new ComponentName(app.packageName, activity.name), launcher);
    JSONObject shop = client.ok("apps").getJSONArray("apps").getJSONObject(0);
    assertEquals("com.example.shop.Main", shop.getString("activity"));
    assertEquals("Shop", shop.getString("label"));

    ActivityInfo scanner = new ActivityInfo(activity);
    scanner.name = "com.example.shop.Scanner";
    shadowOf(packages).addOrUpdateActivity(scanner);
    shadowOf(packages)
        .addIntentFilterForActivity(new ComponentName(app.packageName, scanner.name), launcher);
    org.json.JSONArray only = new org.json.JSONArray();
    assertEquals(0, client.ok("apps", "packages", only).getJSONArray("apps").length());
    JSONObject both = client.ok("apps", "packages", only.put(app.packageName));
    assertEquals(2, both.getJSONArray("apps").length());
    assertEquals("en-US", both.getString("locale"));
  }
}
