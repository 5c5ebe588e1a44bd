//! A password as ERC-2335 turns it into bytes.

use std::fmt;

use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

use super::error::{KeyError, usage};

/// What a keystore is encrypted with.
#[derive(PartialEq, Eq)]
pub struct Password(Zeroizing<String>);

impl Password {
    /// Applies NFKD and drops control characters, such as a line's end. Spaces stay.
    pub fn new(text: &str) -> Result<Self, KeyError> {
        let characters = || text.nfkd().filter(|character| !character.is_control());
        // Sized first, so that growing leaves no copy behind.
        let mut normal = Zeroizing::new(String::with_capacity(4 * characters().count()));
        normal.extend(characters());
        if normal.is_empty() {
            return usage("the password is empty");
        }
        Ok(Self(normal))
    }

    /// Reads what a password file holds: UTF-8, or what its byte-order mark says.
    pub fn from_file(contents: &[u8]) -> Result<Self, KeyError> {
        let text = Zeroizing::new(hq_committee::json::text(contents).into_owned());
        // Replacing bad bytes would make different passwords the same.
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return usage("the password is not UTF-8 text");
        }
        Self::new(&text)
    }

    /// No password: whoever reads the keystore has the key.
    pub fn none() -> Self {
        Self(Zeroizing::default())
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::Password;

    #[test]
    fn the_password_of_erc_2335_gives_its_bytes() {
        let password = Password::new("𝔱𝔢𝔰𝔱𝔭𝔞𝔰𝔰𝔴𝔬𝔯𝔡🔑\r\n").unwrap();
        assert_eq!(const_hex::encode(password.as_bytes()), "7465737470617373776f7264f09f9491");
        assert!(Password::new("\n").is_err() && Password::from_file(b"caf\xe9").is_err());
    }
}
