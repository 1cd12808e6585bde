//! Tells what a file holds from its first bytes.

use std::io;

use tracelode_core::text::decode;
use tracelode_formats::{crash, dex, dump, getevent, json_lines, logcat, monkey, monkey_script, rico};

use crate::ingest::calls;
use crate::ingest::input::{ArchiveKind, Input};
use crate::ingest::readers::InputFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Archive(ArchiveKind),
    Calls(calls::Kind),
    /// An APK or a DEX file.
    Code,
    Picture,
    JsonLines,
    /// For the reader with this number, of those that a program added.
    Custom(usize),
    Dump,
    RicoHierarchy,
    RicoGestures,
    Logcat,
    Inputs(InputFormat),
    Stack,
    /// The trace of this tool, for which there is no reader.
    Foreign(&'static str),
    /// Plainly no trace, and not worth a word.
    Other,
    Unknown,
}

type Recogniser = fn(&str) -> bool;

/// The first that recognises a text has it. A logcat can quote any of those after it.
const TEXTS: [(Recogniser, Kind); 11] = [
    (json_lines::recognises, Kind::JsonLines),
    (is_playwright, Kind::Foreign("Playwright")),
    (is_rrweb, Kind::Foreign("rrweb")),
    (dump::is_dump, Kind::Dump),
    (rico::is_hierarchy, Kind::RicoHierarchy),
    (rico::is_gestures, Kind::RicoGestures),
    (logcat::recognises, Kind::Logcat),
    (monkey::recognises, Kind::Inputs(InputFormat::Monkey)),
    (monkey_script::recognises, Kind::Inputs(InputFormat::MonkeyScript)),
    (getevent::recognises, Kind::Inputs(InputFormat::Getevent)),
    (crash::recognises, Kind::Stack),
];

/// Zips that are programs or documents, and the lake's own files.
const OTHER_ENDINGS: [&str; 13] =
    ["aab", "aar", "apks", "class", "docx", "ipa", "jar", "ods", "odt", "parquet", "pptx", "whl", "xlsx"];

impl Kind {
    /// `is_named` says that the user named the file, whose ending then counts for nothing against its content.
    pub fn of(file: &Input, is_named: bool) -> io::Result<Kind> {
        let name = file.name().to_lowercase();
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let by_ending = calls::Kind::by_ending(ending);
        if matches!(ending, "apk" | "dex") && (is_named || !file.is_special() && !name.starts_with("._")) {
            return Ok(Kind::Code);
        }
        if !is_named && (file.is_special() || name.starts_with("._") || OTHER_ENDINGS.contains(&ending)) {
            return Ok(Kind::Other);
        }
        // There are thousands of these, and reading one checks what it is.
        if matches!(ending, "png" | "jpg" | "jpeg") {
            return Ok(Kind::Picture);
        }
        let head = match (file.head(), by_ending) {
            (Err(_), Some(kind)) if kind != calls::Kind::Text => return Ok(Kind::Calls(kind)),
            (head, _) => head?,
        };
        // Other tools write `.trace` files too.
        let by_name = by_ending.filter(|&kind| is_named || kind != calls::Kind::Text);
        let calls = calls::Kind::by_content(&head).filter(|_| is_named || by_ending.is_some());
        let binary = (if is_named { calls } else { by_name.or(calls) }.map(Kind::Calls))
            .or_else(|| ArchiveKind::of(&head).map(Kind::Archive))
            .or_else(|| dex::is_dex(&head).then_some(Kind::Code))
            .or_else(|| is_picture(&head).then_some(Kind::Picture));
        Ok(binary.unwrap_or_else(|| {
            let (text, _) = decode(&head);
            let text = if text.contains('\n') { text } else { text.replace('\r', "\n") }.replace('\u{a0}', " ");
            let by_text = TEXTS.iter().find(|(recognises, _)| recognises(&text)).map(|&(_, kind)| kind);
            by_text.or(by_name.map(Kind::Calls)).unwrap_or(Kind::Unknown)
        }))
    }
}

fn is_picture(head: &[u8]) -> bool {
    matches!(image::guess_format(head), Ok(image::ImageFormat::Png | image::ImageFormat::Jpeg))
}

fn is_playwright(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.starts_with('{') && line.contains(r#""type":"context-options""#))
}

/// Its events have a number as their type, and 4 starts a page.
fn is_rrweb(text: &str) -> bool {
    let packed: String = text.chars().filter(|c| !c.is_whitespace()).take(4096).collect();
    packed.starts_with(['[', '{'])
        && [r#""type":4,"#, r#""href":"#, r#""timestamp":"#].iter().all(|it| packed.contains(it))
}
