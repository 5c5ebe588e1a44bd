//! Any secret bytes under a password, in the envelope of draft EIP-8310 (keystore version 5).
//!
//! Only a new password changes the file. What the key has signed is in the journal alone.

#![allow(missing_docs, reason = "internal to the workspace")]

use std::path::Path;

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::disk::{self, Draft};
use super::error::{At, KeyError};
use super::state::{Span, Spans, State, Track, random_uuid};
use super::{Password, database};

pub const FILE: &str = "keystore.json";

const VERSION: u32 = 5;
const MAX_BYTES: u64 = 1 << 30;
/// With r = 8, scrypt takes 128 MiB.
const COST: u64 = 1 << 17;
/// Stretching the empty password would protect nothing.
const NO_PASSWORD_COST: u64 = 2;
/// The most n × r × p that a file can ask for: 1 GiB, and a few seconds.
const MAX_WORK: u128 = 1 << 23;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Keystore {
    version: u32,
    pub uuid: String,
    #[serde(with = "hex")]
    pub pubkey: Vec<u8>,
    path: String,
    /// `name` and `params`: all that is needed, with the secret, to make the public key again.
    pub scheme: Value,
    /// As of when the folder was made. Only its ranges are read, as an upper bound.
    #[serde(default)]
    state: Value,
    crypto: Crypto,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Crypto {
    kdf: Module<Scrypt>,
    checksum: Module<Value>,
    cipher: Module<Gcm>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Module<Params> {
    function: String,
    params: Params,
    #[serde(with = "hex")]
    message: Vec<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Scrypt {
    dklen: u32,
    n: u64,
    p: u32,
    r: u32,
    #[serde(with = "hex")]
    salt: Vec<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Gcm {
    #[serde(with = "hex")]
    iv: Vec<u8>,
}

const FUNCTIONS: [&str; 3] = ["scrypt", "sha256", "aes-256-gcm"];

impl Crypto {
    /// With a fresh salt and nonce, and nothing sealed yet.
    fn new(password: &Password) -> Result<Self, KeyError> {
        let (mut salt, mut iv) = (vec![0; 32], vec![0; 12]);
        getrandom::fill(&mut salt)?;
        getrandom::fill(&mut iv)?;
        let n = if password.as_bytes().is_empty() { NO_PASSWORD_COST } else { COST };
        let [kdf, checksum, cipher] = FUNCTIONS.map(str::to_owned);
        let params = Scrypt { dklen: 32, n, p: 1, r: 8, salt };
        Ok(Self {
            kdf: Module { function: kdf, params, message: vec![] },
            checksum: Module { function: checksum, params: json!({}), message: vec![] },
            cipher: Module { function: cipher, params: Gcm { iv }, message: vec![] },
        })
    }
}

impl Keystore {
    pub fn seal(
        secret: &[u8],
        password: &Password,
        pubkey: Vec<u8>,
        scheme: Value,
    ) -> Result<Self, KeyError> {
        let (uuid, path, state) = (random_uuid()?, String::new(), Value::Null);
        let crypto = Crypto::new(password)?;
        Self { version: VERSION, uuid, pubkey, path, scheme, state, crypto }
            .holding(secret, password)
    }

    /// Replaces the file in `folder`, in one step, with one that opens under `new`.
    pub fn change_password(
        &mut self,
        folder: &Path,
        old: &Password,
        new: &Password,
    ) -> Result<(), KeyError> {
        let secret = self.open(old)?;
        let changed = Self { crypto: Crypto::new(new)?, ..self.clone() }.holding(&secret, new)?;
        changed.save(folder)?;
        *self = changed;
        Ok(())
    }

    pub fn read(folder: &Path) -> Result<Self, KeyError> {
        Draft::refuse(folder)?;
        let path = folder.join(FILE);
        let bytes = disk::read(&path, MAX_BYTES).at(&path)?;
        let keystore: Self = hq_committee::json::parse(&bytes)
            .map_err(|error| KeyError::Keystore(error.to_string()))?;
        let Crypto { kdf, checksum, cipher } = &keystore.crypto;
        if keystore.version != VERSION {
            return Err(damaged(&format!("its version is {}, not {VERSION}", keystore.version)));
        }
        if [&kdf.function, &checksum.function, &cipher.function] != FUNCTIONS {
            return Err(damaged("its functions are not scrypt, sha256 and aes-256-gcm"));
        }
        Ok(keystore)
    }

    /// Writes the file, with a view of `state`, which has `remaining` of the key's `total` one-time keys.
    pub fn write(
        &self,
        folder: &Path,
        state: &State,
        (remaining, total): (u64, u64),
    ) -> Result<(), KeyError> {
        let synchronized = self.scheme["params"]["index_mode"] == "synchronized";
        let range =
            |(id, span): (usize, Span)| json!({"id": id, "start": span.first, "end": span.last});
        let shown = json!({
            "authoritative": false,
            "authority": if synchronized { "slashing-protection" } else { "external" },
            "reference": database::FILE,
            "capacity": {"total": total, "consumed": total.saturating_sub(remaining), "remaining": remaining},
            "high_water": if synchronized { state.last_used.slot } else { state.last_used.index },
            "reserved_ranges": state.held().iter().enumerate().map(range).collect::<Value>(),
        });
        Self { state: shown, ..self.clone() }.save(folder)
    }

    /// At least those keys of `whole` that the folder of this file was made with.
    pub(super) fn allowed(&self, whole: &Spans, main: Track) -> Result<Spans, KeyError> {
        #[derive(Deserialize)]
        struct Range {
            start: u32,
            end: u32,
        }
        let ranges = Option::<Vec<Range>>::deserialize(&self.state["reserved_ranges"]);
        let Some(ranges) = ranges.map_err(|_| damaged("its reserved ranges are unreadable"))?
        else {
            return Ok(whole.clone());
        };
        // A range names no track. One range that nothing has signed from is of the main track.
        let is_part = ranges.len() == 1 && self.state["high_water"].is_null();
        let tracks = Track::ALL.iter().filter(|&&track| track == main || !is_part);
        let on = |&track| ranges.iter().map(move |range| Span::new(track, range.start..=range.end));
        Ok(whole.within(&tracks.flat_map(on).collect()))
    }

    pub fn has_password(&self) -> bool {
        self.crypto.kdf.params.n != NO_PASSWORD_COST
    }

    /// The secret. Success also shows that `uuid`, `pubkey` and `scheme` are as they were sealed.
    pub fn open(&self, password: &Password) -> Result<Zeroizing<Vec<u8>>, KeyError> {
        let (key, cipher) = (self.stretch(password)?, &self.crypto.cipher);
        if self.checksum(&key) != self.crypto.checksum.message {
            return Err(KeyError::WrongPassword);
        }
        let payload = Payload { msg: &cipher.message, aad: &self.associated_data() };
        let secret = Aes256Gcm::new((&*key).into()).decrypt(&self.iv()?.into(), payload);
        secret
            .map(Zeroizing::new)
            .map_err(|_| damaged("its uuid, pubkey, scheme or iv was changed"))
    }

    fn holding(mut self, secret: &[u8], password: &Password) -> Result<Self, KeyError> {
        let key = self.stretch(password)?;
        let payload = Payload { msg: secret, aad: &self.associated_data() };
        let sealed = Aes256Gcm::new((&*key).into()).encrypt(&self.iv()?.into(), payload);
        self.crypto.cipher.message = sealed.expect("a secret is shorter than 64 GiB");
        self.crypto.checksum.message = self.checksum(&key);
        Ok(self)
    }

    fn save(&self, folder: &Path) -> Result<(), KeyError> {
        let text = serde_json::to_string_pretty(self).expect("a keystore is plain data") + "\n";
        disk::write_durably(&folder.join(FILE), text.as_bytes())
    }

    fn iv(&self) -> Result<[u8; 12], KeyError> {
        self.crypto.cipher.params.iv[..].try_into().map_err(|_| damaged("its iv is not 12 bytes"))
    }

    fn stretch(&self, password: &Password) -> Result<Zeroizing<[u8; 32]>, KeyError> {
        let Scrypt { dklen, n, p, r, ref salt } = self.crypto.kdf.params;
        let work = u128::from(n) * u128::from(r) * u128::from(p);
        let params = (dklen == 32 && n > 1 && n.is_power_of_two() && work <= MAX_WORK)
            .then(|| scrypt::Params::new(n.ilog2() as u8, r, p).ok())
            .flatten()
            .ok_or_else(|| damaged("its scrypt parameters are invalid, or take over 1 GiB"))?;
        let mut key = Zeroizing::new([0; 32]);
        scrypt::scrypt(password.as_bytes(), salt, &params, &mut *key)
            .expect("32 is a valid length");
        Ok(key)
    }

    fn checksum(&self, key: &[u8; 32]) -> Vec<u8> {
        let ciphertext = &self.crypto.cipher.message;
        Sha256::new_with_prefix(&key[16..]).chain_update(ciphertext).finalize().to_vec()
    }

    fn associated_data(&self) -> Vec<u8> {
        let mut bound =
            json!([self.version, self.uuid, const_hex::encode(&self.pubkey), self.scheme]);
        bound.sort_all_objects();
        bound.to_string().into_bytes()
    }
}

pub(crate) fn damaged(reason: &str) -> KeyError {
    KeyError::Keystore(reason.to_owned())
}

/// The envelope's hex has no `0x`.
mod hex {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&const_hex::encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        hq_scheme::decode_hex(&String::deserialize(from)?).map_err(de::Error::custom)
    }
}
