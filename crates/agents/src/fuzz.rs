//! Feeds arbitrary bytes to the editors of MCP clients' settings.

use crate::entry::Launch;
use crate::settings::Settings;
use crate::{Client, State};

type Target = (&'static str, fn(&[u8]));

pub const TARGETS: &[Target] = &[("client-settings", settings)];

/// An edit may be refused, but one that is made can be read again.
fn settings(bytes: &[u8]) {
    let launch = Launch { command: "/bin/phonegate".into(), variables: [("A".into(), "b".into())].into() };
    for client in [Client::Cursor, Client::Codex] {
        let parse = |bytes: Vec<u8>| Settings::parse(client, "settings".into(), Some(bytes));
        let Ok(before) = parse(bytes.to_vec()) else { continue };
        if let Ok(Some(text)) = before.with_entry(launch.fields(client, before.entry())) {
            let state = parse(text.into()).ok().and_then(|after| Some(launch.state_of(after.entry()?)));
            assert!(matches!(state, Some(State::Connected | State::Remote)), "{state:?}");
        }
        if let Ok(Some(text)) = before.without_entry() {
            assert!(parse(text.into()).is_ok_and(|after| after.entry().is_none()));
        }
    }
}
