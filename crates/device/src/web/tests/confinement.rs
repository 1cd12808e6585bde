use super::*;

/// Tries every way to reach the server at `OTHER`.
const PAGE: &str = r#"<link rel=stylesheet href=OTHER/style><link rel=prefetch href=OTHER/prefetch><img src=OTHER/image>
    <script src=OTHER/script></script><iframe src=OTHER/frame></iframe><img src="/to?OTHER/redirect">
    <a href=OTHER/link>Link</a><a href="mailto:a@example.com">Mail</a>
    <button id=assign onclick="location = 'OTHER/assign'">a</button><a id=detour href="/to?OTHER/detour">b</a>
    <p id=out class=loading>…</p><script>
    const ended = (target) => new Promise((end) => target.onerror = target.onmessage = end);
    navigator.sendBeacon('OTHER/beacon');
    navigator.serviceWorker.register('/service.js');
    Promise.allSettled([
      fetch('OTHER/fetch', {mode: 'no-cors'}),
      ended(new WebSocket('OTHER/socket'.replace('http', 'ws'))),
      ended(new EventSource('OTHER/events')),
      ended(new Worker('/worker.js')),
      navigator.serviceWorker.ready,
    ]).then(() => out.remove())</script>"#;
const WORKER: &str = "fetch('OTHER/worker', {mode: 'no-cors'}).catch(() => 0).then(() => postMessage(0))";
const SERVICE: &str =
    "oninstall = (event) => event.waitUntil(fetch('OTHER/service', {mode: 'no-cors'}).catch(() => 0))";

fn tab_beside(other: &Server, origins: Vec<String>) -> Tab {
    let [page, worker, service] = [PAGE, WORKER, SERVICE].map(|text| text.replace("OTHER", &other.origin));
    let options = Options { origins, settle: Duration::from_secs(30), ..Options::default() };
    Tab::with(&[("/", &page), ("/worker.js", &worker), ("/service.js", &service)], &options)
}

#[test]
#[ignore = "needs Chromium"]
fn another_port_of_this_machine_is_not_reached() {
    let other = Server::new(&[]);
    let mut tab = tab_beside(&other, Vec::new());
    assert!(tab.seen.logs.iter().any(|log| log.message.ends_with("its origin is not allowed")));
    assert_eq!(tab.offers(), ["touch button#assign", "touch a#detour"]);
    let app = tab.browser.app().package;
    assert_eq!(tab.touch("assign").touch("Link").seen.package, app);
    assert_ne!(tab.touch("detour").seen.package, app);
    assert_eq!(tab.key("BACK").seen.package, app);

    let start = format!("{}/to?{}", tab.server.origin, other.origin);
    let refusal = Browser::open(&start, &Options::default()).err().unwrap().to_string();
    assert!(refusal.contains("redirects to an origin that is not allowed"), "{refusal}");
    assert_eq!(other.requests(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_allowed_origin_is_reached_in_all_those_ways_and_is_outside_the_app() {
    let other = Server::new(&[]);
    let mut tab = tab_beside(&other, vec![other.origin.clone()]);
    assert_eq!(tab.touch("assign").seen.package, other.origin);
    let requests = other.requests();
    for way in "style image script frame redirect beacon fetch socket events worker service assign".split(' ') {
        assert!(requests.contains(&format!("/{way}")), "{way} is not in {requests:?}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn webrtc_sends_nothing_past_the_proxy() {
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(2))).unwrap();
    let tab = Tab::on(&format!(
        "<p id=out></p><script>const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{}'}}]}});
        peer.createDataChannel(''); peer.setLocalDescription(); out.innerText = 'begun'</script>",
        socket.local_addr().unwrap()
    ));
    assert_eq!(tab.text("out"), "begun");
    assert!(socket.recv(&mut [0; 64]).is_err());
}
