use tracelode_core::trace::Direction;

use super::*;

#[test]
#[ignore = "needs Chromium"]
fn clicks_are_real_and_two_touches_are_no_double_click() {
    let mut tab = Tab::on(
        r#"<p id=out></p><p style="height:2000px"></p><button id=go>Go</button><script>let down;
        go.onmousedown = (e) => down = e.timeStamp;
        go.onclick = (e) => out.append(!e.isTrusted ? '?' : e.timeStamp - down > 700 ? 'L' : e.detail);
        go.ondblclick = () => out.append('D')</script>"#,
    );
    assert_eq!(tab.touch("go").touch("go").touch("go").text("out"), "111");
    let go = tab.find("go");
    assert_eq!(tab.send(Input::DoubleTouch(go)).send(Input::LongTouch(go)).text("out"), "11112DL");
    assert!(matches!(tab.attempt(Input::Touch(99)), Err(Fault::Undelivered(_))));
    assert!(matches!(tab.attempt(Input::Key("CAMERA".into(), None)), Err(Fault::Undelivered(_))));
    assert!(tab.browser.screenshot().unwrap().unwrap().starts_with(b"\x89PNG"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_widget_is_found_again_if_the_page_was_redrawn_but_not_if_it_changed() {
    let mut tab = Tab::on(r#"<div id=box><button onclick="out.append('x')">Go</button></div><p id=out></p>"#);
    tab.run("box.innerHTML += ''");
    assert_eq!(tab.touch("Go").text("out"), "x");
    tab.run("box.innerHTML = box.innerHTML.replace('Go', 'Stop')");
    assert_eq!(tab.attempt(Input::Touch(tab.find("Go"))), Err(Fault::Undelivered("the widget is gone".into())));
}

#[test]
#[ignore = "needs Chromium"]
fn typing_replaces_the_content_and_keeps_the_focus() {
    let mut tab = Tab::on(
        r#"<form onsubmit="out.append(' sent'); return false"><input id=line value=old onblur="out.append(' blur')"
          onkeyup="echo.innerText = this.value" onkeydown="event.key == 'Escape' && out.append(' escape')"></form>
        <textarea id=area>old</textarea><div id=rich contenteditable>old <b>text</b></div>
        <input type=date id=day onchange="echo.innerText = this.value"><p id=echo></p><p id=out></p>"#,
    );
    for text in ["Milk!", "é 日本 👩‍👩‍👧", "\u{e007}'\"</script>${x}\\", "x", ""] {
        tab.set("line", text);
        assert_eq!([tab.text("line"), tab.text("echo"), tab.text("out")], [text, text, ""]);
        assert!(tab.widgets()[tab.find("line")].flags.has(Flags::FOCUSED));
    }
    assert_eq!(tab.key("ENTER").key("ESCAPE").text("out"), "sent escape");
    assert_eq!(tab.set("area", "two\nlines").text("area"), "two\nlines");
    assert_eq!(tab.set("rich", "new").text("rich"), "new");
    assert_eq!(tab.set("day", "2026-01-05").text("echo"), "2026-01-05");
    assert!(matches!(tab.attempt(Input::SetText(tab.find("day"), "soon".into())), Err(Fault::Undelivered(_))));
    assert!(tab.send(Input::Key("ENTER".into(), Some(tab.find("line")))).text("out").ends_with("sent"));
}

#[test]
#[ignore = "needs Chromium"]
fn styled_checkboxes_and_selects_are_offered_once_and_work() {
    let mut tab = Tab::on(
        r#"<style>label { cursor: pointer }</style><input type=checkbox id=clear style="opacity:0">
        <input type=checkbox id=gone hidden><label for=gone>Gone</label>
        <label><input type=checkbox id=away style="position:absolute;left:-999px">Away</label>
        <select id=size onchange="out.innerText = this.value"><option>S<option>M<option disabled>L</select><p id=out></p>"#,
    );
    let option = "touch select#size/*option";
    assert_eq!(
        tab.offers(),
        ["touch checkbox#clear", "touch checkbox#gone", "touch checkbox#away", "touch select#size", option, option]
    );
    tab.touch("clear").touch("gone").touch("away").touch("M").assert_outline(
        "
        body
         checkbox#clear checked
         checkbox#gone (Gone) checked
         label 'Gone'
         label 'Away'
          checkbox#away (Away) checked
         select#size 'M'
          option 'S'
          option 'M' selected
          option 'L'
         p#out 'M'",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn scrolling_moves_a_box_or_the_page() {
    let mut tab = Tab::on(
        r#"<div id=box style="height:99px;overflow:auto" onscroll="out.innerText = 'box ' + (this.scrollTop > 0)">
        <p style="height:300px">a</div><p id=out style="height:3000px"></p>
        <script>addEventListener('scroll', () => out.innerText = 'page')</script>"#,
    );
    assert_eq!(tab.offers(), ["scroll body", "scroll div#box"]);
    assert_eq!(tab.send(Input::Scroll(tab.find("box"), Direction::Down)).text("out"), "box true");
    assert_eq!(tab.send(Input::Scroll(tab.find("box"), Direction::Up)).text("out"), "box false");
    assert_eq!(tab.send(Input::Scroll(0, Direction::Down)).text("out"), "page");
}

#[test]
#[ignore = "needs Chromium"]
fn dialogs_are_screens() {
    let mut tab = Tab::on(
        r#"<button id=ask onclick="console.log('asking'); out.append(confirm('Sure?'))">a</button>
        <button id=enter onclick="setTimeout(() => { alert(1); out.append(prompt('Name', 'Ann')) }, 99)">b</button>
        <p id=out></p><script>alert('Welcome')</script>"#,
    );
    assert_eq!(tab.offers(), ["touch button#ok"]);
    assert_eq!(tab.browser.screenshot(), Ok(None));
    tab.touch("ok").touch("ask").assert_outline(
        "
        dialog#confirm
         p#message 'Sure?'
         button#ok 'OK'
         button#cancel 'Cancel'",
    );
    assert_eq!(tab.seen.logs[0].message, "asking");
    assert_eq!(tab.touch("cancel").touch("ask").touch("ok").touch("ask").key("BACK").text("out"), "falsetruefalse");
    assert_eq!(tab.touch("enter").key("ENTER").text("answer"), "Ann");
    assert_eq!(tab.set("answer", "Zoë").touch("ok").text("out"), "falsetruefalseZoë");
    assert_eq!(tab.touch("ask").send(Input::Launch).text("message"), "Welcome");
}

#[test]
#[ignore = "needs Chromium"]
fn downloads_and_questions_on_leaving_do_not_hold_up_a_run() {
    let mut tab = Tab::on(
        r#"<a id=save href=/file>b</a><button id=paper onclick="print()">c</button>
        <script>onbeforeunload = (event) => event.preventDefault()</script>"#,
    );
    let before = tab.outline();
    for name in ["save", "paper"] {
        assert_eq!(tab.touch(name).outline(), before, "{name}");
        assert_eq!(tab.seen.crashes, [""; 0]);
    }
    assert_eq!(tab.send(Input::Launch).outline(), before);
}

#[test]
#[ignore = "needs Chromium"]
fn a_pop_up_is_followed_until_it_closes() {
    let page = r#"<button id=pop onclick="window.open('/next', '', 'width=400')">a</button><a id=blank href=/next target=_blank>b</a>
        <button id=write onclick="window.open().document.write('<p>Written</p><p>here')">c</button><p id=out></p>"#;
    let next = r#"<button id=pick onclick="opener.out.innerText = 'picked'; window.close()">Pick</button>"#;
    let mut tab = Tab::with(&[("/", page), ("/next", next)], &Options::default());
    assert_eq!(tab.touch("pop").route(), "/next");
    assert_eq!(tab.touch("pick").text("out"), "picked");
    assert_eq!(tab.touch("blank").route(), "/next");
    assert_eq!(tab.key("BACK").text("out"), "picked");
    assert_eq!(tab.touch("write").text("Written"), "Written");
    assert_eq!(tab.seen.package, tab.browser.app().package);
    assert_eq!(tab.send(Input::Launch).browser.tabs.count(), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn back_follows_the_history_and_stops_at_the_first_page() {
    let pages = [("/", "<a href='#/note/17'>Note</a> <a href=/about.html>About</a>"), ("/about.html", "<p>Us")];
    let mut tab = Tab::with(&pages, &Options::default());
    let route = |tab: &mut Tab| tab.seen.activity.clone().unwrap();
    assert_eq!([route(tab.touch("Note")), route(tab.touch("About"))], ["/#/note/:id", "/about"]);
    assert_eq!([route(tab.key("BACK")), route(tab.key("BACK"))], ["/#/note/:id", "/"]);
    for _ in 0..2 {
        assert!(matches!(tab.attempt(Input::Key("BACK".into(), None)), Err(Fault::Undelivered(_))));
        assert_eq!(route(tab.touch("About").send(Input::Launch)), "/");
    }
}
