use tracelode_core::text::decode;
use tracelode_core::trace::{Flags, Layout, Widget};

use super::*;

const DECLARATION: &str = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>";
const STATUS: &str = "UI hierchary dumped to: /dev/tty";
const NO_ROOT: &str = "ERROR: null root node returned by UiTestAutomationBridge.";
const SHOWN: Flags = Flags(Flags::VISIBLE.0 | Flags::ENABLED.0);

fn dump(nodes: &str) -> String {
    format!("{DECLARATION}<hierarchy rotation=\"0\">{nodes}</hierarchy>")
}

fn saying(text: &str) -> String {
    dump(&format!("<node text=\"{text}\" bounds=\"[0,0][9,9]\"/>"))
}

fn read(text: &str) -> (Dump, Vec<String>) {
    assert!(is_dump(text), "{text}");
    let mut diagnostics = Diagnostics::default();
    let dump = parse(text, &mut diagnostics).unwrap();
    (dump, diagnostics.into_iter().map(|diagnostic| format!("{} {}", diagnostic.problem, diagnostic.message)).collect())
}

fn texts(dump: &Dump) -> Vec<&str> {
    dump.screens.iter().flat_map(|screen| screen.layout.widgets()).filter_map(|widget| widget.text.as_deref()).collect()
}

fn refusal(text: &str) -> String {
    let diagnostic = parse(text, &mut Diagnostics::default()).unwrap_err();
    format!("{} {}", diagnostic.problem, diagnostic.message)
}

#[test]
fn nodes_become_widgets() {
    let (dump, diagnostics) = read(&dump(
        r#"<node package="a.b" text="" enabled="false" bounds="[-5,0][90,80]"><node class="x.EditText" text="t"
        resource-id="a.b:id/c" content-desc="d" password="true" checked="false" bounds="[1,2][3,4]"/></node>
        <node visible-to-user="false" clickable="true"/>"#,
    ));
    let [class, resource_id, text, description] = ["x.EditText", "a.b:id/c", "t", "d"].map(|text| Some(text.into()));
    let flags = SHOWN | Flags::EDITABLE | Flags::PASSWORD;
    let expected = [
        Widget { bounds: [-5, 0, 90, 80], flags: Flags::VISIBLE, ..Widget::default() },
        Widget { parent: Some(0), class, resource_id, text, description, bounds: [1, 2, 3, 4], flags },
        Widget { flags: Flags::ENABLED | Flags::CLICKABLE, ..Widget::default() },
    ];
    assert_eq!(dump.screens[0].layout.widgets(), expected);
    assert_eq!((dump.format, dump.screens[0].package.as_deref(), diagnostics.len()), ("uiautomator", Some("a.b"), 0));
    assert_eq!(read("<hierarchy rotation=\"0\" />").0.screens, [ScreenTree::default()]);
}

