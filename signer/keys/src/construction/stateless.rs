//! The SLH-DSA key inside a BPQS key.

use hq_scheme::Message;
use hq_suites::bpqs::Address;
use hq_suites::bpqs::slh_dsa::{CONTEXT, KEY_BYTES, Parameters, SlhDsa, signed_bytes};
use hq_suites::{Key, TweakableHash};
use slh_dsa::SigningKey;
use slh_dsa::signature::Keypair;

use crate::seed::Seed;

pub struct StatelessSecret(SigningKey<Parameters>);

impl StatelessSecret {
    pub fn new(seed: &Seed) -> Self {
        let seeds = seed.derive::<48>("slh-dsa", &[]);
        Self(SigningKey::slh_keygen_internal(&seeds[..16], &seeds[16..32], &seeds[32..]))
    }

    pub fn public_key(&self) -> [u8; KEY_BYTES] {
        self.0.verifying_key().to_bytes().into()
    }

    /// The deterministic variant of FIPS 205, so that a repeated request gets the same bytes.
    pub fn sign(
        &self,
        at: Address,
        outer: &Key<impl TweakableHash>,
        slot: u32,
        message: &Message,
    ) -> SlhDsa {
        let signed =
            self.0.try_sign_with_context(&signed_bytes(outer, slot, message), CONTEXT, None);
        let signature = signed.expect("the context is shorter than 256 bytes").to_bytes();
        SlhDsa { at, key: self.public_key(), signature: Box::new(signature.into()) }
    }
}
