//! Times reading, naming and diffing large trees, and judging a step.
//!
//! `cargo run --release --example screen_figures`

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use phonegate_policy::{Context, Policy, Scope, Step};
use phonegate_screen::{RefTable, Screen, View, ViewOptions};

/// A list whose rows are four nodes each, starting at row `first`.
fn dump(nodes: usize, first: usize) -> String {
    let rows = (nodes - 1) / 4;
    let row = |place: usize| {
        let (number, top, bottom) = (first + place, place * 10, place * 10 + 10);
        format!(
            r#"<node class="android.widget.LinearLayout" package="example.shop" clickable="true" bounds="[0,{top}][1080,{bottom}]">
<node class="android.widget.TextView" package="example.shop" text="Dish number {number}" bounds="[0,{top}][500,{bottom}]"/>
<node class="android.widget.TextView" package="example.shop" text="${number}.50" bounds="[500,{top}][800,{bottom}]"/>
<node class="android.widget.Button" package="example.shop" text="Buy" clickable="true" bounds="[800,{top}][1080,{bottom}]"/></node>"#
        )
    };
    let (height, rows) = (rows * 10, (0..rows).map(row).collect::<String>());
    format!(
        r#"<hierarchy rotation="0"><node class="android.widget.ListView" package="example.shop" scrollable="true" bounds="[0,0][1080,{height}]">{rows}</node></hierarchy>"#
    )
}

fn median(rounds: usize, mut work: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut times = (0..rounds).map(|_| work()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[rounds / 2])
}

fn read_and_diff(nodes: usize) -> Result<Duration> {
    let (before, after) = (dump(nodes, 0), dump(nodes, 3));
    median(15, || {
        let mut table = RefTable::default();
        let mut view = |xml: &str| -> Result<View> {
            let mut screen = phonegate_android::inspect(xml.as_bytes())?;
            let refs = table.assign(&mut screen.elements);
            Ok(View::new(&screen, &refs, ViewOptions::default()))
        };
        let earlier = view(&before)?;
        let began = Instant::now();
        black_box(view(&after)?.since(&earlier));
        Ok(began.elapsed())
    })
}

fn main() -> Result<()> {
    let (small, large) = (read_and_diff(2_000)?, read_and_diff(20_000)?);
    println!(
        "read, refs and diff: 2,000 nodes {small:.1?}, 20,000 nodes {large:.1?}, {:.1} times as long",
        large.as_secs_f64() / small.as_secs_f64()
    );

    let screen: Screen = phonegate_android::inspect(dump(401, 0).as_bytes())?;
    let (policy, context) = (Policy::default(), Context::new(Scope::Full));
    let buy = screen.elements.iter().find(|element| element.label == "Buy").map(|button| button.bounds.center());
    let step = Step::Tap(buy.unwrap_or_default());
    let time = |work: &dyn Fn()| {
        median(301, || {
            let began = Instant::now();
            work();
            Ok(began.elapsed())
        })
    };
    let judging = time(&|| drop(black_box(policy.judge(&context, &screen, &step))))?;
    let redacting = time(&|| drop(black_box(policy.redact(&context, &screen))))?;
    println!("{} elements: judging a payment {judging:.1?}, redacting {redacting:.1?}", screen.elements.len());
    Ok(())
}
