use tracelode_core::trace::Modifier;

use super::*;

#[test]
#[ignore = "needs Chromium"]
fn keys_and_clicks_carry_their_modifiers() {
    let mut tab = Tab::on(
        r#"<p id=row>Row</p><input id=field><p id=out></p><script>
        const held = (e) => ['ctrl', 'shift', 'alt'].filter((name) => e[name + 'Key']).join('+');
        row.onclick = (e) => out.innerText = `click ${held(e)}`;
        row.addEventListener('contextmenu', (e) => { e.preventDefault(); out.innerText = `menu ${e.button}` });
        onkeydown = (e) => out.innerText = `${held(e)} ${e.code} ${e.keyCode}`</script>"#,
    );
    let row = tab.find("row");
    assert!(tab.offers().contains(&"right_click p#row".to_owned()), "{:?}", tab.offers());
    assert!(tab.seen.hints.hears_keys);
    assert_eq!(tab.send(Input::ModifiedTouch(row, Modifier::Shift)).text("out"), "click shift");
    assert_eq!(tab.touch("row").text("out"), "click");
    assert_eq!(tab.send(Input::RightClick(tab.find("row"))).text("out"), "menu 2");
    assert_eq!(tab.key("CTRL+SHIFT+Z").text("out"), "ctrl+shift KeyZ 90");
    assert_eq!(tab.set("field", "ab7").text("out"), "Digit7 55");
    assert_eq!(tab.key("CTRL+A").key("DEL").text("field"), "");
}

#[test]
#[ignore = "needs Chromium"]
fn a_drag_works_with_the_mouse_and_with_drag_and_drop() {
    let mut tab = Tab::on(
        r#"<p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
        <p id=knob style="cursor:grab">Knob</p><p id=bin style="height:99px">Bin</p><p id=out></p><script>
        bin.ondragover = (e) => e.preventDefault();
        bin.ondrop = (e) => { e.preventDefault(); out.innerText = e.dataTransfer.getData('text') };
        knob.onpointerdown = (e) => { e.preventDefault(); let moves = 0; onpointermove = () => moves++;
          onpointerup = (e) => out.innerText = `${e.target.id} ${moves > 1}` }</script>"#,
    );
    assert!(
        ["drag p#card", "drag p#knob"].iter().all(|it| tab.offers().contains(&it.to_string())),
        "{:?}",
        tab.offers()
    );
    for (name, expected) in [("card", "card"), ("knob", "bin true")] {
        let drag = Input::Drag(tab.find(name), tab.widgets()[tab.find("bin")].centre());
        assert_eq!(tab.send(drag).text("out"), expected);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_menu_that_a_script_opens_on_hover_stays_until_it_is_used() {
    let mut tab = Tab::on(
        r#"<div id=more onmouseenter="this.insertAdjacentHTML('beforeend', `<button id=item onclick='out.append(1)'>Item</button>`)"
        onmouseleave="item.remove()">More</div><p id=out></p>"#,
    );
    let more = tab.find("more");
    assert!(tab.seen.hints.of(more).hears_hover);
    assert_eq!(tab.send(Input::Hover(more)).touch("item").text("out"), "1");
}

#[test]
#[ignore = "needs Chromium"]
fn files_are_uploaded_through_a_field_and_through_a_chooser() {
    let uploads = tempfile::tempdir().unwrap();
    std::fs::write(uploads.path().join("own.txt"), "mine").unwrap();
    let page = r#"<input type=file id=field><input type=file id=away hidden><button id=choose onclick="away.click()">a</button>
        <p id=out></p><script>onchange = async ({target: {files: [file]}}) => out.innerText = `${file.name} ${file.size > 0}`</script>"#;
    let mut tab = Tab::with(&[("/", page)], &Options { uploads: Some(uploads.path().into()), ..Options::default() });
    assert_eq!(tab.set("field", "own.txt").text("out"), "own.txt true");
    assert_eq!(tab.touch("choose").set("answer", "sample.png").touch("ok").text("out"), "sample.png true");
    // A recording must not be able to send the user's other files to a page.
    assert!(matches!(tab.attempt(Input::SetText(tab.find("field"), "../own.txt".into())), Err(Fault::Undelivered(_))));
}

#[test]
#[ignore = "needs Chromium"]
fn several_options_of_a_select_are_chosen() {
    let mut tab = Tab::on(
        r#"<select multiple onchange="out.innerText = [...this.selectedOptions].map((it) => it.value)">
        <option>a<option>b<option>c</select><p id=out></p>"#,
    );
    tab.touch("a");
    assert_eq!(tab.touch("c").text("out"), "a,c");
    assert_eq!(tab.touch("a").text("out"), "c");
}
