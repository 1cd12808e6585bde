//! A WebDriver server's JSON reply to `GET /source`.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Diagnostic;

pub enum Reply {
    Source(String),
    Error(String),
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    value: &'a RawValue,
    /// Only the protocol before the W3C's has it. Zero is success.
    status: Option<u32>,
    #[serde(rename = "sessionId")]
    session: Option<String>,
}

#[derive(Deserialize)]
struct Failure {
    error: Option<String>,
    message: String,
    #[serde(alias = "traceback")]
    stacktrace: Option<String>,
}

pub fn is_reply(text: &str) -> bool {
    let first_key = text.trim_start().strip_prefix('{').unwrap_or_default().trim_start();
    ["\"value\"", "\"sessionId\"", "\"status\""].iter().any(|key| first_key.starts_with(key))
}

/// Enough of the `value` of a reply that may be cut to see what it is.
pub fn source_start(head: &str) -> Option<String> {
    let (_, after) = head.split_once("\"value\"").filter(|(before, _)| before.matches(['{', '[']).count() == 1)?;
    let value = after.trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
    let escapes = [
        ("\\u003c", "<"),
        ("\\u003C", "<"),
        ("\\u003e", ">"),
        ("\\u003E", ">"),
        ("\\u003d", "="),
        ("\\n", " "),
        ("\\r", " "),
        ("\\t", " "),
        ("\\", ""),
    ];
    Some(escapes.iter().fold(value.to_owned(), |xml, (escape, plain)| xml.replace(escape, plain)))
}

pub fn is_error(head: &str) -> bool {
    let Some(Ok(envelope)) = serde_json::Deserializer::from_str(head).into_iter::<Envelope>().next() else {
        return false;
    };
    serde_json::from_str::<Failure>(envelope.value.get()).is_ok_and(|failure| {
        let is_old_error = envelope.session.is_some() && envelope.status.is_some_and(|status| status != 0);
        is_old_error
            || failure.error.is_some() && failure.stacktrace.is_some()
            || failure.error.is_some_and(|code| code.contains(' '))
    })
}

/// The replies in `text`, up to the first that is not JSON.
pub fn read(text: &str) -> impl Iterator<Item = Result<Reply, Diagnostic>> {
    serde_json::Deserializer::from_str(text).into_iter::<Envelope>().zip(1..).map(|(envelope, nth)| {
        let damaged = |cause: String| Diagnostic::skipped("damaged_file", format!("reply {nth}: {cause}"));
        let envelope = envelope.map_err(|error| damaged(error.to_string()))?;
        let value = envelope.value.get();
        if let Ok(Failure { error, message, .. }) = serde_json::from_str(value) {
            return Ok(Reply::Error(error.map(|code| format!("{code}: {message}")).unwrap_or(message)));
        }
        let source = serde_json::from_str(value).or_else(|_| serde_json::from_str(&halves_as_references(value)));
        let source: String = source.map_err(|_| damaged("its `value` is neither XML nor an error".to_owned()))?;
        Ok(if source.contains('<') { Reply::Source(source) } else { Reply::Error(source) })
    })
}

/// JSON readers refuse half of an emoji. As an XML reference it gets the same repair as in any other dump.
fn halves_as_references(json: &str) -> String {
    let (mut converted, mut rest) = (String::new(), json);
    while let Some((plain, escape)) = rest.split_once('\\') {
        converted.push_str(plain);
        let unit = escape.strip_prefix('u').and_then(|digits| u16::from_str_radix(digits.get(..4)?, 16).ok());
        if let Some(half @ 0xd800..0xe000) = unit {
            converted.push_str(&format!("&#{half};"));
            rest = &escape["uD800".len()..];
        } else {
            let mut letters = escape.chars();
            converted.extend(['\\'].into_iter().chain(letters.next()));
            rest = letters.as_str();
        }
    }
    converted + rest
}
