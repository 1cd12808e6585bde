//! What a person can see and reach.

use super::*;

#[test]
#[ignore = "needs Chromium"]
fn roles_names_and_states_are_those_of_the_accessibility_tree() {
    let tab = Tab::on(
        r#"<span id=word>Schließen</span><div id=shut role="nonsense button" aria-labelledby=word aria-expanded=true>×</div>
        <a id=home href=/><img alt=Startseite width=9 height=9></a><input id=age aria-label=Alter aria-invalid=true required min=3 type=number>"#,
    );
    let [shut, home, age] = ["shut", "home", "age"].map(|id| &tab.widgets()[tab.find(id)]);
    assert_eq!([shut, home, age].map(|it| it.description.as_deref()), ["Schließen", "Startseite", "Alter"].map(Some));
    assert_eq!(shut.class.as_deref(), Some("button"));
    assert!(shut.flags.has(Flags::EXPANDED | Flags::CLICKABLE) && age.flags.has(Flags::INVALID));
    let hint = tab.seen.hints.of(tab.find("age"));
    assert_eq!((hint.is_required, hint.min.as_deref(), hint.kind.as_deref()), (true, Some("3"), Some("number")));
}

#[test]
#[ignore = "needs Chromium"]
fn a_table_keeps_its_header_rows_and_columns() {
    Tab::on("<table><thead><tr><th>Name<th>Born<tbody><tr><td>Ann<td>1990<tr><td><td>2001</table>").assert_outline(
        "
        body
         table
          thead
           tr
            th#name 'Name'
            th#born 'Born'
          tbody
           tr
            td#name 'Ann'
            td#born '1990'
           tr
            td#name
            td#born '2001'",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_large_layer_that_blocks_nothing_is_no_modal() {
    let tab = Tab::on(
        r#"<button id=next>Next</button><div style="position:relative;height:740px">
        <div style="position:absolute;inset:0"><button id=below>a</button></div>
        <div style="position:absolute;inset:0;z-index:2;pointer-events:none"></div></div>
        <div style="position:fixed;inset:0;pointer-events:none"></div>"#,
    );
    assert_eq!(tab.offers(), ["touch button#next", "touch button#below"]);
}

#[test]
#[ignore = "needs Chromium"]
fn closed_shadow_roots_and_frames_of_other_origins_take_input() {
    let other =
        Server::new(&[("/", "<button id=far onclick=\"this.innerText = 'Far hit'\">Far</button><input id=field>")]);
    let page = format!(
        r#"<x-box id=box></x-box><iframe src={} style="margin:70px"></iframe><script>
        box.attachShadow({{mode: 'closed'}}).innerHTML = `<button id=near onclick="this.innerText = 'Near hit'">Near</button>`</script>"#,
        other.origin
    );
    let mut tab = Tab::with(&[("/", &page)], &Options { origins: vec![other.origin.clone()], ..Options::default() });
    tab.touch("near").touch("far").set("field", "typed");
    assert_eq!(["near", "far", "field"].map(|id| tab.text(id)), ["Near hit", "Far hit", "typed"]);
}

#[test]
#[ignore = "needs Chromium"]
fn icons_looks_and_the_title_are_read_and_minified_names_and_unreachable_parts_are_not() {
    let tab = Tab::on(
        r##"<title>Shop</title><p id=paid><i class="fa fa-lg fa-check" style="padding:9px"></i></p>
        <a id=next class=disabled href="#">Next</a><button class="ui-kit-uqo ui-kit-rVY">Day</button>
        <button class="tool-button tool-erase">Erase</button>
        <div id=box style="overflow:auto;height:99px"><button style="display:block;margin-top:-50px">Twin</button></div>"##,
    );
    tab.assert_outline(
        "
        body (Shop)
         p#paid (check)
         a#next 'Next'
         button#day 'Day'
         button#tool-erase 'Erase'
         div#box",
    );
    assert!(!tab.widgets()[tab.find("next")].flags.has(Flags::ENABLED));
}

#[test]
#[ignore = "needs Chromium"]
fn frames_that_run_no_scripts_are_read() {
    let frame = |allowed: &str| format!("<iframe sandbox='{allowed}' srcdoc='<p>Inside'></iframe>");
    let tab = Tab::on(&[frame(""), frame("allow-same-origin"), frame("allow-scripts")].concat());
    assert_eq!(tab.outline().matches("Inside").count(), 3, "{}", tab.outline());
}
