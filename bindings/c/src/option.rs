//! The options of a request, and their values once parsed.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use hq_circuits::{
    Checkpoint, Committee, CommitteeId, Expiry, FileHasher, Handover, Kind, Message, Profile,
    Purpose, Suite, Threshold, Trust, Warning,
};
use hq_judge::{Failure, Handovers, Signer, Subject, input};

/// An option of a request. Each means what the commands' option of that name does. Setting one
/// again replaces its value, unless it says otherwise.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[allow(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum Setting {
    /// Set by hq_request_add_committee. Trusted if alone; beside an id or a trust file it only
    /// gives weights.
    HqCommittee = 1,
    /// 32 bytes: the id to trust.
    HqCommitteeId = 2,
    /// Text: "11", "weight:500", "2/3", "67%" or "over:2/3".
    HqThreshold = 3,
    /// A trust file.
    HqTrust = 4,
    /// 32 bytes: what must have been signed.
    HqMessage = 5,
    /// The signed file, in place of a message. Each call hashes its next piece and keeps none.
    /// Once a call has used the file, setting it fails: another file needs a new request.
    HqFile = 6,
    /// Text: what the file is signed for.
    HqPurpose = 7,
    /// Number, 0 or 1: accept whatever was signed, if every claim reaches the threshold.
    HqAnyMessage = 8,
    /// Number: the slot at which it must have been signed.
    HqSlot = 9,
    /// Number, 0 or 1: accept a committee that has handed over, although its keys may have leaked.
    HqAllowRetired = 10,
    /// A public.json, whose key is trusted.
    HqSigner = 11,
    /// The bytes of a key to trust. It needs HQ_SUITE.
    HqPublicKey = 12,
    /// Text: "poseidon2", "lean", "goldilocks" or "keccak".
    HqSuite = 13,
    /// Text: "xmss", the default, or "bpqs".
    HqKind = 14,
    /// The checkpoint that a BPQS key's earlier signature gave.
    HqCheckpoint = 15,
    /// Number: the first slot of the first term.
    HqFirstSlot = 16,
    /// Text: the end of the first term, as "2027-06-30" or "2027-06-30T12:00:00Z".
    HqExpires = 17,
    /// A hand-over's proof. Each call adds one.
    HqHandoverProof = 18,
    /// 32 bytes: the id at which the hand-overs must end. With it, an expired term may hand over.
    HqExpectId = 19,
    /// Text: the threshold at which they must end.
    HqExpectThreshold = 20,
    /// A proof to merge. Each call adds one.
    HqProof = 21,
    /// A signatures.jsonl to merge in. Each call adds one.
    HqSignatures = 22,
    /// What `hq-signer handover` wrote: prove only that, and make a hand-over's proof.
    HqHandover = 23,
    /// Text: "fast", "balanced", the default, or "small".
    HqProfile = 24,
    /// Number: the bytes of memory to stay under, by proving in parts.
    HqMaxMemory = 25,
    /// Number, 0 or 1: refuse if a line is skipped, or a member signed two messages at one slot.
    HqStrict = 26,
}

#[derive(Default)]
#[cfg_attr(not(feature = "prover"), allow(dead_code, reason = "only the prover reads some"))]
pub struct Values {
    pub committees: Vec<Arc<Committee>>,
    pub committee_id: Option<CommitteeId>,
    pub threshold: Option<Threshold>,
    pub trust: Option<Trust>,
    message: Option<Message>,
    file: Option<FileHasher>,
    pub purpose: Option<Purpose>,
    pub any_message: bool,
    pub slot: Option<u64>,
    pub allow_retired: bool,
    pub signer: Option<(Signer, Vec<Warning>)>,
    pub public_key: Option<Vec<u8>>,
    pub suite: Option<Suite>,
    pub kind: Option<Kind>,
    pub checkpoint: Option<Checkpoint>,
    pub first_slot: u32,
    pub expires: Option<Expiry>,
    pub handovers: Handovers,
    handover_files: usize,
    pub expect_id: Option<CommitteeId>,
    pub expect_threshold: Option<Threshold>,
    pub proofs: Vec<Vec<u8>>,
    pub signatures: Vec<Vec<u8>>,
    pub handover: Option<Handover>,
    pub profile: Profile,
    pub max_memory: Option<u64>,
    pub strict: bool,
}

