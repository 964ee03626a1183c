//! Pictures from `screencap`.

use bytes::Bytes;
use phonegate_adb::Limits;
use phonegate_driver::{Error, MAX_FRAME_BYTES, Picture, PictureFormat, Result, trail};

use crate::{phone::Phone, util::gist};

const LIMITS: Limits = Limits::new(25, MAX_FRAME_BYTES >> 20);
const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";

pub(crate) async fn capture(phone: &Phone) -> Result<Picture> {
    trail::took("screencap");
    let (warning, mut bytes) = screencap(phone, "screencap -p").await?;
    // A foldable's screencap picks any one of its panels, and says so.
    if warning.contains("Multiple displays") {
        let viewports = phone.query_text("dumpsys display | grep -E mViewports=").await?;
        if let Some(panel) = main_panel(&viewports) {
            bytes = screencap(phone, &format!("screencap -p -d {panel}")).await?.1;
        }
    }
    let bytes = bytes.ok_or_else(|| {
        Error::Failed(format!(
            "the phone gave no whole picture; it printed {}. The app may forbid screenshots, or the cable is loose",
            gist(&warning)
        ))
    })?;
    Ok(Picture { format: PictureFormat::Png, bytes })
}

/// What was printed before the picture, and the picture if it is whole.
async fn screencap(phone: &Phone, command: &str) -> Result<(String, Option<Bytes>)> {
    Ok(split_picture(&phone.exec(command, LIMITS).await?.into()))
}

pub(super) fn split_picture(output: &Bytes) -> (String, Option<Bytes>) {
    let start = output.windows(PNG_START.len()).position(|window| window == PNG_START).unwrap_or(output.len());
    let (before, picture) = (output.slice(..start), output.slice(start..));
    let end = picture.windows(PNG_END.len()).rposition(|window| window == PNG_END);
    (String::from_utf8_lossy(&before).into_owned(), end.map(|end| picture.slice(..end + PNG_END.len())))
}

/// The physical panel that shows display 0 now.
pub(super) fn main_panel(viewports: &str) -> Option<u64> {
    let main = viewports.split("DisplayViewport{").filter(|viewport| viewport.contains(" displayId=0,"));
    let viewport = main.min_by_key(|viewport| viewport.contains("isActive=false"))?;
    viewport.split_once("uniqueId='local:")?.1.split('\'').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_active_panel_of_the_main_display_is_chosen() {
        let viewport = |active, display, panel| {
            format!(
                "DisplayViewport{{type=INTERNAL, isActive={active}, displayId={display}, uniqueId='local:{panel}'}}"
            )
        };
        let line = [viewport(true, 1, 11), viewport(false, 0, 22), viewport(true, 0, 33)].join(", ");
        assert_eq!(super::main_panel(&line), Some(33));
    }
}
