//! For the `requests` target: the readers of an agent's HTTP headers and messages.

use axum::http::{HeaderMap, header};

use crate::messages::{self, Incoming, Message};

pub fn message(line: &str) {
    if let Incoming::One(Message::Request(request)) = messages::read(line.as_bytes(), true) {
        assert!(request["method"].is_string() && !request["id"].is_null());
    }
}

pub fn headers(headers: &HeaderMap) {
    if crate::http::shown_token(headers, &["gateway".into()]).is_ok()
        && let Some(origin) = headers.get(header::ORIGIN)
    {
        assert!(origin.as_bytes().ends_with(headers[header::HOST].as_bytes()));
    }
}
