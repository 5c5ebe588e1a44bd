//! Running `hq-signer`, and reading its keys.

use hq_committee::{Member, SignatureLine, parse_signatures};
use hq_scheme::{Signed, verify};
use hq_testkit::{Ran, Sandbox};

pub struct Scratch(Sandbox);

/// 32 bytes of `byte`, in hex.
pub fn message(byte: u8) -> String {
    format!("{byte:02x}").repeat(32)
}

/// The arguments that sign with the key in the folder `key`.
pub fn sign(key: &str, slot: u32, byte: u8) -> String {
    format!("sign --key {key} --slot {slot} --message {}", message(byte))
}

/// The signature that a run printed, if it printed a whole one.
pub fn line(ran: &Ran) -> Option<SignatureLine> {
    parse_signatures(ran.stdout.as_bytes()).pop()?.value.ok()
}

impl Scratch {
    pub fn new() -> Self {
        Self(Sandbox::of("hq-signer"))
    }

    /// The first and last of each run of one-time keys that `key` may still use.
    #[track_caller]
    pub fn free(&self, key: &str) -> Vec<(u32, u32)> {
        serde_json::from_value(self.json(&format!("inspect {key}"))["ranges"][0]["free"].take())
            .unwrap()
    }

    /// Whether `line` verifies under the `public.json` in the folder `key`.
    pub fn verifies(&self, key: &str, line: &SignatureLine) -> bool {
        let (suite, member, _) =
            Member::from_json(&self.read(&format!("{key}/public.json"))).unwrap();
        let SignatureLine { slot, ref message, ref signature, .. } = *line;
        let (kind, key) = (member.kind, &member.public_key);
        verify(suite, &Signed { kind, key, slot, message, signature }).is_ok()
    }
}

impl std::ops::Deref for Scratch {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}
