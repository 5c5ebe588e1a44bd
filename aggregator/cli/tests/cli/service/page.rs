//! The status page, as a browser lays it out.

use super::harness::Server;
use crate::sandbox::{Ran, Sandbox, edited, message, signed};

/// Sets the title to how far right anything in the frame reaches.
const MEASURE: &str = "document.title = Math.max(...[...contentDocument.querySelectorAll('*')]\
                       .map(element => Math.floor(element.getBoundingClientRect().right)))";

#[test]
#[ignore = "needs chromium"]
fn with_chromium_the_status_page_fits_a_phone() {
    let (committee, lines) = signed(3, 0, message(1));
    let named = edited(&committee, |members| members[0].name = Some("W".repeat(60)));
    let sandbox = Sandbox::with_committee(&named);
    let server = Server::start(&sandbox, "--threshold 2");
    server.submit(&[&lines[..2], &signed(3, 0, message(2)).1[..1]].concat());
    server.proof(0, message(1));

    // In a frame, since a window cannot be that narrow.
    let page = server.get("/?slot=0", 200).text().replace('&', "&amp;").replace('"', "&quot;");
    let frame = format!(r#"<iframe width=390 height=2000 onload="{MEASURE}" srcdoc="{page}">"#);
    sandbox.write("frame.html", format!("<meta charset=utf-8>{frame}</iframe>"));
    let mut chromium = sandbox.program("chromium");
    chromium
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"])
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .arg(format!("--user-data-dir={}", sandbox.path("browser").display()))
        .arg(sandbox.path("frame.html"));
    let document = Ran::of(&mut chromium, 0).stdout;
    assert!(document.contains("<title>390</title>"), "{document:.100}");
}
