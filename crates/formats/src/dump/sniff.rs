//! Tells a dump from other XML, and from a file that only quotes one.

use super::reply;
use super::terminal::{Line, STATUSES};
use super::tree::Root;

/// Lines of unknown origin that may precede a dump, such as a date that a script printed.
const MAX_UNKNOWN_LINES: usize = 3;

/// Whether a file that begins with `head` is a dump, or what a failed attempt at one left behind.
pub fn is_dump(head: &str) -> bool {
    if reply::is_reply(head) {
        return reply::source_start(head).map_or_else(|| reply::is_error(head), |xml| starts_dump(&xml));
    }
    let (mut at, mut unknown_lines, mut tool_spoke) = (0, 0, false);
    for line in head.split_inclusive('\n') {
        let kind = Line::of(line);
        let is_tools = matches!(kind, Line::Status | Line::Failure);
        if let Some(tag) = line.find('<').filter(|&tag| is_tools || line[..tag].trim().is_empty()) {
            let has_status = || STATUSES.iter().any(|status| head.contains(status));
            return starts_dump(&head[at + tag..]) && (unknown_lines == 0 || tool_spoke || has_status());
        }
        tool_spoke |= is_tools || kind == Line::Chatter && line.contains("at com.android.commands.uiautomator.");
        unknown_lines += usize::from(kind == Line::Unknown);
        if unknown_lines > MAX_UNKNOWN_LINES || kind == Line::Unknown && is_code_or_markup(line) {
            return false;
        }
        at += line.len();
    }
    tool_spoke && unknown_lines == 0
}

fn is_code_or_markup(line: &str) -> bool {
    line.contains(['"', '\'', '`', '{', ';', '<']) || ["#", "//", "/*", "~~~"].iter().any(|mark| line.starts_with(mark))
}

fn starts_dump(xml: &str) -> bool {
    let Some(xml) = skip_prolog(xml) else { return false };
    let Some(root) = Root::at(xml) else { return false };
    // The names of the Android roots are common words, so they need a second sign.
    let Some((tag, rest)) = xml.split_once('>') else { return true };
    let child = rest.trim_start().split('>').next().unwrap_or_default();
    let is_empty = tag.ends_with('/') || child.starts_with("</");
    match root {
        Root::Hierarchy => tag.contains("rotation=") || child.contains("bounds=") || is_empty && !tag.contains('='),
        Root::Displays => {
            is_empty && !tag.contains('=') || child.starts_with("<display id=") && rest.contains("<window index=")
        }
        Root::AppiumAut | Root::IosApplication => true,
    }
}

/// Skips the declaration, comments and a document type.
fn skip_prolog(mut xml: &str) -> Option<&str> {
    loop {
        xml = xml.trim_start();
        let end = match xml.as_bytes() {
            [b'<', b'?', ..] => "?>",
            [b'<', b'!', b'-', b'-', ..] => "-->",
            [b'<', b'!', ..] if xml.split('>').next()?.contains('[') => "]>",
            [b'<', b'!', ..] => ">",
            _ => return Some(xml),
        };
        xml = xml.split_once(end)?.1;
    }
}
