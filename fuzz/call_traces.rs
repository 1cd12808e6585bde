//! Fuzzes the readers of instruction traces.
#![no_main]

use std::sync::LazyLock;

use tracelode_core::trace;
use tracelode_formats::calls::template::Template;
use tracelode_formats::calls::{log, text};

const TEMPLATE: &[u8] = include_bytes!("seed.template");
static KNOWN: LazyLock<Template> = LazyLock::new(|| Template::read(TEMPLATE).expect("the seed is a template").0);

fn read_log(bytes: &[u8], template: &Template) {
    if let Ok((log, ..)) = log::Log::open(bytes) {
        let _ =
            log.events(template, &log::places(template), |event| assert!((event.site as usize) < template.sites.len()));
    }
}

/// A log with the right lengths and CRCs around any records, which chance alone would never make.
fn framed(records: &[u8]) -> Vec<u8> {
    let mut bytes = b"TLOG\x010123456789abcdef".to_vec();
    for payload in [b"main", records, b""] {
        let length = payload.len() as u32;
        bytes.extend([length, !length, crc32fast::hash(payload)].map(u32::to_le_bytes).as_flattened());
        bytes.extend(payload);
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let log = framed(data);
    read_log(data, &KNOWN);
    read_log(&log, &KNOWN);
    read_log(&log[..log.len() - usize::from(data.last().copied().unwrap_or(0)) % log.len()], &KNOWN);
    // A template, a zero byte, and records for it.
    let (head, records) = data.split_at(data.iter().position(|&byte| byte == 0).unwrap_or(data.len()));
    if let Ok((template, _)) = Template::read(head) {
        read_log(&framed(records.get(1..).unwrap_or_default()), &template);
    }
    let _ = text::TextTrace::read(data, |_, _, instruction, _| {
        let spelled = instruction.to_string();
        assert_eq!(
            trace::Instruction::parse(&spelled.split_ascii_whitespace().collect::<Vec<_>>()).as_ref(),
            Ok(instruction)
        );
    });
});
