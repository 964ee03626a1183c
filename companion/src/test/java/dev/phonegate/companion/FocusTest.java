package dev.phonegate.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.content.ClipboardManager;
import android.os.Bundle;
import android.text.InputType;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.EditText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.json.JSONObject;
import org.junit.Test;

/** Fields that answer yes to an action and do something else, as other toolkits' fields do. */
public class FocusTest extends OnPhone {
  /** Like Flutter's: only a tap focuses it, and its node repeats any text that it was sent. */
  private final class Echoing extends EditText {
    private CharSequence echo;
    boolean rejectsText;

    Echoing() {
      super(phone.activity);
    }

    @Override
    public boolean performAccessibilityAction(int action, Bundle arguments) {
      if (action == AccessibilityNodeInfo.ACTION_SET_TEXT && (!isFocused() || rejectsText)) {
        echo =
            arguments.getCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE);
        return true;
      }
      return action != AccessibilityNodeInfo.ACTION_FOCUS
          && super.performAccessibilityAction(action, arguments);
    }

    @Override
    public void onInitializeAccessibilityNodeInfo(AccessibilityNodeInfo info) {
      super.onInitializeAccessibilityNodeInfo(info);
      info.setShowingHintText(false);
      info.setText(echo == null ? getText() : echo);
      info.setTextSelection(getSelectionStart(), getSelectionEnd());
    }
  }

  private <T extends EditText> T add(T field) {
    phone.screen.add(field, "odd");
    phone.layOut();
    return field;
  }

  private JSONObject type(String text, Object... more) throws Exception {
    List<Object> pairs = new ArrayList<>(Arrays.asList(more));
    pairs.addAll(List.of("handle", client.node("odd").getLong(1), "text", text));
    JSONObject answer = client.answer(client.send("set_text", pairs.toArray()));
    return answer.getJSONObject(answer.has("ok") ? "ok" : "error");
  }

  @Test
  public void nothingIsSentToAFieldWithoutTheFocus() throws Exception {
    Echoing field = add(new Echoing());
    assertEquals("unfocused", type("tea", "submit", true).optString("code"));
    assertEquals(null, field.echo);
    field.requestFocus();
    assertEquals("verified", type("tea").optString("result"));
    assertEquals("tea", field.getText().toString());
  }

  @Test
  public void anEchoIsNotTakenForTheText() throws Exception {
    Echoing field = add(new Echoing());
    field.requestFocus();
    field.rejectsText = true;
    assertEquals("interrupted", type("tea", "submit", true).optString("code"));
  }

  @Test
  public void textThatTheAppChangesAMomentLaterIsReported() throws Exception {
    add(
        new EditText(phone.activity) {
          @Override
          public void onInitializeAccessibilityNodeInfo(AccessibilityNodeInfo info) {
            super.onInitializeAccessibilityNodeInfo(info);
            if (length() > 3) {
              info.setText(getText().toString());
              setText(getText().subSequence(0, 3));
            }
          }
        });
    JSONObject reply = type("teapot", "submit", true);
    assertEquals(List.of("differs", "tea"), List.of(reply.get("result"), reply.get("text")));
  }

  @Test
  public void aFieldThatPassedTheFocusOnIsNotSubmitted() throws Exception {
    add(
        new EditText(phone.activity) {
          @Override
          protected void onTextChanged(CharSequence text, int start, int before, int after) {
            if (text.length() == 4) {
              phone.screen.plain.requestFocus();
            }
          }
        });
    JSONObject reply = type("1234", "submit", true);
    assertEquals("verified", reply.optString("result"));
    assertFalse(reply.getBoolean("submitted") || reply.getBoolean("focused"));
  }

  @Test
  public void appendingNothingWritesNothing() throws Exception {
    EditText field = add(new EditText(phone.activity));
    field.setText("kept");
    field.setSelection(1);
    assertEquals("kept", type("", "append", true).optString("text"));
    assertEquals(1, field.getSelectionEnd());
  }

  @Test
  public void aPasswordNeverGoesThroughTheClipboard() throws Exception {
    EditText field =
        add(
            new EditText(phone.activity) {
              @Override
              public boolean performAccessibilityAction(int action, Bundle arguments) {
                return action != AccessibilityNodeInfo.ACTION_SET_TEXT
                    && super.performAccessibilityAction(action, arguments);
              }
            });
    AtomicInteger clips = new AtomicInteger();
    ClipboardManager clipboard = phone.context().getSystemService(ClipboardManager.class);
    clipboard.addPrimaryClipChangedListener(clips::incrementAndGet);
    for (int variation :
        List.of(
            InputType.TYPE_TEXT_VARIATION_PASSWORD,
            InputType.TYPE_TEXT_VARIATION_VISIBLE_PASSWORD)) {
      field.setInputType(InputType.TYPE_CLASS_TEXT | variation);
      JSONObject error = type("swordfish");
      assertEquals("refused", error.optString("code"));
      assertTrue(error.getJSONObject("reasons").getString("paste").contains("password"));
    }
    assertEquals(0, clips.get());
  }

  @Test
  public void aHintThatEqualsTheTextIsNoProofOfIt() throws Exception {
    add(
        new EditText(phone.activity) {
          @Override
          public boolean performAccessibilityAction(int action, Bundle arguments) {
            return action != AccessibilityNodeInfo.ACTION_FOCUS || requestFocus();
          }

          @Override
          public void onInitializeAccessibilityNodeInfo(AccessibilityNodeInfo info) {
            super.onInitializeAccessibilityNodeInfo(info);
            info.setShowingHintText(false);
            info.setText("Search");
          }
        });
    assertEquals("refused", type("Search", "submit", true).optString("code"));
  }
}
