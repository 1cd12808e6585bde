//! An app with a login, a form and a database, driven in real Chromium from the settings alone.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tiny_http::{Header, Request, Response, Server};

use crate::support::Sandbox;

const PASSWORD: &str = "open-sesame-41";
const LOGIN: &str =
    "<form method=post action=/login><input name=user><input name=pw type=password><button>Enter</button></form>";
const HEADER: &str = "<a href=/>Trips</a> <a href=/new>New</a> <a href=/staff/1>Staff</a> <a href=/logout>Bye</a>";

#[derive(Default)]
struct State {
    trips: Vec<String>,
    /// The requests that the session has left.
    session: usize,
    requests: Vec<String>,
}

/// Its form says what it wants only in its errors, and fails on a trip without a name.
struct Agency {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl State {
    fn answer(&mut self, request: &mut Request) -> (u16, String) {
        let body = std::io::read_to_string(request.as_reader()).unwrap();
        let form: HashMap<String, String> = url::form_urlencoded::parse(body.as_bytes()).into_owned().collect();
        let asked = format!("{} {}", request.method(), request.url());
        self.requests.push(asked.clone());
        self.session = self.session.saturating_sub(1);
        let has_cookie = request.headers().iter().any(|it| it.field.equiv("cookie"));
        match asked.as_str() {
            "POST /reset" => self.trips.clear(),
            "GET /login" => return (200, LOGIN.into()),
            "POST /login" if form["pw"] != PASSWORD => return (200, format!("<p role=alert>Wrong key</p>{LOGIN}")),
            "POST /login" => self.session = 25,
            _ if self.session == 0 || !has_cookie => return (303, "/login".into()),
            "GET /new" => return (200, trip_form("", "", "")),
            "POST /new" if form["day"].split('.').map(str::len).ne([2, 2, 4]) => {
                return (200, trip_form(&form["name"], &form["day"], "<p class=error>Write it as DD.MM.YYYY.</p>"));
            }
            "POST /new" if form["name"].is_empty() => return (500, "<h1>Sorry".into()),
            "POST /new" => self.trips.push(form["name"].replace('<', "")),
            _ => return (200, format!("{HEADER}<ul id=trips><li>{}</ul>", self.trips.join("<li>"))),
        }
        (303, "/".into())
    }
}

fn trip_form(name: &str, day: &str, error: &str) -> String {
    let [name, day] = [name, day].map(|text| text.replace('"', ""));
    format!(
        r#"{HEADER}<form method=post><div><input name=name value="{name}"></div>
        <div><input name=day value="{day}">{error}</div><button>Book</button></form>"#
    )
}

impl Agency {
    fn open() -> (Self, Sandbox) {
        let agency = Agency { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), state: Arc::default() };
        let (server, state) = (Arc::clone(&agency.server), Arc::clone(&agency.state));
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let (status, text) = state.lock().unwrap().answer(&mut request);
                let mut response = Response::from_string(&text).with_status_code(status);
                let cookie = (request.url() == "/login").then_some(("Set-Cookie", "id=1"));
                let kind =
                    if status == 303 { ("Location", &*text) } else { ("Content-Type", "text/html; charset=utf-8") };
                for (name, value) in cookie.into_iter().chain([kind]) {
                    response.add_header(Header::from_bytes(name, value).unwrap());
                }
                drop(request.respond(response));
            }
        });
        let (sandbox, address) =
            (Sandbox::new().with_variables(vec![("KEY", PASSWORD.into())]), agency.server.server_addr());
        sandbox.write(
            "tracelode.toml",
            format!(
                "secrets.KEY.env = 'KEY'\n[apps.trips]\ndevice = 'http://{address}/'\nreset = 'http://{address}/reset'\n\
                 setup = 'login.toml'\nexclude_urls = ['/staff/*']"
            ),
        );
        sandbox.write(
            "login.toml",
            "events = [{ type = '#user', text = 'ann' }, { type = '#pw', text = '{{secret:KEY}}' }, { tap = 'button' }]",
        );
        (agency, sandbox)
    }

    fn count(&self, part: &str) -> usize {
        self.state.lock().unwrap().requests.iter().filter(|asked| asked.contains(part)).count()
    }
}