impl Values {
    pub fn set(&mut self, option: Setting, value: &[u8]) -> Result<(), Failure> {
        use Setting::*;
        match option {
            HqCommitteeId => self.committee_id = Some(input::committee_id(value)?),
            HqThreshold => self.threshold = Some(parse(value)?),
            HqTrust => self.trust = Some(input::trust(value)?),
            HqMessage => self.message = Some(input::message(value)?),
            HqFile => self.file.get_or_insert_default().update(value),
            HqPurpose => self.purpose = Some(parse(value)?),
            HqSigner => self.signer = Some(input::signer(value)?),
            HqPublicKey => self.public_key = Some(input::bounded(value)?.to_vec()),
            HqSuite => self.suite = Some(parse(value)?),
            HqKind => self.kind = Some(parse(value)?),
            HqCheckpoint => self.checkpoint = Some(input::checkpoint(value)?),
            HqExpires => self.expires = Some(parse(value)?),
            HqHandoverProof => {
                self.handover_files += 1;
                self.handovers.add(format_args!("file {}", self.handover_files), value)?;
            }
            HqExpectId => self.expect_id = Some(input::committee_id(value)?),
            HqExpectThreshold => self.expect_threshold = Some(parse(value)?),
            HqProof => self.proofs.push(input::bounded(value)?.to_vec()),
            HqSignatures => self.signatures.push(input::bounded(value)?.to_vec()),
            HqHandover => {
                let handover = Handover::from_json(input::bounded(value)?);
                self.handover = Some(handover.map_err(Failure::cannot_run)?);
            }
            HqProfile => self.profile = parse(value)?,
            HqCommittee | HqAnyMessage | HqSlot | HqAllowRetired | HqFirstSlot | HqMaxMemory
            | HqStrict => return Err(wrong_setter(option)),
        }
        Ok(())
    }

    pub fn set_number(&mut self, option: Setting, value: u64) -> Result<(), Failure> {
        let flag = || (value < 2).then_some(value == 1).ok_or(Failure::cannot_run("give 0 or 1"));
        match option {
            Setting::HqAnyMessage => self.any_message = flag()?,
            Setting::HqSlot => self.slot = Some(value),
            Setting::HqAllowRetired => self.allow_retired = flag()?,
            Setting::HqFirstSlot => self.first_slot = slot(value)?,
            Setting::HqMaxMemory => self.max_memory = Some(value),
            Setting::HqStrict => self.strict = flag()?,
            _ => return Err(wrong_setter(option)),
        }
        Ok(())
    }

    /// The committee, for a call that takes at most one.
    pub fn committee(&self) -> Result<Option<&Committee>, Failure> {
        match self.committees.as_slice() {
            [_, _, ..] => Err(Failure::cannot_run("only hq_trust_update takes several committees")),
            at_most_one => Ok(at_most_one.first().map(Arc::as_ref)),
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        let file = self.file.as_ref().map(FileHasher::digest);
        Subject { message: self.message, file, purpose: self.purpose.as_ref() }
    }
}

pub fn slot(number: u64) -> Result<u32, Failure> {
    number.try_into().map_err(|_| Failure::cannot_run("a slot is below 2^32"))
}

fn parse<T: FromStr<Err: Display>>(text: &[u8]) -> Result<T, Failure> {
    let text = str::from_utf8(text).map_err(|_| Failure::cannot_run("the text is not UTF-8"))?;
    text.parse().map_err(Failure::cannot_run)
}

fn wrong_setter(option: Setting) -> Failure {
    use Setting::*;
    let setter = match option {
        HqCommittee => "hq_request_add_committee",
        HqAnyMessage | HqSlot | HqAllowRetired | HqFirstSlot | HqMaxMemory | HqStrict => {
            "hq_request_set_number"
        }
        _ => "hq_request_set",
    };
    Failure::cannot_run(format_args!("it is set with {setter}"))
}
