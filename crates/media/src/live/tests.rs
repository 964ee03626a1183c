use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use phonegate_driver::{Settle, Settled};
use phonegate_screen::{Rect, Screen, Size};

use super::*;

const SIZE: Size = Size::new(300, 400);
const SETTLE: Settle = Settle { quiet: None, limit: Duration::from_secs(5) };

fn picture(mark: Rect) -> Result<Picture> {
    let mut bitmap = Bitmap::from_rgb(SIZE, vec![255; 300 * 400 * 3]).unwrap();
    bitmap.black_out(Rect::new(200, 200, 250, 250));
    bitmap.black_out(mark);
    Ok(bitmap.to_jpeg(50).unwrap())
}

/// `scene` is given the milliseconds since the start. Also counts the pictures taken.
fn filming(scene: fn(i32) -> Result<Picture>) -> (LivePicture, Arc<AtomicUsize>) {
    let (start, taken) = (Instant::now(), Arc::new(AtomicUsize::new(0)));
    let counter = taken.clone();
    let live = LivePicture::of_screenshots(move || {
        counter.fetch_add(1, SeqCst);
        std::future::ready(scene(start.elapsed().as_millis() as i32))
    });
    (live, taken)
}

/// With the times at which reads began. Each takes `read_ms`.
async fn settled(scene: fn(i32) -> Result<Picture>, read_ms: u64) -> (Settled, Vec<u128>, u128) {
    let (start, mut reads) = (Instant::now(), Vec::new());
    let (live, _) = filming(scene);
    let read = || {
        reads.push(start.elapsed().as_millis());
        async move {
            sleep(Duration::from_millis(read_ms)).await;
            Ok(Screen::default())
        }
    };
    let settled = live.watch().settle(SETTLE, Some(start), read).await.unwrap();
    (settled, reads, start.elapsed().as_millis())
}

#[tokio::test(start_paused = true)]
async fn a_still_screen_is_read_once_beside_the_quiet_window() {
    let (settled, reads, took) = settled(|_| picture(Rect::default()), 400).await;
    assert_eq!((settled.timed_out, reads, took), (false, vec![100], 500));
}

#[tokio::test(start_paused = true)]
async fn a_late_change_is_read_again() {
    let (settled, reads, _) = settled(|ms| picture(Rect::new(0, 0, 50, if ms < 300 { 0 } else { 50 })), 400).await;
    assert!(!settled.timed_out && reads.len() == 2 && reads[1] >= 300, "{reads:?}");
}

#[tokio::test(start_paused = true)]
async fn a_cursor_is_no_motion_and_a_spinner_is() {
    let (cursor, reads, _) = settled(|ms| picture(Rect::new(99, 99, 101, 99 + ms / 500 % 2 * 20)), 2000).await;
    assert_eq!((cursor.timed_out, reads.len()), (false, 1));
    let (spinner, reads, _) = settled(|ms| picture(Rect::new(99, 99, 115, 99 + ms / 100 % 2 * 16)), 400).await;
    assert_eq!((spinner.timed_out, reads), (true, vec![5000]));
}

#[tokio::test(start_paused = true)]
async fn with_no_pictures_or_blank_ones_two_reads_must_agree() {
    let (settled, reads, _) = settled(|_| Err(Error::Unsupported("none".into())), 100).await;
    assert_eq!((settled.timed_out, reads), (false, vec![0, 500]));
    let (blank, reads, _) = self::settled(|_| picture(SIZE.rect()), 100).await;
    assert_eq!((blank.timed_out, reads.len()), (false, 2));
}

#[tokio::test(start_paused = true)]
async fn video_runs_only_while_it_is_viewed_and_ends_with_the_camera() {
    let (live, taken) = filming(|ms| match ms {
        ..60_000 => picture(Rect::new(0, 0, 50, ms.min(300) / 10)),
        _ => Err(Error::Offline("gone".into())),
    });
    let mut feed = live.video().await.unwrap();
    let first = feed.next().await.unwrap();
    assert_eq!((first.key, first.config.size), (true, SIZE));
    while feed.next().await.unwrap().key {}
    drop(feed);
    sleep(Duration::from_secs(1)).await;
    let count = taken.load(SeqCst);
    sleep(Duration::from_secs(10)).await;
    assert_eq!(taken.load(SeqCst), count);

    let mut feed = live.video().await.unwrap();
    assert!(feed.next().await.unwrap().received > first.received + Duration::from_secs(10));
    while feed.next().await.is_some() {}
    assert!(matches!(live.video().await, Err(Error::Offline(_))));
}

#[tokio::test(start_paused = true)]
async fn the_encoder_rests_while_the_screen_is_still() {
    let (live, _) = filming(|ms| picture(Rect::new(0, 0, 50, 10 + (ms.min(300) + (ms - 5000).clamp(0, 1500)) / 100)));
    let mut feed = live.video().await.unwrap();
    let mut keys = Vec::new();
    while let Ok(Some(packet)) = timeout(Duration::from_secs(10), feed.next()).await {
        keys.push((packet.pts >= Duration::from_secs(4), packet.key));
    }
    keys.dedup();
    assert_eq!(keys, [(false, true), (false, false), (true, true), (true, false)]);
}
