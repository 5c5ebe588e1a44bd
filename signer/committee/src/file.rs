//! `committee.json`, and `public.json`, which is one member with its suite.

use std::collections::{BTreeMap, HashSet};
use std::{fmt, io};

use hq_scheme::{Kind, PublicKey, Suite};
use serde::de::{self, IgnoredAny, SeqAccess};
use serde::{Deserialize, Serialize};

use crate::json::{self, Integer};
use crate::{Committee, CommitteeError, MAX_MEMBERS, Member, Warning};

/// More would bury the first, and one misspelling is enough to send the author back to the file.
const MAX_WARNINGS: usize = 16;

impl Committee {
    /// Reads a `committee.json`.
    pub fn from_json(bytes: &[u8]) -> Result<(Self, Vec<Warning>), CommitteeError> {
        let CommitteeFile { suite, members: Members(entries), unknown } =
            serde_json::from_str(&json::text(bytes))?;
        let suite = suite.or_else(|| entries.iter().find_map(|entry| entry.suite));
        let warnings = warnings(suite, &unknown, &entries);
        let suite = suite.unwrap_or_default();
        let members = entries.into_iter().enumerate().map(|(at, entry)| entry.member(at, suite));
        Ok((Self::new(suite, members.collect::<Result<_, _>>()?)?, warnings))
    }

    /// Reads a `committee.json` of at most [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES).
    pub fn read(reader: impl io::Read) -> Result<(Self, Vec<Warning>), CommitteeError> {
        Self::from_json(&json::read_bounded(reader)?)
    }

    /// The text of a `committee.json`, one member a line.
    pub fn to_json(&self) -> String {
        let line = |member| serde_json::to_string(member).expect("a member is plain data");
        let members = self.members().iter().map(line).collect::<Vec<_>>().join(",\n    ");
        let suite = self.suite();
        format!("{{\n  \"suite\": \"{suite}\",\n  \"members\": [\n    {members}\n  ]\n}}\n")
    }
}

impl Member {
    /// Reads a `public.json`.
    pub fn from_json(bytes: &[u8]) -> Result<(Suite, Self, Vec<Warning>), CommitteeError> {
        let entry: Entry = serde_json::from_str(&json::text(bytes))?;
        let warnings = warnings(entry.suite, &Unknown::new(), std::slice::from_ref(&entry));
        let suite = entry.suite.unwrap_or_default();
        Ok((suite, entry.member(0, suite)?, warnings))
    }

    /// Reads a `public.json` of at most [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES).
    pub fn read(reader: impl io::Read) -> Result<(Suite, Self, Vec<Warning>), CommitteeError> {
        Self::from_json(&json::read_bounded(reader)?)
    }

    /// The text of a `public.json`.
    pub fn to_json(&self, suite: Suite) -> String {
        #[derive(Serialize)]
        struct Public<'a> {
            suite: Suite,
            #[serde(flatten)]
            member: &'a Member,
        }
        let public = Public { suite, member: self };
        serde_json::to_string_pretty(&public).expect("a member is plain data") + "\n"
    }
}

type Unknown = BTreeMap<String, IgnoredAny>;

#[derive(Deserialize)]
#[serde(expecting = "an object with `suite` and `members`")]
struct CommitteeFile {
    suite: Option<Suite>,
    members: Members,
    #[serde(flatten)]
    unknown: Unknown,
}

/// A member as written. Its key waits as text for the suite, which may come last in the file.
#[derive(Deserialize)]
#[serde(expecting = "a member: an object with `public_key`")]
struct Entry {
    suite: Option<Suite>,
    public_key: String,
    kind: Option<Kind>,
    weight: Option<Integer>,
    name: Option<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

impl Entry {
    fn member(self, member: usize, expected: Suite) -> Result<Member, CommitteeError> {
        if let Some(found) = self.suite.filter(|&suite| suite != expected) {
            return Err(CommitteeError::MixedSuites { member, found, expected });
        }
        let public_key = PublicKey::from_hex(expected, &self.public_key)
            .map_err(|cause| CommitteeError::Key { member, cause })?;
        let weight = self.weight.map_or(1, |weight| weight.0);
        Ok(Member { public_key, kind: self.kind.unwrap_or_default(), weight, name: self.name })
    }
}

fn warnings(suite: Option<Suite>, top_level: &Unknown, entries: &[Entry]) -> Vec<Warning> {
    let mut seen = HashSet::new();
    let in_members = entries
        .iter()
        .enumerate()
        .flat_map(|(at, entry)| entry.unknown.keys().map(move |name| (name, Some(at))))
        .filter(|&(name, _)| seen.insert(name));
    let unknown = (top_level.keys().map(|name| (name, None)).chain(in_members))
        .map(|(name, member)| Warning::UnknownField { name: name.clone(), member });
    suite
        .is_none()
        .then_some(Warning::NoSuite)
        .into_iter()
        .chain(unknown)
        .take(MAX_WARNINGS)
        .collect()
}

/// A list that stops being read at the limit.
struct Members(Vec<Entry>);

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of members")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(entry) = list.next_element()? {
            if self.0.len() == MAX_MEMBERS {
                return Err(de::Error::custom(CommitteeError::TooManyMembers));
            }
            self.0.push(entry);
        }
        Ok(self)
    }
}