#[test]
fn appium_names_elements_after_classes() {
    let (dump, _) = read(&dump(r#"<a.B.C class="a.B$C" displayed="false"><a.Toast/></a.B.C>"#));
    let widgets =
        dump.screens[0].layout.widgets().iter().map(|widget| (widget.class.as_deref().unwrap(), widget.flags));
    assert_eq!(widgets.collect::<Vec<_>>(), [("a.B$C", Flags::ENABLED), ("a.Toast", SHOWN)]);
    assert_eq!(dump.format, "appium");
}

#[test]
fn the_active_window_owns_the_screen() {
    let window = |active, package, size| {
        let node = format!("<node package='{package}' bounds='[0,0][{size},{size}]'/>");
        format!("<window index='0' active='{active}'><hierarchy rotation='0'>{node}</hierarchy></window>")
    };
    let windows = window(false, "keyboard", 90) + &window(true, "app", 10);
    let (dump, _) = read(&format!("{DECLARATION}<displays><display id='0'>{windows}</display></displays>"));
    let [screen] = &dump.screens[..] else { panic!("one screen") };
    assert_eq!((screen.package.as_deref(), screen.layout.children(None).count()), (Some("app"), 2));
}

#[test]
fn ios_values_are_text_or_state() {
    let elements = r#"<XCUIElementTypeApplication bundleId="a.b" x="1" y="2.6" width="10" height="20">
        <XCUIElementTypeSwitch name="wifi" label="Wi-Fi" value="1"/><XCUIElementTypeButton name="Go" label="Go" value="1"/>
        <XCUIElementTypeStaticText name="1" label="1" value="1" visible="false" x="inf"/>
        <XCUIElementTypeSecureTextField value="••"/><UIATableView/></XCUIElementTypeApplication>"#;
    let (dump, diagnostics) = read(&format!("<AppiumAUT>{elements}</AppiumAUT>"));
    assert_eq!((&dump, diagnostics.len()), (&read(elements).0, 0));
    let widgets = dump.screens[0].layout.widgets();
    let seen = widgets[1..].iter().map(|w| (w.id(), w.text.as_deref(), w.description.as_deref(), w.flags));
    let expected = [
        (Some("wifi"), None, Some("Wi-Fi"), SHOWN | Flags::CLICKABLE | Flags::CHECKABLE | Flags::CHECKED),
        (None, None, Some("Go"), SHOWN | Flags::CLICKABLE | Flags::SELECTED),
        (None, Some("1"), None, Flags::ENABLED),
        (None, Some("••"), None, SHOWN | Flags::CLICKABLE | Flags::EDITABLE | Flags::PASSWORD),
        (None, None, None, SHOWN | Flags::SCROLLABLE),
    ];
    assert_eq!(seen.collect::<Vec<_>>(), expected);
    assert_eq!((widgets[0].bounds, widgets[3].bounds), ([1, 3, 11, 23], [0; 4]));
    assert_eq!((dump.format, dump.screens[0].package.as_deref()), ("appium-ios", Some("a.b")));
}

#[test]
fn references_are_resolved_or_repaired() {
    let cases = [
        ("😀&#128512;&#x1F600;&#55357;&#56832;", "😀😀😀😀", 0),
        ("&lt;&amp;amp;&quot;>&#10;&#1;&#0;", "<&amp;\">\n\u{1}\0", 0),
        ("a\tb\r\nc\r\r\nd\ne\rf", "a b c d e f", 0),
        ("&#55357;a&#56832;&#x110000;&#55357;&#65;", "\u{fffd}a\u{fffd}\u{fffd}\u{fffd}A", 1),
        ("Q&A &nbsp; &#; &", "Q&A &nbsp; &#; &", 1),
    ];
    for (raw, text, repairs) in cases {
        let (dump, diagnostics) = read(&saying(raw).replace("UTF-8", "UTF-16"));
        assert_eq!((texts(&dump), diagnostics.len()), (vec![text], repairs));
    }
    let (dump, diagnostics) =
        read("<!DOCTYPE h [<!ENTITY e 'x'>]>\n<hierarchy rotation='0'><node text='&e;' bounds='1'/></hierarchy>");
    assert_eq!(texts(&dump), ["&e;"]);
    assert_eq!(diagnostics[1], "invalid_value line 2, column 25: bounds that are not four numbers became zeros");
}

#[test]
fn what_a_terminal_adds_is_passed_over() {
    let stack =
        "java.io.FileNotFoundException: /data/theme.xml: open failed\n\tat a.B.<init>(B.java:1)\n\t... 3 more\n";
    let prompt = "me@host:~$ adb exec-out uiautomator dump /dev/tty\r\r\n* daemon started successfully\r\r\n";
    for before in ["\u{feff}", stack, prompt, STATUS, "Mon 1 Jan 10:00:00\n", "C:\\>adb shell\nphone:/ $ cat a.xml\n"] {
        let (text, _) = decode(format!("{before}{}{STATUS}\n{stack}", saying("a")).as_bytes());
        let (dump, diagnostics) = read(&text);
        assert_eq!((texts(&dump), diagnostics.len()), (vec!["a"], 0), "{before}");
    }
}

#[test]
fn a_bad_dump_among_appended_ones_costs_only_itself() {
    let text = format!("{}\n{}\n{NO_ROOT}\n{}", &saying("a")[..94], saying("b"), saying("c"));
    for text in [text.clone(), text.replace(DECLARATION, "")] {
        let (dump, diagnostics) = read(&text);
        assert_eq!((texts(&dump), diagnostics.len()), (vec!["b", "c"], 2));
        assert_eq!(diagnostics[0], format!("dump_failed line 3, column 1: the dump failed with \"{NO_ROOT}\""));
        assert!(diagnostics[1].starts_with("damaged_file line 1, column"));
    }
}

#[test]
fn webdriver_replies_are_unwrapped() {
    let reply = serde_json::json!({"sessionId": "1", "value": saying("é@")}).to_string();
    let reply = reply.replace('<', "\\u003c").replace('@', "\\ud83d");
    let (dump, diagnostics) = read(&reply.repeat(2));
    assert_eq!(texts(&dump), ["é\u{fffd}"; 2]);
    assert!(diagnostics[1].starts_with("invalid_text line 1, column 81 of the XML in reply 2: "), "{diagnostics:?}");
    let (_, diagnostics) = read(&format!(r#"{reply}{{"value": "<html>"}}"#));
    assert_eq!(diagnostics[1], "damaged_file reply 2: \"<html>\" is not a native screen");
    assert!(is_dump(&reply[..140]) && refusal(&reply[..140]).starts_with("damaged_file reply 1: EOF"));
}

#[test]
fn a_failed_dump_quotes_the_tool() {
    let appium = r#"{"value":{"error":"invalid session id","message":"It ended","stacktrace":""}}"#;
    let crash = "java.lang.IllegalStateException: busy\n\tat com.android.commands.uiautomator.Launcher.main(L.java:8)";
    let idle = "ERROR: could not get idle state.";
    let cases = [(NO_ROOT, NO_ROOT), (idle, idle), ("Killed \r\n", "\"Killed\""), (STATUS, STATUS)];
    for (text, quoted) in cases.into_iter().chain([(appium, "invalid session id: It ended"), (crash, "busy")]) {
        let refusal = refusal(text);
        assert!(is_dump(text) && refusal.starts_with("dump_failed") && refusal.contains(quoted), "{refusal}");
    }
}

#[test]
fn damage_is_located() {
    let cases = [
        ("<node text='é'>", "line 2, column 16: the XML is cut off before its elements are closed"),
        (" <node text='a", "line 2, column 2: the XML is cut off in this tag, or a quote in it is not closed"),
        ("<node></hierarchy>", "line 2, column 7: \"hierarchy\" is closed while \"node\" is open"),
        ("<node text='a' text='b'/>", "line 2, column 1: this element has `text` twice"),
        ("<node text=a/>", "line 2, column 1: an attribute of this element is not name=\"value\""),
    ];
    for (xml, message) in cases {
        assert_eq!(refusal(&format!("<hierarchy>\n{xml}")), format!("damaged_file {message}"));
    }
    let whole = saying("a");
    assert!((0..whole.len()).all(|cut| refusal(&whole[..cut]).starts_with("damaged_file")));
    assert!((DECLARATION.len() + "<hierarchy".len()..whole.len()).all(|cut| is_dump(&whole[..cut])));
}

#[test]
fn limits_are_those_of_a_layout() {
    let nested = |depth| dump(&("<node>".repeat(depth) + &"</node>".repeat(depth)));
    assert_eq!(read(&nested(Layout::MAX_DEPTH + 1)).0.screens[0].layout.depth(Layout::MAX_DEPTH), Layout::MAX_DEPTH);
    assert!(refusal(&nested(1_000_000)).starts_with("too_large line 1, column 3087: "));
    assert!(refusal(&dump(&"<window>".repeat(1_000_000))).starts_with("too_large"));
    assert!(refusal(&dump(&"<node/>".repeat(Layout::MAX_WIDGETS + 1))).starts_with("too_large"));
}

#[test]
fn other_files_are_not_dumps() {
    let xml = saying("a");
    let others = [
        String::new(),
        format!("{DECLARATION}<LinearLayout android:id='a'/>"),
        format!("{DECLARATION}<testsuite><system-out><![CDATA[\n{xml}]]></system-out></testsuite>"),
        format!("<html><body>\n{xml}"),
        "<hierarchy name='time'><level name='year'/></hierarchy>".to_owned(),
        "<displays><display id='1'><size/></display></displays>".to_owned(),
        format!("Run it:\n```\n{STATUS}\n{xml}\n```"),
        format!("An example\n\n    {xml}"),
        format!("XML = \"\"\"\n{xml}{STATUS}\"\"\""),
        format!("01-02 03:04:05.678 1 2 I Tag: {STATUS}\n01-02 03:04:05.679 1 2 I Tag: {xml}"),
        "java.lang.IllegalStateException: a\n\tat a.B.c(B.java:1)".to_owned(),
        "Compiling\nKilled\n".to_owned(),
        r#"{"value": "<svg/>"}"#.to_owned(),
        r#"{"status": 1, "value": {"message": "hello"}}"#.to_owned(),
    ];
    for text in others {
        assert!(!is_dump(&text), "{text}");
    }
}
