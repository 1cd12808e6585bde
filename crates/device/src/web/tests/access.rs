//! Requests, scope and what a login needs.

use super::*;
use crate::{Scope, StorageState};

#[test]
#[ignore = "needs Chromium"]
fn a_step_has_its_address_and_its_requests() {
    let page =
        r#"<button id=save onclick="fetch('/broken?a=1', {method: 'PUT'})">a</button><a id=go href=/to?/broken>b</a>"#;
    let mut tab = Tab::with(&[("/", page)], &Options::default());
    let origin = tab.server.origin.clone();
    let requests = |tab: &mut Tab| {
        Vec::from_iter(
            tab.seen
                .requests
                .iter()
                .map(|(it, _)| format!("{} {} {:?}", it.method, it.url.replace(&origin, ""), it.status)),
        )
    };
    assert_eq!(requests(tab.touch("save")), ["PUT /broken?a=1 Some(500)"]);
    assert_eq!(requests(tab.touch("go")), ["GET /to?/broken Some(302)", "GET /broken Some(500)"]);
    assert_eq!((tab.route(), tab.seen.url.clone()), ("HTTP 500", Some(format!("{origin}/broken"))));
}

#[test]
#[ignore = "needs Chromium"]
fn what_is_out_of_scope_is_neither_offered_nor_requested() {
    let page = r#"<a id=users href=/users/1>a</a><a id=books href=/books>b</a><button id=jump onclick="location = '/users/2'">c</button>
        <button id=post onclick="fetch('/users/3', {method: 'DELETE'}).catch(() => 0)">d</button><img src=/users/4>"#;
    let scope = Scope::new(&[], &["/users/*".into()]).unwrap();
    let mut tab = Tab::with(&[("/", page), ("/books", "<p>Books")], &Options { scope, ..Options::default() });
    assert_eq!(tab.offers(), ["touch a#books", "touch button#jump", "touch button#post"]);
    assert_eq!(tab.touch("jump").touch("post").touch("users").route(), "/");
    assert_eq!(tab.touch("books").route(), "/books");
    assert!(!tab.server.requests().iter().any(|path| path.starts_with("/users")), "{:?}", tab.server.requests());
}

#[test]
#[ignore = "needs Chromium"]
fn headers_go_to_the_app_and_to_no_other_origin() {
    let other = Server::new(&[]);
    let page = format!(
        "<iframe src=/echo?x-key></iframe><iframe src={0}/echo?x-key></iframe><iframe src=/to?{0}/echo?x-key></iframe>",
        other.origin
    );
    let options = Options {
        headers: vec![("X-Key".into(), "sesame".into())],
        origins: vec![other.origin.clone()],
        ..Options::default()
    };
    let tab = Tab::with(&[("/", &page)], &options);
    assert_eq!(Vec::from_iter(tab.widgets().iter().filter_map(|it| it.text.as_deref())), ["sesame", "none", "none"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_storage_state_is_put_back_by_each_reset() {
    let page = r#"<p id=out></p><button id=leave onclick="localStorage.clear(); document.cookie = 'id=;max-age=0'">a</button>
        <script>out.innerText = `${document.cookie} ${localStorage.user}`</script>"#;
    let server = Server::new(&[("/", page)]);
    let cookie = serde_json::json!({"name": "id", "value": "7", "domain": "127.0.0.1", "path": "/", "expires": -1,
        "httpOnly": false, "secure": false, "sameSite": "Lax"});
    let origin = serde_json::json!({"origin": server.origin, "localStorage": [{"name": "user", "value": "Ann"}]});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, serde_json::json!({"cookies": [cookie], "origins": [origin]}).to_string()).unwrap();
    let options =
        Options { storage_state: Some(Arc::new(StorageState::read(file.path()).unwrap())), ..Options::default() };
    let mut browser = Browser::open(&server.origin, &options).unwrap();
    let mut tab = Tab { seen: browser.observe().unwrap(), browser, server };
    for _ in 0..2 {
        assert_eq!(tab.text("out"), "id=7 Ann");
        assert_eq!(tab.touch("leave").send(Input::Launch).text("out"), "undefined");
        tab.browser.reset(0).unwrap();
        tab.seen = tab.browser.observe().unwrap();
    }
}
