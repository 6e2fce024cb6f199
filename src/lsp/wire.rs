//! Reads the editor's messages.

use std::io::{self, BufRead, Read};

use lsp_server::{ErrorCode, Message};
use serde_json::Value as Json;

use crate::source::MAX_FILE_BYTES;

/// Escapes can make a text several times as long.
const MAX_MESSAGE_BYTES: u64 = 8 * MAX_FILE_BYTES as u64;
const MAX_HEADER_BYTES: u64 = 1 << 10;

/// What is no message, with the `id` to answer to.
pub(super) struct Malformed {
    pub id: Json,
    pub code: ErrorCode,
    pub reason: &'static str,
}

/// `None` at the end of the input. lsp-server's own reader allocates whatever a header asks for.
pub(super) fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Message, Malformed>>> {
    let refuse = |id, code, reason| Ok(Some(Err(Malformed { id, code, reason })));
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() {
            break;
        }
        // What is left of a refused message may stand before the header.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length.filter(|length| *length <= MAX_MESSAGE_BYTES) else {
        return refuse(
            Json::Null,
            ErrorCode::ParseError,
            "`Content-Length` is missing or too large",
        );
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    let Ok(json) = serde_json::from_slice::<Json>(&body) else {
        return refuse(Json::Null, ErrorCode::ParseError, "the message is not JSON");
    };
    let id =
        Some(json["id"].clone()).filter(|id| id.is_string() || id.is_number()).unwrap_or_default();
    let is_response = json.get("result").or(json.get("error")).is_some();
    match serde_json::from_value(json) {
        Ok(message) if is_response || !matches!(message, Message::Response(_)) => {
            Ok(Some(Ok(message)))
        }
        _ => refuse(
            id,
            ErrorCode::InvalidRequest,
            "the message is no request, response or notification",
        ),
    }
}
