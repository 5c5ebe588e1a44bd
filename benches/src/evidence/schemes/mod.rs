//! Every signature scheme behind one interface of bytes, so that all are timed alike.

pub mod classical;
pub mod ours;
pub mod post_quantum;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::timing::timed;
use crate::failure::Result;

/// A transaction's digest.
pub type Message = [u8; 32];

type Sign = dyn FnMut(&Message) -> Result<Vec<u8>>;
type Verify = dyn Fn(&Transaction) -> Option<()> + Sync;

pub struct Scheme {
    pub name: String,
    pub library: &'static str,
    /// The bytes of a public key and of a signature, by the scheme's specification.
    sizes: [usize; 2],
    generate: Box<dyn Fn(u64) -> Result<Key>>,
    verify: Box<Verify>,
}

struct Key {
    public: Vec<u8>,
    sign: Box<Sign>,
}

#[derive(Clone)]
pub struct Transaction {
    pub key: Vec<u8>,
    pub message: Message,
    pub signature: Vec<u8>,
}

/// One key and its first signature. Times are means, since signing may retry.
#[derive(Clone, Serialize, Deserialize)]
pub struct Costs {
    pub signers: usize,
    pub key_bytes: usize,
    pub signature_bytes: usize,
    pub generate_ms: f64,
    pub sign_ms: f64,
    pub verify_ms: f64,
}

impl Scheme {
    /// `generate` takes the signer's number, and `verify` starts from the encoded key.
    fn new<S: FnMut(&Message) -> Result<Vec<u8>> + 'static>(
        name: &str,
        library: &'static str,
        sizes: [usize; 2],
        generate: impl Fn(u64) -> Result<(Vec<u8>, S)> + 'static,
        verify: impl Fn(&Transaction) -> Option<()> + Sync + 'static,
    ) -> Self {
        let generate = Box::new(move |number| {
            generate(number).map(|(public, sign)| Key { public, sign: Box::new(sign) })
        });
        Self { name: name.into(), library, sizes, generate, verify: Box::new(verify) }
    }

    pub fn verifier(&self) -> impl Fn(&Transaction) -> bool + Sync {
        let verify = &self.verify;
        move |transaction| verify(transaction).is_some()
    }

    /// One transaction by each of `signers` new keys, or by as many as `seconds` allow.
    pub fn sign_each(&self, signers: usize, seconds: u32) -> Result<(Vec<Transaction>, Costs)> {
        let (name, deadline) = (&self.name, Instant::now() + Duration::from_secs(seconds.into()));
        eprintln!("{name}, {}", self.library);
        let (mut signed, mut totals) = (Vec::new(), [0.0; 3]);
        while signed.is_empty() || signed.len() < signers && Instant::now() < deadline {
            let (key, generate_ms) = timed(|| (self.generate)(signed.len() as u64));
            let (mut key, message) = (key?, random()?);
            let (signature, sign_ms) = timed(|| (key.sign)(&message));
            let transaction = Transaction { key: key.public, message, signature: signature? };
            let (found, specified) =
                ([transaction.key.len(), transaction.signature.len()], self.sizes);
            if found != specified {
                return Err(
                    format!("{name} has sizes {found:?}, and should have {specified:?}").into()
                );
            }
            let (valid, verify_ms) = timed(|| (self.verify)(&transaction));
            valid.ok_or(format!("{name} refused its own signature"))?;
            totals
                .iter_mut()
                .zip([generate_ms, sign_ms, verify_ms])
                .for_each(|(sum, ms)| *sum += ms);
            signed.push(transaction);
        }
        let (signers, [key_bytes, signature_bytes]) = (signed.len(), self.sizes);
        let [generate_ms, sign_ms, verify_ms] = totals.map(|total| total / signers as f64);
        Ok((signed, Costs { signers, key_bytes, signature_bytes, generate_ms, sign_ms, verify_ms }))
    }
}

fn random() -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}

/// For errors that are not `std::error::Error`.
fn debug(error: impl std::fmt::Debug) -> String {
    format!("{error:?}")
}
