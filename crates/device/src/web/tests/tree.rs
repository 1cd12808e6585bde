use super::*;

#[test]
#[ignore = "needs Chromium"]
fn the_visible_dom_becomes_widgets_with_stable_names() {
    let tab = Tab::on(
        r##"<div><div><h1 id=ember12 class="ng-scope title">Shop</h1></div></div>
        <span class=count><strong>2</strong><span> </span>items <i hidden>not</i> left</span>
        <ul class="mt-3 orders"><li id=order-a class=urgent><b class="done name">Tea</b><li class=selected>Milk</ul>
        <div role=list><div role=listitem>One</div></div>
        <nav><ul><li class=active><a href="#/">All</a><li><a href="#/open" aria-current=false>Open</a></ul></nav>
        <form><label>Name <input name=who value=Ann></label><input type=password placeholder=Secret data-testid=pw>
          <button class="btn btn-primary">Save</button><button class="btn css-1x9k" aria-pressed=true>Keep 3</button></form>
        <p role=alert>Oh</p><progress value=1></progress>
        <p hidden>a</p><p style="visibility:hidden">b</p><p style="opacity:0">c</p><p style="position:absolute;left:-9999px">d</p>
        <div style="height:0;overflow:hidden"><p>e</p></div><details><summary>More</summary>f</details>"##,
    );
    tab.assert_outline(
        "
        body
         div
          h1#title 'Shop'
         span#count '2 items left'
         ul#orders
          li
           b#name 'Tea'
          li 'Milk' selected
         ul
          li 'One'
         nav
          menu
           a#to-start 'All' selected
           a#to-open 'Open'
         form
          label 'Name'
           input#who 'Ann' (Name)
          input#pw (Secret) password
          button#save 'Save'
          button#keep 'Keep 3' selected
         alert 'Oh'
         progressbar
         details
          summary 'More'",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_redefines_what_the_script_uses_is_still_read() {
    let mut tab = Tab::on(
        r##"<form><input name=children><input name=style><button>Send</button></form><p id=odd>a</p><a href="#b">b</a><script>
        var navigation = 1, Map = 2, Node = 3, JSON = 4, Promise = 5, $ = {_data() { throw 6 }};
        Array.prototype.toJSON = Array.prototype.find = () => 7; odd.hasAttribute = document.body.matches = null</script>"##,
    );
    assert_eq!(tab.touch("b").key("BACK").offers().len(), 4, "{}", tab.outline());
    assert!(tab.seen.logs[0].message.starts_with("an element P could not be read"));
}

#[test]
#[ignore = "needs Chromium"]
fn rows_have_the_same_selectors_however_many_there_are_and_whatever_their_state() {
    let mut tab = Tab::on(
        r#"<div class=note-list></div><button id=add>Add</button><script>let n = 0;
        add.onclick = () => document.querySelector('.note-list').insertAdjacentHTML('beforeend',
          `<div id=n${++n} class="${n % 2 ? 'editing' : ''} note"><div><input type=checkbox id=c${n} class="is-on tick"></div></div>`)
        </script>"#,
    );
    let row = "touch ul#note-list/*div/checkbox#tick";
    assert_eq!(tab.touch("add").offers(), [row, "touch button#add"]);
    assert_eq!(tab.touch("add").offers(), [row, row, "touch button#add"]);
}

#[test]
#[ignore = "needs Chromium"]
fn listeners_and_cursors_make_controls_but_delegation_does_not_mark_everything() {
    let tab = Tab::on(
        r#"<main id=app><p id=plain>a</p><p id=heard>b</p><p id=deaf>c</p><p id=inline onclick="1">d</p>
        <div id=hand style="cursor:pointer"><p>e</p></div><p id=twice>f</p><button id=off disabled>g</button>
        <ul id=rows><li>h</ul><p class=by-jquery>i</p></main>
        <div id=react><p id=prop>j</p><ul><li>k</ul></div>
        <section id=old><ol><li><label>l</label><button class=drop>m</button></ol></section><script>
        const f = () => {}, handle = () => {};
        for (const target of [document, document.body, app, heard, deaf, rows]) target.addEventListener('click', f);
        deaf.removeEventListener('click', f);
        for (const target of [twice, old, react]) target.addEventListener('dblclick', f);
        react._reactListeningx = true; prop.__reactProps$x = {onDoubleClick: f};
        app.addEventListener('dblclick', handle);
        jQuery = {_data: (target) => target === app ? {handle, events: {dblclick: [{selector: '.by-jquery'}]}} : {}};
        </script>"#,
    );
    let expected = [
        "touch p#heard",
        "touch p#inline",
        "touch div#hand",
        "double_touch p#twice",
        "touch ul#rows/*li",
        "double_touch p#by-jquery",
        "double_touch p#prop",
        "double_touch section#old/ol/*li/label",
        "touch section#old/ol/*li/button#drop",
    ];
    assert_eq!(tab.offers(), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn shadow_roots_and_frames_are_read_and_take_input() {
    let page = r#"<x-card id=card><b>Slotted</b></x-card><iframe src=/inner style="margin:90px;padding:30px"></iframe><script>
        card.attachShadow({mode: 'open'}).innerHTML = `<h2><slot></slot></h2><button onclick="this.innerText='Hit'">In</button>`
        </script>"#;
    let inner = "<p id=para>Frame</p><input id=field><script>
        para.addEventListener('click', async () => para.innerText = await (await fetch('/slow')).text())</script>";
    let mut tab = Tab::with(&[("/", page), ("/inner", inner)], &Options::default());
    tab.touch("In").touch("para").set("field", "typed").assert_outline(
        "
        body
         x-card#card
          h2 'Slotted'
          button 'Hit'
         iframe
          body
           p#para 'fetched'
           input#field 'typed'",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn what_lies_behind_a_modal_is_not_offered() {
    let mut tab = Tab::on(
        r#"<button id=native onclick="box.showModal()">a</button><button id=drawn onclick="layer.hidden=false">b</button>
        <button id=far style="position:relative;top:3000px">c</button>
        <dialog id=box><button id=shut onclick="box.close()">d</button></dialog>
        <div id=layer hidden><div style="position:fixed;inset:0;background:#0008"></div>
          <div style="position:fixed;top:9px"><button id=hide onclick="layer.hidden=true">e</button></div></div>"#,
    );
    let page = tab.offers();
    assert_eq!(page.len(), 3);
    assert_eq!(tab.touch("native").offers(), ["touch button#shut"]);
    assert_eq!(tab.touch("shut").touch("drawn").offers(), ["touch button#hide"]);
    assert_eq!(tab.touch("hide").offers(), page);
}

#[test]
#[ignore = "needs Chromium"]
fn controls_that_appear_on_hover_are_there_wherever_the_mouse_was() {
    let mut tab = Tab::on(
        r#"<style>.drop, .never { display: none } li:hover .drop { display: inline } li:hover .date { display: none }
        .star { visibility: hidden; opacity: 0; transition: all .3s } li:hover .star { visibility: visible; opacity: 1 }</style>
        <ul><li><span onclick="1">Tea</span> <i class=date>May</i><button class=never>n</button>
          <button class=star onclick="out.innerText+='s'">s</button><button class=drop onclick="out.innerText+='d'">d</button>
        <li onmouseenter="tool.hidden=false" onmouseleave="tool.hidden=true">Milk
          <button id=tool hidden onclick="out.innerText+='t'">t</button></ul><p id=out></p>"#,
    );
    let before = tab.seen.layout.clone();
    assert_eq!(tab.offers().len(), 4, "{}", tab.outline());
    assert_eq!(tab.touch("Tea").seen.layout, before);
    assert_eq!(tab.touch("drop").touch("star").touch("tool").text("out"), "dst");
}

#[test]
#[ignore = "needs Chromium"]
fn a_closed_menu_with_a_tooltip_offers_its_entries_only_after_a_click() {
    for (opener, entry) in [("aria-haspopup=menu", ""), ("", "role=menuitem")] {
        let mut tab = Tab::on(&format!(
            r#"<div id=more {opener} onmouseover="1" onclick="entries.hidden=false">More
            <div id=entries hidden><a {entry} href=/new>New</a></div></div>"#
        ));
        let offers_entry = |tab: &Tab| tab.offers().iter().any(|offer| offer.contains("entries"));
        assert!(!offers_entry(&tab), "{}", tab.outline());
        assert!(offers_entry(tab.touch("more")), "{}", tab.outline());
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_filter_that_is_named_active_is_not_therefore_selected() {
    let tab = Tab::on(
        r##"<ul><li><a class="all selected" href="#/">All</a><li><a class=active href="#/active">Active</a></ul>
        <nav><a class=active href="#/open">Active</a> <a href="#/old">Old</a></nav>"##,
    );
    let selected: Vec<bool> =
        tab.outline().lines().filter(|line| line.contains('\'')).map(|it| it.contains(" selected")).collect();
    assert_eq!(selected, [true, false, true, false], "{}", tab.outline());
}
