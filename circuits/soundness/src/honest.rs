//! Real signatures, the true statement that they make, and its proofs.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use hq_committee::{Committee, Member};
use hq_keys::testing::{self, Bpqs};
use hq_keys::{Fallback, Mode, SampleKind, SampleMessage, SampleOptions};
use hq_scheme::{Kind, Message, PROVABLE_CERTIFICATES, PROVABLE_POSITION, PublicKey, Suite};
use hq_statement::{
    Claim, MemberSignature, Profile, ProofFile, ProofSystem, Statement, UncheckedClaim,
};

pub const MESSAGE: [u8; 32] = [0xff; 32];

/// One key, and what it signed.
pub struct Signer {
    pub kind: Kind,
    pub key: PublicKey,
    pub slot: u32,
    pub message: Message,
    pub signature: Vec<u8>,
}

/// A true statement with its signatures.
#[derive(Clone)]
pub struct Signed {
    pub statement: Statement,
    pub committee: Committee,
    signatures: Vec<Vec<u8>>,
}

impl Signer {
    pub fn xmss(suite: impl Into<Suite>, seed: u64, slot: u32, message: Message) -> Self {
        let suite = suite.into();
        let (key, signature) = testing::xmss(suite, seed, slot, &message);
        Self { kind: Kind::Xmss, key, slot, message, signature }
    }

    /// An index past the mode's last signs with the XMSS key inside.
    pub fn bpqs(suite: Suite, slot: u32, (mode, height, index): (Mode, u8, u32)) -> Self {
        let seed = u64::from(index) << 16 | u64::from(height) << 8 | u64::from(mode.code());
        let mut key = Bpqs::new(suite, seed, (mode, height), (Fallback::Xmss, slot..=slot));
        let signature = key.sign(index, slot, &MESSAGE.into());
        Self { kind: Kind::Bpqs, key: key.public_key(), slot, message: MESSAGE.into(), signature }
    }
}

impl Signed {
    /// Member i is `signers[i]`.
    pub fn new(suite: impl Into<Suite>, signers: &[Signer]) -> Self {
        let suite = suite.into();
        let mut signatures = BTreeMap::new();
        for (member, Signer { kind, key, slot, message, signature }) in (0..).zip(signers) {
            hq_scheme::provable(suite, *kind, signature).unwrap();
            let signed = hq_scheme::Signed { kind: *kind, key, slot: *slot, message, signature };
            hq_scheme::verify(suite, &signed).unwrap();
            signatures.insert((*slot, *message, member), signature.clone());
        }
        let members = signers.iter().map(|one| Member::new(one.key.clone(), one.kind));
        Self::of(Committee::new(suite, members.collect()).unwrap(), signatures)
    }

    fn of(committee: Committee, signatures: BTreeMap<(u32, Message, u32), Vec<u8>>) -> Self {
        let mut votes = BTreeMap::<_, Vec<u32>>::new();
        for &(slot, message, member) in signatures.keys() {
            votes.entry((slot, message)).or_default().push(member);
        }
        let claim = |((slot, message), signers)| UncheckedClaim { slot, message, signers };
        let statement = Statement {
            suite: committee.suite(),
            committee_id: *committee.id().as_bytes(),
            root: committee.summary().root(),
            members: committee.members().len() as u32,
            claims: votes.into_iter().map(claim).collect(),
        };
        Self { statement, committee, signatures: signatures.into_values().collect() }
    }

    /// Members 0 and 2 sign at slot 7, and member 1 at slot 8.
    pub fn small(suite: impl Into<Suite>) -> Self {
        // A `keccak` signature takes two searches of a million hashes.
        static MADE: [OnceLock<Signed>; Suite::ALL.len()] = [const { OnceLock::new() }; _];
        let suite = suite.into();
        let signer = |(seed, slot)| Signer::xmss(suite, seed, slot, MESSAGE.into());
        let made = &MADE[Suite::ALL.iter().position(|&one| one == suite).unwrap()];
        made.get_or_init(|| Self::new(suite, &[(0, 7), (1, 8), (2, 7)].map(signer))).clone()
    }

    /// The statement of [`Self::small`] and its proof, made once for all tests of one system.
    pub fn small_proof(
        system: ProofSystem,
        suite: impl Into<Suite>,
        profile: Profile,
    ) -> (Statement, Vec<u8>) {
        static PROOFS: [[OnceLock<Vec<u8>>; Profile::ALL.len()]; Suite::ALL.len()] =
            [const { [const { OnceLock::new() }; _] }; _];
        let suite = suite.into();
        let of_suite = &PROOFS[Suite::ALL.iter().position(|&one| one == suite).unwrap()];
        let proof = &of_suite[Profile::ALL.iter().position(|&one| one == profile).unwrap()];
        let signed = Self::small(suite);
        (signed.statement.clone(), proof.get_or_init(|| signed.prove(system, profile)).clone())
    }

