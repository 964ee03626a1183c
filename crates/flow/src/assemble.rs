//! From the parts that a task left to one short flow.

use crate::template::NUMBER;
use crate::{Direction, Flow, Input, Scroll, Step};

/// Which way a swipe scrolled the main list, if that is all that it did.
fn scrolled(step: &Step) -> Option<Scroll> {
    match step.swipe.filter(|_| step.on.is_none() && step.expect.is_none() && step.expect_app.is_none())? {
        Direction::Up => Some(Scroll::Down),
        Direction::Down => Some(Scroll::Up),
        Direction::Left | Direction::Right => None,
    }
}

/// Swipes that only brought a row into sight are left out, since another screen needs more or fewer.
pub fn assemble(description: &str, parts: impl IntoIterator<Item = Flow>) -> Flow {
    let mut flow = Flow::default();
    for Flow { inputs, steps, .. } in parts {
        for (name, input) in inputs {
            let kept = flow.inputs.entry(name).or_insert(input.clone());
            if matches!(input, Input::Required { .. }) {
                *kept = input;
            }
        }
        for mut step in steps {
            let leads_here = |last: &mut Step| scrolled(last).is_some() && last.app == step.app;
            let mut first_swipe = None;
            while let Some(swipe) = flow.steps.pop_if(|last| step.scroll.is_some() && leads_here(last)) {
                first_swipe = scrolled(&swipe);
            }
            step.scroll = first_swipe.or(step.scroll);
            if step.handoff.is_none() || flow.steps.last() != Some(&step) {
                flow.steps.push(step);
            }
        }
    }
    // Braces that were on the screen have to stay as they are.
    for name in flow.steps.iter().flat_map(Step::input_names).filter(|name| *name != NUMBER) {
        flow.inputs.entry(name.into()).or_insert_with(|| Input::Default(format!("{{{name}}}")));
    }
    // The agent's own words may repeat a secret that it was to type, or that the person typed for it.
    if flow.required().next().is_none() && flow.steps.iter().all(|step| step.handoff.is_none()) {
        flow.description = Some(description.into());
    }
    flow
}
