//! For the `requests` target: the readers of an agent's HTTP headers.

use axum::http::{HeaderMap, header};

pub fn headers(headers: &HeaderMap) {
    if crate::http::shown_token(headers, &["gateway".into()]).is_ok()
        && let Some(origin) = headers.get(header::ORIGIN)
    {
        assert!(origin.as_bytes().ends_with(headers[header::HOST].as_bytes()));
    }
}
