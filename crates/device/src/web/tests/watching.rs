use super::super::Watcher;
use super::*;

const PAGE: &str = "<!doctype html><input id=draft><ul id=list></ul><script>
draft.onkeydown = (event) => {
  if (event.key !== 'Enter') return;
  const row = Object.assign(document.createElement('li'), { textContent: draft.value, ondblclick: () => row.remove() });
  list.append(row);
  draft.value = '';
};</script><a href=/next>On</a>";

/// The device's own inputs are trusted events, so they stand in for a person's.
#[test]
#[ignore = "needs Chromium"]
fn a_persons_typing_keys_and_clicks_are_seen_with_their_screens_across_pages() {
    let server = Server::new(&[("/", PAGE), ("/next", "<!doctype html><p>There")]);
    let capabilities =
        serde_json::from_str(r#"{"goog:chromeOptions": {"args": ["--headless", "--window-size=1600,1200"]}}"#).unwrap();
    let options = Options { capabilities, ..Options::default() };
    let mut watcher = Watcher::open(&format!("web:{}", server.origin), &options).unwrap();
    type Act = fn(usize) -> Input;
    let acts: [(&str, Act); 4] = [
        ("draft", |idx| Input::SetText(idx, "Oat milk".into())),
        ("draft", |idx| Input::Key("ENTER".into(), Some(idx))),
        ("Oat milk", Input::DoubleTouch),
        ("On", Input::Touch),
    ];
    let mut done = Vec::new();
    for (name, act) in acts {
        let layout = watcher.browser.observe().unwrap().layout;
        let is_it = |widget: &Widget| widget.id() == Some(name) || widget.text.as_deref() == Some(name);
        let input = act(layout.widgets().iter().position(is_it).unwrap());
        watcher.browser.perform(&input).unwrap();
        done.push((layout.widgets().len(), input));
    }
    watcher.browser.observe().unwrap();
    let seen = watcher.watch(true).unwrap();
    assert_eq!(Vec::from_iter(seen.into_iter().map(|(screen, input)| (screen.layout.widgets().len(), input))), done);
    assert_eq!(watcher.screen().unwrap().activity.as_deref(), Some("/next"));
}
