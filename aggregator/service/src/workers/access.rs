//! Where the NATS server is, and how to be let in.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fmt, io};

use async_nats::{Client, ConnectErrorKind, ConnectOptions, ServerAddr};

/// Enough for a server that was started in the same breath.
const STARTUP: Duration = Duration::from_secs(3);

/// How to reach a NATS server that runs JetStream.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Nats {
    servers: Vec<ServerAddr>,
    /// Who to connect as. Unless every server is on loopback, it requires TLS.
    pub login: Option<Login>,
    /// Requires TLS, and trusts these PEM certificates in the place of the system's.
    pub ca: Option<PathBuf>,
    /// Requires TLS, and shows this PEM certificate and key.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// How long a coordinator waits for a job that a worker has taken, or for any worker.
    pub job_timeout: Duration,
}

/// A secret that the server knows. It does not print.
#[derive(Clone)]
#[non_exhaustive]
pub enum Login {
    /// The text of a `.creds` file: a user's JWT and seed.
    Creds(String),
    /// An NKey's seed.
    Nkey(String),
    /// A token.
    Token(String),
    /// A user's name and password.
    Password(String, String),
}

/// Why NATS cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum NatsError {
    #[error("a NATS URL is nats://HOST[:PORT] or tls://HOST[:PORT], or several with commas")]
    Url,
    #[error("the NATS URL holds a credential, which others on this machine could see: give a file")]
    SecretInUrl,
    #[error("the NATS credentials are not a .creds file, with a user's JWT and seed")]
    Creds,
    #[error("a worker's name is 1 to 64 visible ASCII characters")]
    Name,
    #[error("cannot connect to NATS at {servers}: {cause}")]
    Connect { servers: String, cause: String },
    #[error("NATS at {servers} is not on loopback, so logging in needs TLS, which failed: {cause}")]
    TlsNeeded { servers: String, cause: String },
    #[error(
        "cannot use JetStream: {0}; start the server with -js, and check this user's permissions"
    )]
    JetStream(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Nats {
    /// One server's URL, or those of a cluster with commas between. An error never quotes them.
    pub fn new(urls: &str) -> Result<Self, NatsError> {
        if urls.contains('@') {
            return Err(NatsError::SecretInUrl);
        }
        let server = |url: &str| {
            let server = url.trim().parse::<ServerAddr>().ok();
            server.filter(|at| !at.is_websocket() && !at.host().is_empty()).ok_or(NatsError::Url)
        };
        Ok(Self {
            servers: urls.split(',').map(server).collect::<Result<_, _>>()?,
            login: None,
            ca: None,
            identity: None,
            job_timeout: Duration::from_secs(120),
        })
    }

    /// The client then reconnects by itself, for as long as it lives.
    pub(super) async fn connect(&self, name: &str) -> Result<Client, NatsError> {
        let started = Instant::now();
        loop {
            match self.options()?.name(name).connect(self.servers.as_slice()).await {
                Ok(client) => return Ok(client),
                Err(error)
                    if error.kind() == ConnectErrorKind::Io && started.elapsed() < STARTUP =>
                {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
                Err(error) => {
                    let address = |at: &ServerAddr| format!("{}:{}", at.host(), at.port());
                    let servers = Vec::from_iter(self.servers.iter().map(address)).join(", ");
                    let cause = error.to_string();
                    return Err(match error.kind() {
                        ConnectErrorKind::Tls if self.login_leaves_machine() => {
                            NatsError::TlsNeeded { servers, cause }
                        }
                        _ => NatsError::Connect { servers, cause },
                    });
                }
            }
        }
    }

    fn login_leaves_machine(&self) -> bool {
        let is_loopback = |host: &str| match host.parse::<IpAddr>() {
            Ok(address) => address.to_canonical().is_loopback(),
            Err(_) => host.eq_ignore_ascii_case("localhost"),
        };
        self.login.is_some() && !self.servers.iter().all(|server| is_loopback(server.host()))
    }

    /// If so, it holds for every server, also those that a cluster advertises later.
    fn requires_tls(&self) -> bool {
        self.login_leaves_machine()
            || self.ca.is_some()
            || self.identity.is_some()
            || self.servers.iter().any(ServerAddr::tls_required)
    }

    fn options(&self) -> Result<ConnectOptions, NatsError> {
        let mut options = match self.login.clone() {
            None => ConnectOptions::new(),
            Some(Login::Creds(text)) => {
                ConnectOptions::with_credentials(&text).map_err(|_| NatsError::Creds)?
            }
            Some(Login::Nkey(seed)) => ConnectOptions::with_nkey(seed),
            Some(Login::Token(token)) => ConnectOptions::with_token(token),
            Some(Login::Password(user, word)) => ConnectOptions::with_user_and_password(user, word),
        };
        if let Some(ca) = self.ca.clone() {
            options = options.add_root_certificates(ca);
        }
        if let Some((certificate, key)) = self.identity.clone() {
            options = options.add_client_certificate(certificate, key);
        }
        if self.requires_tls() {
            options = options.require_tls(true);
        } else if self.login.is_some() {
            // A server on loopback may advertise others that are not.
            options = options.ignore_discovered_servers();
        }
        // Pings find a connection that died without a word.
        let options = options.ping_interval(Duration::from_secs(10));
        Ok(options.event_callback(|event| async move {
            match event {
                async_nats::Event::Connected => tracing::info!("NATS: {event}"),
                async_nats::Event::Closed | async_nats::Event::ClientError(_) => {}
                _ => tracing::warn!("NATS: {event}"),
            }
        }))
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Login(…)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_requires_tls_unless_every_server_is_on_loopback() {
        let requires_tls = |urls, login| Nats { login, ..Nats::new(urls).unwrap() }.requires_tls();
        let token = || Some(Login::Token("secret".into()));
        for near in ["127.0.0.1", "nats://127.8.0.1:1,LOCALHOST", "[::1]:1", "[::ffff:127.0.0.1]"] {
            assert!(!requires_tls(near, token()), "{near}");
        }
        for far in [
            "192.0.2.1",
            "nats://[2001:db8::1]:4222",
            "nats.example",
            "127.0.0.1.example",
            "localhost.example",
            "127.0.0.1,192.0.2.1",
        ] {
            assert!(requires_tls(far, token()) && !requires_tls(far, None), "{far}");
        }
        assert!(requires_tls("127.0.0.1,tls://127.0.0.2", None));
    }
}
