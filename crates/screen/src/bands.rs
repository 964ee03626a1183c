//! Which of many areas lie near another, without a look at each.

use crate::Rect;

pub(crate) const MAX_AREAS: usize = 1024;
const BANDS: usize = 64;
const WORD: usize = u64::BITS as usize;

/// One bit for each area.
type Set = [u64; MAX_AREAS / WORD];

/// The screen cut into rows and into columns, each with the areas that reach into it.
pub(crate) struct Bands {
    screen: Rect,
    rows: Vec<Set>,
    columns: Vec<Set>,
}

impl Bands {
    /// Of the first [`MAX_AREAS`].
    pub fn new(screen: Rect, areas: impl Iterator<Item = Rect>) -> Self {
        let (mut rows, mut columns) = (vec![Set::default(); BANDS], vec![Set::default(); BANDS]);
        for (number, area) in areas.take(MAX_AREAS).enumerate() {
            let (down, across) = reach(screen, area);
            for band in rows[down].iter_mut().chain(&mut columns[across]) {
                band[number / WORD] |= 1 << (number % WORD);
            }
        }
        Self { screen, rows, columns }
    }

    /// In their order, the numbers of all areas that overlap `area`, and of some that only come close.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = usize> {
        let (down, across) = reach(self.screen, area);
        let (rows, columns) = (&self.rows[down], &self.columns[across]);
        (0..MAX_AREAS / WORD).flat_map(move |word| {
            let in_any = |bands: &[Set]| bands.iter().fold(0, |bits, band| bits | band[word]);
            let in_rows = in_any(rows);
            let bits = if in_rows == 0 { 0 } else { in_rows & in_any(columns) };
            let remaining = std::iter::successors(Some(bits), |&bits: &u64| Some(bits & bits.wrapping_sub(1)));
            remaining.take_while(|&bits| bits != 0).map(move |bits| word * WORD + bits.trailing_zeros() as usize)
        })
    }
}

type Span = std::ops::RangeInclusive<usize>;

/// The rows and the columns of `area`. What is off the screen counts as at its edge.
fn reach(screen: Rect, area: Rect) -> (Span, Span) {
    let span = |from: i32, to: i32, length: i32| {
        let band = |at: i32| (i64::from(at) * BANDS as i64 / i64::from(length.max(1))).clamp(0, BANDS as i64 - 1);
        band(from) as usize..=band(to.max(from)) as usize
    };
    (span(area.top, area.bottom, screen.height()), span(area.left, area.right, screen.width()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_overlap_is_found_in_order_and_little_else() {
        let area = |n: i32| {
            let (left, top) = (n * 137 % 1200 - 100, n * 311 % 2200 - 100);
            Rect::new(left, top, left + n * 7 % 90, top + n * 13 % 70)
        };
        let everything = Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX);
        let areas: Vec<Rect> = (1..MAX_AREAS as i32).map(area).chain([everything]).collect();
        let bands = Bands::new(Rect::new(0, 0, 1000, 2000), areas.iter().copied());
        for &one in &areas {
            let overlaps = |&number: &usize| areas[number].overlaps(one);
            assert!(bands.near(one).filter(overlaps).eq((0..areas.len()).filter(overlaps)), "{one:?}");
        }
        assert!(bands.near(Rect::new(500, 500, 520, 520)).count() < 20);
    }
}
