//! Labelled taps on real apps' screens, which are not part of the project.

use std::fs;

use phonegate_policy::Policy;
use phonegate_policy::score::{Score, taps};

#[phonegate_corpus::needed]
#[test]
fn real_screens_miss_no_payment_and_seldom_ask_needlessly() {
    let folder = phonegate_corpus::folder!().join("android");
    let table = fs::read_to_string(folder.join("taps.tsv")).unwrap();
    let (policy, mut score) = (Policy::default(), Score::default());
    for tap in taps(&table).unwrap() {
        let screen = phonegate_android::inspect(&fs::read(folder.join("taps").join(tap.file)).unwrap()).unwrap();
        score.add(&policy, &screen, &tap);
    }
    let Score { missed_payments, missed_commits, needless_asks, .. } = score;
    assert!(missed_payments.all > 0 && missed_payments.wrong == 0, "{score}");
    assert!(missed_commits.wrong * 10 < missed_commits.all, "{score}");
    assert!(needless_asks.wrong * 100 < needless_asks.all * 3, "{score}");
}
