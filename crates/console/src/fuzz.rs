//! For the `requests` target: the readers of a browser's headers.

use std::sync::LazyLock;

use axum::http::{HeaderMap, Method, header};

use crate::door::{self, Door};

pub fn headers(headers: &HeaderMap) {
    static DOOR: LazyLock<Door> = LazyLock::new(Door::new);
    assert!(!DOOR.admits(headers), "only the secret lets a browser in");
    if door::is_addressed_to_us(headers) {
        let name = headers[header::HOST].as_bytes().split(|&byte| byte == b':').next();
        assert!(matches!(name, Some(b"127.0.0.1" | b"localhost")));
    }
    assert_eq!(door::is_from_our_page(&Method::POST, headers), headers.contains_key(header::ORIGIN));
}
