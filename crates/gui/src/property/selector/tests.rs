use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SCREEN: &str = r#"
Frame
 ListView #notes
  Row
   Box
    Text #title "Milk"
   Check +checked
  Row
   Text #title "Oatmilk"
   Check
  Row +hidden
 Button #add "Add"
 Edit +edit
"#;

fn found(selector: &str) -> Vec<usize> {
    selector.parse::<Selector>().unwrap().matches(&Layout::sketch(SCREEN)).collect()
}

#[test]
fn each_form_finds_its_widgets() {
    let cases: [(&str, &[usize]); 19] = [
        ("Row", &[2, 6]),
        ("android.widget.Button#add \"Add\"", &[10]),
        ("id=\"app:id/add\"", &[10]),
        ("#dd", &[]),
        ("Row / #title", &[4, 7]),
        ("Row > #title", &[7]),
        ("Frame > ListView / Check :checked", &[5]),
        ("#notes > * / #title", &[4, 7]),
        ("Row[2] / Check", &[8]),
        ("Box + Check", &[5]),
        ("#notes / Row + Row > Text + *", &[8]),
        ("Row + Text", &[]),
        ("#title \"Milk\" + *", &[]),
        ("#title @2", &[7]),
        ("~\"ilk\"", &[4, 7]),
        ("desc=\"Milk\"", &[]),
        ("#add | :editable :empty", &[10, 11]),
        ("#title \"{item}\"", &[4, 7]),
        ("#title \"\\{item}\"", &[]),
    ];
    for (selector, widgets) in cases {
        assert_eq!(found(selector), widgets, "{selector}");
    }
}

#[test]
fn a_mistake_is_named() {
    for (selector, cause) in [
        ("", "expected a class, #id, \"text\", :state or * at the end"),
        ("#notes li", "put `/` between"),
        ("li :chekced", "did you mean `checked`?"),
        ("li[0]", "they count from 1"),
        ("\"Add", "no closing"),
        ("\"{name}\"", "is no variable"),
        ("li \"{item}\" / a", "only in the last part"),
        ("a, b", "at `, b`"),
    ] {
        let error = selector.parse::<Selector>().unwrap_err();
        assert!(error.contains(cause), "{selector}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_name_can_be_written_so_that_it_is_found(id in "[a-c:/ \"\\\\é]{1,6}", text in "[a{}\"\\\\ é]{0,6}|\\{new\\}") {
        let widget = Widget { resource_id: Some(id.clone()), text: Some(text.clone()), flags: Flags::VISIBLE, ..Widget::default() };
        let selector: Selector = format!("{} {}", word("#", &id), quote(&text)).parse().unwrap();
        prop_assert_eq!(selector.matches(&Layout::new(vec![widget]).unwrap()).count(), 1);
        prop_assert_eq!(selector.variable, None);
    }

    #[test]
    fn no_text_makes_the_parser_panic(source in "[a#\"\\\\:~=\\[\\]1@|/> *é{}]{0,12}") {
        if let Ok(selector) = source.parse::<Selector>() {
            prop_assert_eq!(selector.source, source.trim());
        }
    }
}
