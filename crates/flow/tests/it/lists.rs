use phonegate_flow::{Direction, Page, Transcript};
use phonegate_screen::Rect;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const VIEW: Rect = Rect::new(0, 200, 1000, 2200);

/// Rows of these texts and heights, scrolled by `offset`. One that is mostly hidden loses its second text.
fn shown(rows: &[(String, i32)], offset: i32) -> Vec<(String, Rect)> {
    let mut top = VIEW.top - offset;
    let place = |(text, height): &(String, i32)| {
        top += height;
        let bounds = Rect::new(0, top - height, 1000, top).intersection(VIEW);
        let text = if bounds.height() < height / 2 { text.split(',').next().unwrap_or_default() } else { text };
        (!bounds.is_empty()).then(|| (text.to_owned(), bounds))
    };
    rows.iter().filter_map(place).collect()
}

fn page(rows: &[(String, i32)], offset: i32) -> Page {
    Page::new(VIEW, Direction::Up, shown(rows, offset))
}

fn numbered(count: usize) -> Vec<(String, i32)> {
    (0..count).map(|number| (format!("Row {number}, more"), 180)).collect()
}

fn texts(rows: &[(String, i32)]) -> Vec<String> {
    rows.iter().map(|(text, _)| text.clone()).collect()
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Every third row is its own; the rest say one of two things.
    #[test]
    fn a_list_with_repeats_comes_back_exact(
        rows in prop::collection::vec((0usize..2, 90i32..200), 25..80),
        strides in prop::collection::vec(300i32..1100, 1..5),
        finger in prop::sample::select(&[Direction::Up, Direction::Down]),
    ) {
        let row = |(index, (word, height)): (usize, (usize, i32))| (format!("{}, more", if index % 3 == 0 { index + 2 } else { word }), height);
        let rows: Vec<(String, i32)> = rows.into_iter().enumerate().map(row).collect();
        let limit = rows.iter().map(|(_, height)| height).sum::<i32>() - VIEW.height();
        let at = |gone: i32| Page::new(VIEW, finger, shown(&rows, if finger == Direction::Up { gone } else { limit - gone }));
        let (mut transcript, mut gone) = (Transcript::new(at(0)), 0);
        for stride in strides.iter().cycle().take(100) {
            let before = gone;
            gone = (gone + stride).min(limit);
            let moved = transcript.add(at(gone));
            prop_assert!(moved == (gone > before) || gone - before <= 6);
        }
        prop_assert_eq!(transcript.take(usize::MAX), (texts(&rows), false));
    }
}

#[test]
fn bars_that_stay_put_are_told_once() {
    let rows = numbered(30);
    let with_bars = |offset| {
        let bar = |text: &str, top| (text.to_owned(), Rect::new(40, top, 1000, top + 100));
        Page::new(VIEW, Direction::Up, [vec![bar("Head", 200)], shown(&rows, offset), vec![bar("Foot", 2100)]].concat())
    };
    let mut transcript = Transcript::new(with_bars(0));
    for offset in [1100, 2200, 3300, 3400] {
        transcript.add(with_bars(offset));
    }
    let (bars, rest): (Vec<_>, Vec<_>) =
        transcript.take(usize::MAX).0.into_iter().partition(|line| !line.starts_with("Row"));
    assert_eq!((bars, rest), (vec!["Head".into(), "Foot".into()], texts(&rows)));
}

#[test]
fn a_jump_past_the_overlap_and_a_screenful_of_twins_are_owned_up_to() {
    let rows = numbered(60);
    let mut transcript = Transcript::new(page(&rows, 0));
    transcript.add(page(&rows, 3600));
    assert_eq!(transcript.lines()[12..14], ["gap: rows may be missing here", "Row 20, more"]);

    let twins = vec![("Same".to_owned(), 180); 40];
    for offset in [900, 1000] {
        let mut transcript = Transcript::new(page(&twins, 0));
        transcript.add(page(&twins, offset));
        assert!(transcript.take(usize::MAX).1);
    }
}
