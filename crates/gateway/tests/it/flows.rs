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
