//! Whether one gateway process's memory, file descriptors and tasks stay level.

use std::fmt;

use crate::Usage;

/// Two minutes of them.
const MIN_SAMPLES: usize = 60;
/// Faults and the agents' comings and goings move the levels by this much.
const SLACK_PERCENT: u64 = 10;

pub struct Level {
    pub name: &'static str,
    pub early: u64,
    pub late: u64,
    pub peak: u64,
    /// Beside the percentage, for small levels.
    slack: u64,
}

impl Level {
    pub fn grows(&self) -> bool {
        self.late > self.early + self.early * SLACK_PERCENT / 100 + self.slack
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} early, {} late, {} at most", self.name, self.early, self.late, self.peak)
    }
}

pub fn is_long_enough(samples: &[Usage]) -> bool {
    samples.len() >= MIN_SAMPLES
}

/// The medians of the second and the last quarter. In the first, the process warms up.
pub fn levels(samples: &[Usage]) -> Vec<Level> {
    let quarter = samples.len() / 4;
    if quarter == 0 {
        return Vec::new();
    }
    let level = |name, slack, read: fn(&Usage) -> u64| {
        let median = |from: usize| {
            let mut values: Vec<u64> = samples[from..from + quarter].iter().map(read).collect();
            *values.select_nth_unstable(quarter / 2).1
        };
        let peak = samples.iter().map(read).max().unwrap_or_default();
        Level { name, early: median(quarter), late: median(samples.len() - quarter), peak, slack }
    };
    vec![
        level("memory in MB", 8, |usage| usage.resident_bytes / 1_000_000),
        level("file descriptors", 8, |usage| usage.descriptors),
        level("async tasks", 16, |usage| usage.async_tasks),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn growing(edit: impl Fn(u64, &mut Usage)) -> Vec<&'static str> {
        let sample = |index| {
            let mut usage =
                Usage { resident_bytes: 200_000_000, descriptors: 300, async_tasks: 900, ..Usage::default() };
            edit(index, &mut usage);
            usage
        };
        let samples: Vec<Usage> = (0..200).map(sample).collect();
        levels(&samples).iter().filter(|level| level.grows()).map(|level| level.name).collect()
    }

    #[test]
    fn a_steady_leak_of_each_kind_shows() {
        assert_eq!(growing(|index, usage| usage.resident_bytes += index * 400_000), ["memory in MB"]);
        assert_eq!(growing(|index, usage| usage.descriptors += index / 2), ["file descriptors"]);
        assert_eq!(growing(|index, usage| usage.async_tasks += index * 2), ["async tasks"]);
    }

    #[test]
    fn warming_up_and_spikes_are_no_leak() {
        assert!(growing(|index, usage| usage.descriptors += index.min(45) * 10).is_empty());
        assert!(growing(|index, usage| usage.async_tasks += u64::from(index > 190) * 5000).is_empty());
    }
}
