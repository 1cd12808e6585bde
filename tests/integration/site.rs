//! One page on loopback.

use std::sync::Arc;

use tiny_http::{Header, Response, Server};

/// Serves a page on loopback until it is dropped.
pub struct Site(Arc<Server>);

impl Site {
    pub fn new(page: &'static str) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (listener, html) = (Arc::clone(&server), Header::from_bytes("Content-Type", "text/html").unwrap());
        std::thread::spawn(move || {
            for request in listener.incoming_requests() {
                let _ = request.respond(Response::from_string(page).with_header(html.clone()));
            }
        });
        Site(server)
    }

    pub fn device(&self) -> String {
        format!("web:http://{}/", self.0.server_addr())
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.0.unblock();
    }
}
