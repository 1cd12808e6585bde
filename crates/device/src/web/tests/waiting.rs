use super::*;

#[test]
#[ignore = "needs Chromium"]
fn a_screen_is_read_when_the_page_has_answered() {
    let mut tab = Tab::on(
        r#"<p id=out></p><p class=spinner id=wheel hidden>…</p><script>
        const say = (text) => out.innerText = text;
        const ways = {
          timers() { setTimeout(() => setTimeout(say, 200, 'timers'), 200) },
          fetch() { fetch('/slow').then((reply) => reply.text()).then(() => say('fetch')) },
          xhr() { const r = new XMLHttpRequest(); r.open('GET', '/slow'); r.onload = () => say('xhr'); r.send() },
          script() { const s = document.createElement('script'); s.src = '/slow'; fetched = 0; s.onload = () => say('script'); document.head.append(s) },
          database() { indexedDB.open('d').onsuccess = () => say('database') },
          short() { out.animate({opacity: [1, .5]}, 600).onfinish = () => say('short') },
          long() { out.animate({opacity: [1, .5]}, 1500).onfinish = () => say('long') },
          indicator() { wheel.hidden = false; setTimeout(() => { wheel.hidden = true; say('indicator') }, 1500) },
          message() { const { port1, port2 } = new MessageChannel(), end = Date.now() + 300; port1.onmessage = () => Date.now() < end ? port2.postMessage(0) : say('message'); port2.postMessage(0) },
          toast() { say('toast'); setTimeout(say, 60000, '') },
        };
        for (const name in ways) document.body.append(Object.assign(document.createElement('button'), {id: name + '-way', onclick: ways[name]}));
        </script>"#,
    );
    for way in ["timers", "fetch", "xhr", "script", "database", "short", "long", "indicator", "message", "toast"] {
        assert_eq!(tab.touch(&format!("{way}-way")).text("out"), way);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn work_that_never_ends_is_waited_for_once() {
    let page = r#"<p id=clock></p><p class=loading id=wheel>…</p><button id=go onclick="wheel.remove()">Go</button><script>
        setInterval(() => clock.innerText = Date.now(), 100);
        (function draw() { requestAnimationFrame(draw) })();
        clock.animate({opacity: [1, .5]}, {duration: 300, iterations: Infinity});
        fetch('/never')</script>"#;
    let mut tab = Tab::with(&[("/", page)], &Options { settle: Duration::from_secs(2), ..Options::default() });
    assert_eq!(tab.widgets()[tab.find("wheel")].class.as_deref(), Some("progressbar"));
    // The page would now be waited for longer than any test runs.
    tab.browser.options.settle = Duration::from_secs(36_000);
    tab.send(Input::Launch).touch("go");
    assert!(tab.browser.restless.iter().any(|work| work == "request /never"));
    assert!(!tab.browser.restless.iter().any(|work| work.starts_with("indicator")));
}

#[test]
#[ignore = "needs Chromium"]
fn an_indicator_that_never_leaves_its_page_is_not_waited_for_on_the_next_visit() {
    let home = r#"<p class=loading id=wheel>…</p><a id=away href=/away>Away</a>
        <button id=stop onclick="wheel.remove()">Stop</button>"#;
    let pages = [("/", home), ("/away", "<a id=home href=\"/\">Home</a>")];
    let mut tab = Tab::with(&pages, &Options { settle: Duration::from_secs(2), ..Options::default() });
    // The page would now be waited for longer than any test runs.
    tab.browser.options.settle = Duration::from_secs(36_000);
    tab.touch("away").touch("home");
    assert_eq!(tab.widgets()[tab.find("wheel")].class.as_deref(), Some("progressbar"));
    tab.touch("stop");
    assert_eq!(tab.browser.restless, Vec::<String>::new());
}

#[test]
#[ignore = "needs Chromium"]
fn a_stepper_is_no_sign_of_loading() {
    let tab = Tab::on("<p class=spinner id=count><b>-</b> 3 <b>+</b></p><p class=spinner id=size><input></p>");
    assert!(tab.widgets().iter().all(|widget| widget.class.as_deref() != Some("progressbar")));
    assert_eq!(tab.browser.restless, Vec::<String>::new());
}

#[test]
#[ignore = "needs Chromium"]
fn a_scheduler_that_was_busy_for_long_is_waited_for_again_once_it_has_rested() {
    let mut tab = Tab::on(
        r#"<p id=out></p><button id=stop onclick="end = 0">Stop</button>
        <button id=save onclick="end = Date.now() + 300; drain()">Save</button><script>
        var end = Infinity;
        function drain() { if (Date.now() < end) setTimeout(drain); else out.innerText = end ? 'saved' : 'stopped' }
        drain()</script>"#,
    );
    assert!(tab.browser.restless.iter().any(|work| work.starts_with("timer 0")));
    // The second look is past the scheduler's last turn.
    assert_eq!(tab.touch("stop").touch("stop").text("out"), "stopped");
    assert_eq!(tab.touch("save").text("out"), "saved");
}

#[test]
#[ignore = "needs Chromium"]
fn messages_and_exceptions_come_with_the_step_that_caused_them() {
    let script = r#"function save() { null.x }
        talk.onclick = () => { console.debug('d'); console.log('%s of %d <"é">', 'one', 2, {a: [1]}); console.warn('w'); console.error('e') };
        fail.onclick = () => setTimeout(save);
        reject.onclick = async () => { throw new RangeError('two\nlines') };
        miss.onclick = () => fetch('/missing');
        leave.onclick = () => { console.info('bye'); location.reload() }"#;
    let page = "<button id=talk>a</button><button id=fail>b</button><button id=reject>c</button>
        <button id=miss>d</button><button id=leave>e</button><script src=/app.js></script>";
    let mut tab = Tab::with(&[("/", page), ("/app.js", script)], &Options::default());
    let logs =
        |tab: &mut Tab| tab.seen.logs.iter().map(|log| format!("{} {}", log.level, log.message)).collect::<Vec<_>>();
    assert_eq!(logs(&mut tab), [""; 0]);
    assert_eq!(logs(tab.touch("talk")), ["D d", r#"I one of 2 <"é"> {"a":[1]}"#, "W w", "E e"]);
    assert_eq!(tab.seen.crashes, [""; 0]);
    let stack = "TypeError: Cannot read properties of null (reading 'x')\n    at save (/app.js:1:24)";
    assert_eq!(tab.touch("fail").seen.crashes, [stack]);
    assert!(logs(&mut tab)[0].starts_with("E /app.js"), "{:?}", tab.seen.logs);
    assert!(tab.touch("reject").seen.crashes[0].starts_with("RangeError: two lines\n    at "));
    assert!(logs(tab.touch("miss"))[0].contains("404"));
    assert_eq!(logs(tab.touch("leave")), ["I bye"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_timer_that_is_waited_for_finds_its_time_gone_by() {
    let mut tab = Tab::on(
        r#"<p id=out></p><button id=go>Go</button><script>go.onclick = () => {
          const start = [Date.now(), +new Date(), performance.now()];
          setTimeout(() => out.append('b'), 400);
          setTimeout(() => out.append('a'), 200);
          setTimeout(() => out.append([Date.now(), +new Date(), performance.now()].map((now, i) => now - start[i] > 448)), 450);
        }</script>"#,
    );
    assert_eq!(tab.touch("go").text("out"), "abtrue,true,true");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_gets_no_more_frames_than_a_display_would_give_it() {
    let mut tab = Tab::on(
        r#"<button id=go onclick="this.innerText = frames > 5 && (performance.now() - start) / frames > 12">Go</button><script>
        let frames = 0, start = performance.now();
        (function draw() { frames++; requestAnimationFrame(draw) })()</script>"#,
    );
    thread::sleep(Duration::from_secs(1));
    assert_eq!(tab.touch("go").text("go"), "true");
}