    /// The same statement, and a merged proof of it, made once. `None` without recursion.
    pub fn small_merge(system: ProofSystem, suite: Suite) -> Option<(Statement, Vec<u8>)> {
        static PROOFS: [OnceLock<Vec<u8>>; Suite::ALL.len()] = [const { OnceLock::new() }; _];
        let merger = system.merger?;
        let (statement, stark) = Self::small_proof(system, suite, Profile::Balanced);
        let merge = || {
            let claim = |one: &UncheckedClaim| {
                Claim::new(one.slot, one.message, one.signers.clone()).unwrap()
            };
            let (summary, claims) =
                (*Self::small(suite).committee.summary(), statement.claims.iter().map(claim));
            let child =
                ProofFile::draft(system.circuit_version, summary, claims.collect()).unwrap();
            merger.merge(&statement, &[&child.with_stark(stark).unwrap()]).unwrap()
        };
        let proof = &PROOFS[Suite::ALL.iter().position(|&one| one == suite).unwrap()];
        let merged = proof.get_or_init(merge).clone();
        Some((statement, merged))
    }

    /// The signature of `xmss`, and at its slot a few that use each rule of BPQS.
    pub fn with_every_bpqs_rule(suite: Suite, xmss: Signer) -> Self {
        let keys = [(Mode::CombinedA, 1, 1), (Mode::CombinedB, 1, 2), (Mode::Few, 1, 0)];
        let bpqs = keys.map(|key| Signer::bpqs(suite, xmss.slot, key));
        Self::new(suite, &Vec::from_iter([xmss].into_iter().chain(bpqs)))
    }

    /// The deepest BPQS signatures that must be provable.
    pub fn deepest(suite: impl Into<Suite>) -> Self {
        let suite = suite.into();
        let (height, blocks) = (PROVABLE_POSITION, PROVABLE_CERTIFICATES + 1);
        let (positions, slot) = (u32::from(height), 127);
        let deepest = [
            (Mode::Full, height, positions * blocks - 1),
            (Mode::Ext, 1, blocks - 1),
            (Mode::Few, height, positions),
            (Mode::Vers1, height, positions),
            (Mode::CombinedA, height, positions),
        ];
        Self::new(suite, &deepest.map(|key| Signer::bpqs(suite, slot, key)))
    }

    /// 40 signatures of both kinds at two slots, by members all over a committee of 70.
    pub fn scattered(suite: impl Into<Suite>) -> Self {
        let mut first = SampleOptions::new(70).first_signers(37);
        (first.suite, first.kind) = (suite.into(), SampleKind::Mixed);
        let mut second = first.clone();
        (second.slot, second.message) = (5, SampleMessage::Distinct);
        second.signers = Some(vec![3, 36, 69]);
        Self::sampled(&[first, second])
    }

    /// All signatures of some samples of one committee.
    pub fn sampled(options: &[SampleOptions]) -> Self {
        let samples = Vec::from_iter(options.iter().map(|one| hq_keys::sample(one).unwrap()));
        let members = samples[0].members.iter().map(|(kind, key)| Member::new(key.clone(), *kind));
        let committee = Committee::new(options[0].suite, members.collect()).unwrap();
        let all = samples.into_iter().flat_map(|sample| sample.signatures);
        let signatures = all.map(|one| ((one.slot, one.message, one.member as u32), one.bytes));
        Self::of(committee, signatures.collect())
    }

    /// As a planner has them.
    pub fn member_signatures(&self) -> Vec<MemberSignature<'_>> {
        let signers = self.statement.signers().zip(&self.signatures);
        signers
            .map(|((claim, member), bytes)| MemberSignature {
                about: (claim.slot, claim.message),
                member,
                bytes,
            })
            .collect()
    }

    pub fn signatures(&self) -> Vec<&[u8]> {
        self.signatures.iter().map(Vec::as_slice).collect()
    }

    /// A proof that has been seen to verify.
    pub fn prove(&self, system: ProofSystem, profile: Profile) -> Vec<u8> {
        let Self { statement, committee, .. } = self;
        let stark = system.prover.prove(statement, committee, &self.signatures(), profile).unwrap();
        assert!(system.verifier.verify(statement, &stark).unwrap() >= 120.0);
        stark
    }
}
