//! Feeds arbitrary bytes to the reader of mDNS answers.

use std::time::{Duration, Instant};

use crate::{cache::Cache, is_usable};

type Target = (&'static str, fn(&[u8]));

pub const TARGETS: &[Target] = &[("mdns", packets)];

/// Packets come a second apart, with a tilde between them.
fn packets(bytes: &[u8]) {
    let (mut cache, mut now) = (Cache::new(&["_adb._tcp".into()]), Instant::now());
    for packet in bytes.split(|&byte| byte == b'~') {
        let _ = cache.hear(packet, Some(1), now);
        for service in cache.services() {
            assert!(service.port != 0 && service.sockets(service.port).next().is_some());
            assert!(service.addresses.into_iter().all(is_usable));
        }
        assert!(cache.question(true).is_ok(), "no answer may keep us from asking");
        now += Duration::from_secs(1);
    }
}
