//! Telling a screen that moves from one that only blinks its cursor.

use std::sync::Arc;

use phonegate_driver::Error;
use phonegate_screen::{Rect, Size};
use tokio::sync::watch::{Receiver, Sender};
use tokio::time::Instant;

use super::{Seen, Shot, State};
use crate::Bitmap;

/// Lossy coding rings around a change by up to this much.
const RINGING: u8 = 40;
/// Ringing stays within the blocks around a change. A wider difference is a fade, however faint.
const BLOCKS_AROUND: i32 = 48;
const BAD_IN_A_ROW: u32 = 5;

/// Decodes each new picture, and says what it showed. Returns why it cannot go on.
pub(super) async fn follow(
    mut shots: Receiver<Option<Shot>>,
    state: &Sender<State>,
    is_filmed: impl Fn() -> bool,
) -> Error {
    // Pictures are compared with the last that moved, so that a creeping change adds up.
    let mut resting: Option<Arc<Brightness>> = None;
    let mut bad = 0;
    while shots.changed().await.is_ok() {
        let Some(shot) = shots.borrow_and_update().clone() else { continue };
        let (came, last) = (Instant::now(), state.borrow().seen.clone());
        if let Some(last) = last.clone().filter(|last| last.shot.is_same(&shot)) {
            state.send_modify(|state| state.seen = Some(Seen { shot, ..last }));
            continue;
        }
        let (encoded, before) = (shot.clone(), resting.clone());
        let looked = tokio::task::spawn_blocking(move || {
            let bitmap = encoded.for_video()?;
            let now = Brightness::of(&bitmap);
            let moved_to = before.is_none_or(|before| has_moved(&before, &now)).then_some(now);
            Ok::<_, crate::Error>((moved_to, is_blank(&bitmap), bitmap))
        });
        match looked.await {
            Ok(Ok((moved_to, is_blank, bitmap))) => {
                let moved = last.filter(|_| moved_to.is_none()).map_or(came, |last| last.moved);
                resting = moved_to.map(Arc::new).or(resting);
                let bitmap = is_filmed().then(|| Arc::new(bitmap));
                state.send_modify(|state| state.seen = Some(Seen { shot, bitmap, is_blank, changed: came, moved }));
                bad = 0;
            }
            Ok(Err(_)) if bad + 1 < BAD_IN_A_ROW => bad += 1,
            Ok(Err(error)) => return Error::Failed(error.to_string()),
            Err(error) => return Error::Failed(error.to_string()),
        }
    }
    Error::Failed("the phone's pictures stopped".into())
}

/// The bars at the top and bottom are not the app's.
fn is_blank(bitmap: &Bitmap) -> bool {
    let whole = bitmap.size().rect();
    bitmap.is_flat(Rect { top: whole.bottom / 10, bottom: whole.bottom - whole.bottom / 10, ..whole })
}

/// A picture without its colour, which is coded coarsely and spreads. It takes a third of the memory.
struct Brightness {
    size: Size,
    pixels: Vec<u8>,
}

impl Brightness {
    fn of(bitmap: &Bitmap) -> Self {
        // Green stands for brightness. The others count just enough for a fade in them alone to show.
        let weigh =
            |&[red, green, blue]: &[u8; 3]| ((u16::from(red) + 14 * u16::from(green) + u16::from(blue)) / 16) as u8;
        Self { size: bitmap.size(), pixels: bitmap.rgb().as_chunks().0.iter().map(weigh).collect() }
    }
}

fn has_moved(before: &Brightness, now: &Brightness) -> bool {
    let size = now.size;
    if before.size != size {
        return true;
    }
    let short_side = size.width.min(size.height) as i32;
    let (cursor_width, cursor_height) = ((short_side / 100).max(2), short_side / 8);
    let (mut plain, mut faint) = (Rect::default(), Rect::default());
    let width = size.width as usize;
    let rows = before.pixels.chunks_exact(width).zip(now.pixels.chunks_exact(width));
    for (y, (old, new)) in (0..).zip(rows).filter(|(_, (old, new))| old != new) {
        for (x, (old, new)) in (0..).zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new) {
            let pixel = Rect::new(x, y, x + 1, y + 1);
            faint = faint.union(pixel);
            if old.abs_diff(*new) > RINGING {
                plain = plain.union(pixel);
            }
        }
        let exceeds = |area: Rect, slack| area.width() > cursor_width + slack || area.height() > cursor_height + slack;
        if exceeds(plain, 0) || exceeds(faint, BLOCKS_AROUND) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(side: u32, colour: [u8; 3]) -> Brightness {
        let pixel = |at: u32| if at % 200 < side && at / 200 < side { colour } else { [255; 3] };
        Brightness::of(&Bitmap::from_rgb(Size::new(200, 200), (0..200 * 200).flat_map(pixel).collect()).unwrap())
    }

    #[test]
    fn a_change_of_colour_alone_is_motion() {
        let (red, equally_bright_green) = ([255, 59, 48], [52, 160, 89]);
        assert!(has_moved(&square(12, red), &square(12, equally_bright_green)));
        assert!(has_moved(&square(100, [0, 0, 0]), &square(100, [0, 0, 200])));
        assert!(!has_moved(&square(12, red), &square(12, [235, 69, 48])));
    }
}
