//! What hangs holds up only those who need it. Each test has one thread, so work that blocked it would show.

use phonegate_history::{TaskId, UNCERTAIN};
use rusqlite::Connection;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::support::*;

fn lock_history(rig: &Rig) -> Connection {
    let other_program = Connection::open(rig.gateway.home().history().join("history.db")).unwrap();
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    other_program
}

#[tokio::test]
async fn a_locked_history_refuses_actions_and_holds_up_nothing_else() {
    let (rig, ada) = Rig::working().await;
    let lock = lock_history(&rig);
    let refused = ada.tap(MORE).await;
    assert!(refused.starts_with("error: internal") && refused.contains("could not be recorded"), "{refused}");
    assert!(rig.gateway.overview().problems.iter().any(|one| one.problem["is"] == "history_busy"));
    assert_status(&ada.call("phone_observe", json!({})).await, "settled");

    let waiting = ada.start("phone_tap", json!({ "ref": MORE, "long_press": true }));
    assert_eq!(rig.gateway.status().await.phones.len(), 1);
    assert_status(&rig.agent("bob").call("phone_devices", json!({})).await, "settled");
    assert_eq!(rig.gateway.stop_all(), 1);
    assert!(!rig.has_task());
    assert_status(&waiting.await.unwrap(), "stopped");

    drop(lock);
    let history = rig.gateway.history().await.unwrap();
    while history.task(TaskId(1)).unwrap().ended_at.is_none() {
        sleep(SETTLE).await;
    }
    let detail = history.show(TaskId(1)).unwrap();
    assert_eq!(detail.task.outcome.as_deref(), Some("stopped"));
    assert_eq!(detail.steps[0].refusal.as_ref().unwrap()["is"], "unrecorded");
    assert!(detail.steps.len() == 2 && detail.steps.iter().all(|step| step.status != UNCERTAIN), "{detail:?}");
    assert_eq!(rig.phone.inputs(), [""; 0]);
    assert_eq!(rig.gateway.overview().problems, []);
}

#[tokio::test(start_paused = true)]
async fn a_stuck_provider_delays_no_reader_and_no_other_phone() {
    let rig = Rig::new(CONFIG);
    rig.gateway.fresh_overview().await;
    rig.spare.edit(|shop| (shop.lists_slowly, shop.unplugged) = (true, false));
    let began = Instant::now();
    let listings: Vec<_> = (0..20).map(|_| rig.agent("bob").start("phone_devices", json!({}))).collect();
    for listing in listings {
        assert!(listing.await.unwrap().contains("one"));
    }
    assert_eq!(rig.gateway.status().await.phones.len(), 1);
    assert!(began.elapsed() < seconds(1) / 10);
    assert_status(&rig.agent("ada").call("phone_connect", json!({ "task": "Shop", "device": "one" })).await, "settled");
    assert!(began.elapsed() < seconds(1));

    sleep(seconds(10)).await;
    assert!(rig.agent("bob").call("phone_devices", json!({})).await.contains("two"));
}

#[tokio::test(start_paused = true)]
async fn an_agents_first_listing_waits_for_the_gateway_to_find_the_phones() {
    let rig = Rig::new(CONFIG);
    rig.phone.edit(|shop| shop.lists_slowly = true);
    assert!(rig.agent("bob").call("phone_devices", json!({})).await.contains("device: \"one\""));
}

#[tokio::test(start_paused = true)]
async fn a_call_repeated_right_after_the_answer_is_not_told_to_wait_again() {
    let rig = Rig::new(&format!("{CONFIG}[approvals]\nhold_seconds = 0\n"));
    let ada = rig.agent("ada");
    ada.connect().await;
    let id = field(&ada.tap(PAY).await, "approval_id");
    let again = ada.start("phone_tap", json!({ "ref": PAY, "approval_id": id }));
    rig.gateway.answer(&id, phonegate_gateway::person::Answer::Once).unwrap();
    assert_status(&again.await.unwrap(), "settled");
}

#[tokio::test(start_paused = true)]
async fn a_phone_that_answers_nothing_is_offline_and_gets_no_advice_about_its_screen() {
    let (rig, ada) = Rig::working().await;
    rig.phone.edit(|shop| (shop.hangs, shop.is_silent) = (true, true));
    let began = Instant::now();
    let told = ada.call("phone_observe", json!({})).await;
    assert_status(&told, "error: device_offline");
    assert!(told.contains("restart it") && !told.contains("Home"), "{told}");
    assert!(began.elapsed() < seconds(20));
}
