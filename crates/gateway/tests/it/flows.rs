use phonegate_gateway::person::Subject;
use phonegate_history::TaskId;
use serde_json::json;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_flow_taps_only_a_target_that_has_come_to_rest() {
    let (rig, ada) = Rig::working().await;
    let flow = json!({ "name": "given", "source": "version = 1\n[[step]]\ntap = 'Show more'" });

    rig.phone.edit(|shop| shop.restless_reads = i32::MAX);
    let stopped = ada.call("phone_flow", flow.clone()).await;
    assert!(
        stopped.contains("The target does not hold still") && field(&stopped, "steps").starts_with("0 of 1"),
        "{stopped}"
    );
    assert!(rig.phone.inputs().is_empty());

    rig.phone.edit(|shop| shop.restless_reads = 10);
    assert_status(&ada.call("phone_flow", flow).await, "settled");
    assert_eq!((rig.phone.inputs(), rig.phone.edit(|shop| shop.restless_reads)), (vec!["more"], 0));
}

#[tokio::test(start_paused = true)]
async fn a_target_on_the_screen_that_the_agent_got_costs_one_read_unless_it_has_moved() {
    let (rig, ada) = Rig::working().await;
    let timed = async |arguments| {
        let began = tokio::time::Instant::now();
        assert_status(&ada.call("phone_tap", arguments).await, "settled");
        began.elapsed()
    };
    timed(json!({ "ref": MORE })).await;
    tokio::time::sleep(seconds(5)).await;
    let by_ref = timed(json!({ "ref": MORE })).await;
    tokio::time::sleep(seconds(5)).await;
    assert!(timed(json!({ "target": "Show" })).await < by_ref + SETTLE / 4);

    tokio::time::sleep(seconds(5)).await;
    rig.phone.edit(|shop| shop.restless_reads = i32::MAX);
    assert!(ada.call("phone_tap", json!({ "target": "Show more" })).await.contains("does not hold still"));
    assert_eq!(rig.phone.inputs().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_flow_can_leave_a_screen_that_cannot_be_read_and_do_nothing_else_there() {
    let (rig, ada) = Rig::working().await;
    rig.phone.edit(|shop| shop.unreadable = Some(phonegate_driver::Error::Failed("it never holds still".into())));
    let flow = |steps: &str| json!({ "name": "given", "source": format!("version = 1\nstep = [{steps}]") });
    for step in [
        "{ tap = 'Show more' }",
        "{ key = 'enter' }",
        "{ key = 'back', app = 'example.shop' }",
        "{ wait_for = 'Shop' }",
    ] {
        assert!(ada.call("phone_flow", flow(step)).await.starts_with("error"), "{step}");
    }
    assert!(rig.phone.inputs().is_empty());
    assert_status(&ada.call("phone_flow", flow("{ key = 'back', expect = 'Show more' }")).await, "uncertain");

    let steps = "{ key = 'back' }, { key = 'home', expect = 'Show more' }, { tap = 'Show more' }";
    let running = ada.start("phone_flow", flow(steps));
    while rig.phone.inputs().len() < 3 && !running.is_finished() {
        tokio::time::sleep(SETTLE).await;
    }
    tokio::time::sleep(seconds(2)).await;
    rig.phone.edit(|shop| shop.unreadable = None);
    assert_status(&running.await.unwrap(), "settled");
    assert_eq!(rig.phone.inputs(), ["other", "other", "other", "more"]);
}

#[tokio::test(start_paused = true)]
async fn what_the_person_did_in_a_takeover_is_saved_as_a_handoff() {
    let (rig, ada) = Rig::working().await;
    ada.tap(MORE).await;
    rig.gateway.take_over("one").unwrap();
    rig.gateway.hand_back("one", None).unwrap();
    for _ in 0..2 {
        assert_status(&ada.tap(MORE).await, "settled");
    }
    ada.call("phone_release", json!({})).await;
    let (home, history) = (phonegate_gateway::Home::at(rig.home.path()), rig.gateway.history().await.unwrap());
    let saved = home.save_flow(&history, TaskId(1), "saved").unwrap();
    let flow = phonegate_flow::Flow::parse(&std::fs::read_to_string(saved.path).unwrap()).unwrap();
    assert_eq!(flow.steps.iter().map(|step| step.handoff.is_some()).collect::<Vec<_>>(), [false, true, false, false]);
}

#[tokio::test(start_paused = true)]
async fn a_flow_does_not_pass_when_its_app_has_left_and_the_phone_will_not_say_why() {
    use phonegate_driver::Error;
    type Trouble = fn(&mut Shop);
    let phones: [(Trouble, &str); 4] = [
        (|shop| shop.crashes_unknown = Some(Error::Failed("logcat ended".into())), "uncertain"),
        (|shop| shop.is_silent = true, "uncertain"),
        (|shop| shop.crashes_unknown = Some(Error::Unsupported("it keeps no reports".into())), "settled"),
        (|_| {}, "settled"),
    ];
    for (trouble, status) in phones {
        let (rig, ada) = Rig::working().await;
        rig.phone.edit(trouble);
        rig.phone.edit(|shop| shop.redraw_after_input = Some(|screen| screen.app.id = "example.other".into()));
        let flow = json!({ "name": "given", "source": "version = 1\n[[step]]\ntap = 'Show more'" });
        let result = ada.call("phone_flow", flow).await;
        assert_status(&result, status);
        assert_eq!(result.matches("\"Shop\" may have crashed").count(), usize::from(status == "uncertain"), "{result}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_hook_is_named_and_has_no_step_s_number() {
    let (rig, ada) = Rig::working().await;
    let run = async |hook: &str, steps: &str| {
        let source = format!("appId: example.shop\n{hook}: [{{ assertTrue: false }}]\n---\n{steps}");
        ada.call("phone_flow", json!({ "name": "given", "source": source })).await
    };
    let two = "- tapOn: Show more\n- assertTrue: true";
    let told = run("onFlowStart", two).await;
    assert!(told.contains("0 of 2 done; this is about onFlowStart: assertTrue"), "{told}");
    let told = run("onFlowComplete", two).await;
    assert!(told.contains("2 of 2 done; this is about onFlowComplete: assertTrue"), "{told}");
    assert!(told.contains("Every step is done") && !told.contains("`from`"), "{told}");
    let told = run("onFlowComplete", "- assertTrue: 0").await;
    assert!(told.contains("this is about step 1") && told.contains("onFlowComplete: It is not true"), "{told}");
    assert_eq!(rig.phone.inputs(), ["more"]);
    let steps = rig.gateway.history().await.unwrap().show(TaskId(1)).unwrap().steps;
    assert_eq!(steps[0].action.description, "The flow's onFlowStart: assertTrue: false");
}

#[tokio::test(start_paused = true)]
async fn going_on_at_a_later_step_does_not_start_the_flow_again() {
    let (rig, ada) = Rig::working().await;
    let source =
        "appId: example.shop\nonFlowStart: [{ tapOn: Show more }]\n---\n- assertTrue: false\n- assertTrue: true";
    assert_status(&ada.call("phone_flow", json!({ "name": "given", "source": source, "from": 2 })).await, "settled");
    assert!(rig.phone.inputs().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_flow_s_intents_are_data_and_no_agent_s_task_passes_for_its_run() {
    let (rig, ada) = Rig::working().await;
    let folder = rig.gateway.home().flows();
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("buy.toml"), "version = 1\nstep = [{ tap = 'Show more' }, { tap = 'Pay' }]").unwrap();
    let forged = json!({ "task": "Run the flow buy", "runs_flow": "buy", "device": "one" });
    assert_status(&ada.call("phone_connect", forged).await, "settled");
    assert_status(&ada.call("phone_release", json!({})).await, "settled");
    assert_eq!(rig.gateway.flows().await.unwrap()[0].last_run, None);

    let task = rig.gateway.run_flow("buy", "one", Default::default()).await.unwrap();
    let (card, step) = (rig.card().await, |number| json!({ "is": "flow_step", "flow": "buy", "number": number }));
    let Subject::Step { intent, own_intent, .. } = card.subject else { panic!("{card:?}") };
    assert_eq!((intent.as_deref(), json!(own_intent)), (Some("Step 2 of the flow buy"), step(2)));
    assert_eq!(json!(card.own_task), json!({ "is": "run_flow", "flow": "buy" }));
    assert_eq!(rig.gateway.flows().await.unwrap()[0].last_run.as_ref().map(|run| run.id), Some(task));
    let shown = rig.gateway.history().await.unwrap().show(task).unwrap();
    assert_eq!(shown.steps[0].action.own_intent, Some(step(1)));
}

#[tokio::test(start_paused = true)]
async fn launch_options_are_checked_with_their_inputs_filled_in() {
    let (rig, ada) = Rig::working().await;
    let source =
        "version = 1\ninputs = { who = 'x' }\nstep = [{ launch = 'example.shop', arguments = { a = '{who}' } }]";
    let flow = json!({ "name": "given", "source": source, "inputs": { "who": "x".repeat(4000) } });
    let told = ada.call("phone_flow", flow).await;
    assert!(told.contains("3,000 bytes") && rig.phone.edit(|shop| shop.actions.is_empty()), "{told}");
}
