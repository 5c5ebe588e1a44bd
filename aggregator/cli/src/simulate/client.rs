//! The service's API, as far as a simulation uses it.

use std::time::Duration;

use hq_circuits::{Committee, Message, SignatureLine};
use hq_console::{Failure, OrFail};
use hq_service::{SlotClock, Token};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use ureq::http::{Method, Request, header};

/// Well below a request's 8 MiB.
const SIGNATURES_PER_REQUEST: usize = 1024;
const TIMEOUT: Duration = Duration::from_secs(330);
const LARGEST_ANSWER: u64 = 1 << 30;

pub struct ServiceClient {
    agent: ureq::Agent,
    url: String,
    token: Option<Token>,
}

#[derive(Deserialize)]
pub struct ServiceStatus {
    pub clock: Option<SlotClock>,
    pub threshold: Option<String>,
    pub recent_slots: Vec<u32>,
}

struct Answer {
    status: u16,
    body: Vec<u8>,
}

impl ServiceClient {
    pub fn new(url: &str, token: Option<Token>) -> Self {
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
        let scheme = if url.contains("://") { "" } else { "http://" };
        let url = format!("{scheme}{}", url.trim_end_matches('/'));
        Self { agent: config.timeout_global(Some(TIMEOUT)).build().into(), url, token }
    }

    pub fn status(&self) -> Result<ServiceStatus, Failure> {
        self.call(Method::GET, "/v1/status", "")?.json()
    }

    /// The committee at `slot`, and its first slot.
    pub fn committee(&self, slot: u32) -> Result<(Committee, u32), Failure> {
        #[derive(Deserialize)]
        struct Seated {
            first_slot: u32,
        }
        let answer = self.call(Method::GET, &format!("/v1/committee?slot={slot}"), "")?;
        let Seated { first_slot } = answer.json()?;
        Ok((
            Committee::from_json(&answer.body).or_cannot_run("the service's committee")?.0,
            first_slot,
        ))
    }

    pub fn seat(&self, first_slot: u32, committee: &Committee) -> Result<(), Failure> {
        let path = format!("/v1/admin/committees/{first_slot}");
        self.call(Method::PUT, &path, &committee.to_json())?.json::<IgnoredAny>().map(drop)
    }

    /// How many of `votes` the service took. One that it has no room for is not sent again.
    pub fn submit(&self, votes: &[SignatureLine]) -> Result<usize, Failure> {
        #[derive(Deserialize)]
        struct ReceiptCounts {
            accepted: usize,
            duplicate: usize,
        }
        let taken = votes.chunks(SIGNATURES_PER_REQUEST).map(|votes| {
            let body: String = votes.iter().map(|vote| format!("{vote}\n")).collect();
            match self.call(Method::POST, "/v1/signatures", &body)? {
                Answer { status: 429 | 503, .. } => Ok(0),
                answer => {
                    answer.json().map(|ReceiptCounts { accepted, duplicate }| accepted + duplicate)
                }
            }
        });
        taken.sum()
    }

    pub fn proof(
        &self,
        slot: u32,
        message: Message,
        wait: Duration,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let path = format!("/v1/proofs/{slot}/{message}?wait={}", wait.as_secs_f64());
        match self.call(Method::GET, &path, "")? {
            Answer { status: 404 | 429 | 503, .. } => Ok(None),
            answer => Ok(Some(answer.success()?.to_vec())),
        }
    }

    fn call(&self, method: Method, path: &str, body: &str) -> Result<Answer, Failure> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, token.header());
        }
        let request = request.body(body).or_cannot_run(&self.url)?;
        let mut response = self.agent.run(request).or_cannot_run(&self.url)?;
        let body = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec();
        Ok(Answer { status: response.status().as_u16(), body: body.or_cannot_run(&self.url)? })
    }
}

impl Answer {
    fn success(&self) -> Result<&[u8], Failure> {
        if self.status == 200 {
            return Ok(&self.body);
        }
        let text = String::from_utf8_lossy(&self.body);
        Err(Failure::cannot_run(format_args!("the service answered {}: {text:.300}", self.status)))
    }

    fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_slice(self.success()?).or_cannot_run("the service's answer")
    }
}
