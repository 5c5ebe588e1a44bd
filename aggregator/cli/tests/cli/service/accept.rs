//! Which form of a proof the `Accept` header chooses.

use super::harness::Server;
use crate::sandbox::{Sandbox, message, signed};

#[test]
fn the_accept_header_is_weighed() {
    let (committee, lines) = signed(1, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "");
    server.submit(&lines);
    server.proof(0, message(1));
    let cases: [(&[&str], _); 12] = [
        (&["application/octet-stream;q=1,application/json;q=0.9"], "octet-stream"),
        (&["application/json;q=0.1, */*"], "octet-stream"),
        (&["application/json;q=0"], "octet-stream"),
        (&["application/json-seq"], "octet-stream"),
        (&["*/*"], "octet-stream"),
        (&["no type"], "octet-stream"),
        (&["Application/JSON"], "json"),
        (&["application/json; charset=utf-8"], "json"),
        (&["application/json;charset=UTF-8"], "json"),
        (&["application/json, text/plain, */*"], "json"),
        (&["application/octet-stream; q=0.2, application/*; q=0.3"], "json"),
        (&["application/octet-stream;q=0.5", "application/json"], "json"),
    ];
    for route in [format!("GET /v1/proofs/0/{}", message(1)), "GET /v1/slots/0/proof".into()] {
        for (values, form) in cases {
            let headers = Vec::from_iter(values.iter().map(|value| ("accept", *value)));
            let answer = server.call(&route, &headers, "", 200);
            assert_eq!(answer.headers["content-type"], format!("application/{form}"), "{values:?}");
        }
    }
}
