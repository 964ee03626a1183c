package dev.phonegate.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Test;
import org.robolectric.annotation.Config;

/** Long pages and slow apps give what shows, and never an error. */
@Config(sdk = 33)
public class LargeTreeTest extends OnPhone {
  private WebPage page;
  private final List<String> texts = new ArrayList<>();

  @Before
  public void showPage() {
    page = new WebPage(phone.activity);
    phone.activity.setContentView(page);
    phone.layOut();
  }

  /** Whether the tree is partial. */
  private boolean read() throws Exception {
    JSONObject tree = client.ok("tree");
    JSONArray nodes = tree.getJSONArray("windows").getJSONObject(1).getJSONArray("nodes");
    for (int i = 0; i < nodes.length(); i++) {
      texts.add(nodes.getJSONArray(i).optString(8));
    }
    texts.removeIf(text -> !text.startsWith("web "));
    return tree.getBoolean("partial");
  }

  private static void stall(long ms) {
    for (long end = Walk.after(ms); !Walk.isPast(end); ) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
  }

  @Test
  public void aLongPageGivesWhatShowsAndItsFixedBar() throws Exception {
    int main = page.add(WebPage.ROOT, "", -50_000, 100_000);
    for (int section = -50; section < 50; section++) {
      int parent = page.add(main, "", section * 1000, 1000);
      for (int line = 0; line < 250; line++) {
        page.add(parent, line == 0 ? "web " + section : "", section * 1000 + line * 4, 4);
      }
    }
    page.add(page.add(WebPage.ROOT, "", 50_000, 300), "web Pay", 1800, 200);
    assertFalse(read());
    assertEquals(List.of("web 0", "web 1", "web Pay"), texts);
    assertTrue(page.requests + " of 25,000 nodes were fetched", page.requests < 1000);
  }

  @Test
  public void aWrapperWithoutAnAreaHidesNothing() throws Exception {
    page.add(page.add(WebPage.ROOT, "", 700, 0), "web first", 100, 100);
    page.add(WebPage.ROOT, "web second", 300, 100);
    assertFalse(read());
    assertEquals(List.of("web first", "web second"), texts);
  }

  @Test
  public void aFlatPageThatOutlastsTheTimeStillGivesWhatShows() throws Exception {
    int list = page.add(WebPage.ROOT, "", -4_000_000, 5_000_000);
    for (int row = -4000; row < 1000; row++) {
      page.add(list, "web " + row, row * 1000, 1000);
    }
    page.add(WebPage.ROOT, "web Accept", 1800, 200);
    page.onRequest = id -> stall(1);
    assertTrue(read());
    assertEquals(List.of("web 0", "web 1", "web Accept"), texts);
  }

  @Test
  public void anAppThatStallsGivesWhatItGaveUntilThen() throws Exception {
    page.add(WebPage.ROOT, "web first", 100, 100);
    int slow = page.add(WebPage.ROOT, "web second", 300, 100);
    page.add(WebPage.ROOT, "web third", 500, 100);
    page.onRequest = id -> stall(id == slow ? 3_100 : 0);
    assertTrue(read());
    assertEquals(List.of("web first", "web second"), texts);
  }

  @Test
  public void aTreeIsCutAtTheDepthLimit() throws Exception {
    for (int depth = 0, parent = WebPage.ROOT; depth < 600; depth++) {
      parent = page.add(parent, "web level", 100, 100);
    }
    assertTrue(read());
    assertTrue(texts.size() > 500 && texts.size() < Protocol.MAX_DEPTH);
  }

  @Test
  public void aTreeIsCutAtTheTextLimit() throws Exception {
    String essay = "web " + "x".repeat(60_000);
    for (int row = 0; row < 100; row++) {
      page.add(WebPage.ROOT, essay, row * 10, 10);
    }
    assertTrue(read());
    assertEquals(67, texts.size());
  }
}
