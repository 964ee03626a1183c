//! The body of an HTTP request: one message, or an array whose members the SDK gets one by one.

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use crate::messages::{self, INVALID_PARAMS, Incoming, Message, VERSION_WITH_ARRAYS};
use crate::resends::SentArray;

pub(crate) fn read(head: &Parts, body: &Bytes) -> Incoming {
    // The header came after that version, so a request without one is taken to speak it.
    let version = head.headers.get("mcp-protocol-version");
    messages::read(body, version.is_none_or(|version| version == VERSION_WITH_ARRAYS))
}

/// `sdk` answers one well-formed message.
pub(crate) async fn answer_one<Answer: Future<Output = Response>>(
    head: &Parts,
    message: Message,
    sdk: &impl Fn(Request) -> Answer,
) -> Response {
    match message {
        Message::Request(message) | Message::Notification(message) => {
            let mut request = Request::from_parts(head.clone(), Body::from(message.to_string()));
            request.headers_mut().remove(header::CONTENT_LENGTH);
            sdk(request).await
        }
        Message::Refused(error) if error["error"]["code"] == INVALID_PARAMS => json(StatusCode::OK, &error),
        Message::Refused(error) => json(StatusCode::BAD_REQUEST, &error),
        Message::Void => StatusCode::ACCEPTED.into_response(),
    }
}

/// In order, each after the one before has ended.
pub(crate) async fn answer_array<Answer: Future<Output = Response>>(
    head: &Parts,
    array: &mut SentArray,
    sdk: &impl Fn(Request) -> Answer,
) -> Response {
    let mut answers = Vec::new();
    for (index, member) in array.members().to_vec().into_iter().enumerate() {
        if let Some(answer) = array.earlier_answer(index) {
            answers.push(answer);
            continue;
        }
        let (response, body) = answer_one(head, member, sdk).await.into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
        match serde_json::from_slice::<Value>(&body) {
            Ok(answer) => {
                array.keep_answer(index, &answer);
                answers.push(answer);
            }
            Err(_) if response.status == StatusCode::ACCEPTED => {}
            // The headers are refused, and they are the same for every member.
            Err(_) => return Response::from_parts(response, body.into()),
        }
    }
    if answers.is_empty() { StatusCode::ACCEPTED.into_response() } else { json(StatusCode::OK, &answers.into()) }
}

fn json(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}
