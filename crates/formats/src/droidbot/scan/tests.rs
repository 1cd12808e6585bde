use proptest::prelude::*;

use super::*;

const SOUND: [&str; 2] = [
    include_str!("../../../../../fuzz/seeds/droidbot_state/indented.json"),
    include_str!("../../../../../fuzz/seeds/droidbot_state/compact.json"),
];

fn scanned(bytes: &[u8]) -> Option<StateFile<'_>> {
    Head::read(bytes)?.finish()
}

fn parsed(bytes: &[u8]) -> Option<StateFile<'_>> {
    serde_json::from_str(str::from_utf8(bytes).ok()?).ok()
}

#[test]
fn sound_files_take_the_quick_way() {
    for text in SOUND.map(str::as_bytes) {
        assert!(scanned(text).is_some() && scanned(text) == parsed(text));
    }
}

#[test]
fn what_serde_json_refuses_is_left_to_it() {
    let views = [
        r#"[{"text": "a", "parent": 1}, {"text": "a", "text": "b"}]"#,
        r#"[{"parent": 01}]"#,
        r#"[{"parent": -0}]"#,
        r#"[{"parent": 1.0}]"#,
        r#"[{"text": "\ud83d"}]"#,
        r#"[{"size": "\x"}]"#,
        r#"[{"bounds": [[0, 0], [1, 1], [2, 2]]}]"#,
        r#"[{"size": 1,}]"#,
        "[{},]",
        r#"[], "views": []"#,
        r#"[], "state_str": "t""#,
        "[]} {",
    ];
    for text in views.map(|views| format!(r#"{{"state_str": "s", "views": {views}}}"#)) {
        assert_eq!((scanned(text.as_bytes()), parsed(text.as_bytes())), (None, None), "{text}");
    }
}

proptest! {
    #![proptest_config(tracelode_testkit::seeded(3000))]

    #[test]
    fn an_edited_file_is_read_as_serde_json_reads_it(
        text in prop::sample::select(&SOUND),
        at: prop::sample::Index,
        removed in 0..3usize,
        added in prop::collection::vec(prop::sample::select(b" \n\"\\,:[]{}-.0e1u\x1f\x7f\xff".as_slice()), 0..3),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        let at = at.index(bytes.len() - removed);
        bytes.splice(at..at + removed, added);
        if let Some(scanned) = scanned(&bytes) {
            prop_assert_eq!(Some(scanned), parsed(&bytes));
        }
    }
}
