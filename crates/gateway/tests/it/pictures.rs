//! Pictures of a screen that was not read whole.

use phonegate_media::Bitmap;
use phonegate_screen::Rect;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_partial_screen_shows_only_what_its_elements_describe() {
    let (rig, ada) = Rig::working().await;
    rig.phone.edit(|shop| shop.keypad = Some(true));
    let (first_button, below_the_keys) = (Rect::new(0, 0, 400, 100), Rect::new(0, 700, 400, 800));
    for is_partial in [false, true] {
        if is_partial {
            rig.phone.edit(|shop| shop.redraw = Some(|screen| screen.unread.partial = true));
        }
        let result = ada.call("phone_observe", json!({ "save": "shot" })).await;
        let picture = Bitmap::decode(&std::fs::read(field(&result, "saved")).unwrap()).unwrap();
        assert_eq!((picture.is_flat(first_button), picture.is_flat(below_the_keys)), (false, is_partial), "{result}");
        assert_eq!(result.contains("covered: what the elements do not describe"), is_partial, "{result}");
    }
}