impl Drop for Agency {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn it_logs_in_resets_stays_in_scope_and_finds_the_server_error_behind_a_form() {
    let (agency, sandbox) = Agency::open();
    let ran = sandbox.ok(&["explore", "--events", "240", "--run-length", "80"]);
    assert!(!ran.out.contains("Never accepted") && !ran.err.contains("--reset"), "{}{}", ran.out, ran.err);
    assert_eq!(["/reset", "/staff", "/logout"].map(|part| agency.count(part)), [3, 0, 0]);
    assert!(agency.count("POST /login") > 3);
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM form_health WHERE accepted > 0 AND form LIKE '%Book%'"), "1");
    assert_eq!(sandbox.value("SELECT DISTINCT method, url LIKE '%/new' FROM requests WHERE status = 500"), "POST|true");
    assert_eq!(sandbox.value("SELECT count(*) FROM steps WHERE url IS NULL OR url LIKE '%/login'"), "0");
    let first = sandbox.value("SELECT summary FROM findings WHERE rank = 1");
    assert!(first.contains("500") && first.contains("POST /new"), "{first}");
    assert_eq!(sandbox.places_with(PASSWORD, &[]), [""; 0]);

    sandbox.ok(&["rerun", &sandbox.value("SELECT finding_id FROM findings WHERE rank = 1"), "--times", "2"]);
    assert_eq!(sandbox.rows("SELECT outcome FROM finding_reruns"), ["reproduced", "reproduced"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_refused_login_and_a_step_that_fits_nothing_are_named() {
    let (_agency, sandbox) = Agency::open();
    sandbox.write("steps.toml", "events = [\n{ tap = '\"New\"' },\n{ tap = '#nothing' }]");
    sandbox.fails(&["play", "steps.toml", "--settle", "1s"], 3, "steps.toml: line 3: the screen has no `#nothing`");
    assert_eq!(sandbox.value("SELECT kind, after_url LIKE '%/new' FROM steps"), "touch|true");
    let sandbox = sandbox.with_variables(vec![("KEY", "mistaken".into())]);
    sandbox.fails(&["explore"], 3, "the app still asks for a login: \"Wrong key\"");
}

#[test]
fn a_server_or_a_reset_that_fails_is_quoted() {
    let sandbox = Sandbox::with_sample();
    // Nothing listens on a port that was free a moment ago.
    let address = format!("http://{}/", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    sandbox.fails(&["explore", &address, "--server", "echo no database >&2; exit 4"], 3, "no database");
    let device = format!("sim:{}", crate::support::repo("examples/notes/faulty.toml").display());
    sandbox.fails(&["explore", &device, "--reset", "echo locked; false"], 3, "locked");
    sandbox.ok(&["explore", &device, "--reset", "echo x >> resets", "--events", "30", "--run-length", "10"]);
    assert_eq!(sandbox.read("resets"), "x\nx\nx\n");
}

#[test]
fn no_secret_is_printed_and_no_other_host_is_reset() {
    let sandbox = Sandbox::new().with_variables(vec![("KEY", PASSWORD.into()), ("CHROMIUM", "/no/chromium".into())]);
    let address = format!("http://{}/", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let settings = format!(
        "secrets.KEY.env = 'KEY'\n[apps.shop]\ndevice = '{address}shop/'\nserver = 'echo $KEY; false'\nexclude_urls = ['/pay']"
    );
    sandbox.write("tracelode.toml", settings);
    sandbox.fails(&["explore", &format!("{address}shop")], 3, "{{secret:KEY}}");
    sandbox.fails(&["explore", &format!("{address}shopping")], 3, "give --app shop");
    sandbox.fails(&["explore", "--reset", "http://shop.invalid/reset"], 2, "--allow-host shop.invalid");
    let ran = sandbox.run(&["explore", &address.replace("//", "//ann:hidden@")]);
    assert!(ran.code == 2 && ran.err.contains("--header") && !ran.err.contains("hidden"), "{}", ran.err);
}
