//! Makes `fixtures/vectors`, and checks that signing still gives the stored bytes.
//!
//! `HQ_WRITE_VECTORS=1` writes the files. Each verdict follows from how its case is made.

use hq_keys::testing::{self, Bpqs};
use hq_keys::{Fallback, Mode};
use hq_scheme::{
    Checkpoint, Kind, Message, PublicKey, Signed, Suite, encode_hex, verify_with_checkpoint,
};
use hq_suites::xmss::{self, XmssCheck};
use hq_suites::{Array, Family, HashTask, Key, SigningHash, goldilocks, koala, with_hash, wots};
use serde_json::{Value, json};

pub const SLOT: u32 = 70_000;

#[derive(Clone)]
pub struct Case {
    key: PublicKey,
    pub slot: u32,
    message: Message,
    pub signature: Vec<u8>,
    checkpoint: Option<Checkpoint>,
}

impl Case {
    pub fn xmss(suite: Suite, slot: u32) -> Self {
        let (key, signature) = testing::xmss(suite, 1, slot, &message());
        Self::new(key, slot, signature)
    }

    pub fn new(key: PublicKey, slot: u32, signature: Vec<u8>) -> Self {
        Self { key, slot, message: message(), signature, checkpoint: None }
    }

    pub fn json(&self, name: &str, valid: bool) -> Value {
        let mut case = json!({
            "name": name, "valid": valid, "public_key": self.key, "slot": self.slot,
            "message": self.message, "signature": encode_hex(&self.signature),
        });
        self.checkpoint.iter().for_each(|known| case["checkpoint"] = json!(known.to_string()));
        case
    }

    pub fn broken(&self, name: &str, change: impl FnOnce(&mut Self)) -> Value {
        let mut case = self.clone();
        change(&mut case);
        case.json(name, false)
    }

    /// What must fail for every kind of key.
    pub fn common_faults(&self) -> [Value; 5] {
        [
            self.broken("other-slot", |case| case.slot ^= 1 << 31),
            self.broken("other-message", |case| case.message = [0; 32].into()),
            self.broken("last-digest-changed", |case| {
                *case.signature.iter_mut().nth_back(3).unwrap() ^= 1
            }),
            self.broken("byte-missing", |case| case.signature.truncate(case.signature.len() - 1)),
            self.broken("byte-added", |case| case.signature.push(0)),
        ]
    }

    fn element_plus_p(&self, suite: Suite) -> Value {
        self.broken("element-plus-p", |case| match Family::of(suite) {
            Family::Koala(_) => {
                let word = case.signature[40..].first_chunk_mut().unwrap();
                *word = (u32::from_le_bytes(*word) + koala::P).to_le_bytes();
            }
            // Hardly any element has room for p on top, so this one is 0 plus p.
            Family::Goldilocks => {
                *case.signature.last_chunk_mut().unwrap() = goldilocks::P.to_le_bytes();
            }
            Family::Keccak => unreachable!("it has no field"),
        })
    }
}

pub fn message() -> Message {
    std::array::from_fn(|at| 0xe0 + at as u8).into()
}

fn bpqs_key(suite: Suite, mode: Mode, fallback: Fallback) -> Bpqs {
    Bpqs::new(suite, 1, (mode, if mode == Mode::Ext { 1 } else { 2 }), (fallback, SLOT..=SLOT))
}

fn bpqs_case(suite: Suite, mode: Mode, fallback: Fallback, index: u32) -> Case {
    let mut key = bpqs_key(suite, mode, fallback);
    Case::new(key.public_key(), SLOT, key.sign(index, SLOT, &message()))
}

/// From an XMSS signature, one whose every hash is right and whose digits miss the target sum.
struct WrongSum(Case);

impl HashTask for WrongSum {
    type Output = Case;

    fn run<H: SigningHash>(self, hash: &H) -> Case {
        let (par, message) = (Key::<H>::of(&self.0.key).unwrap().par, &[0; 32].into());
        let signature = xmss::Signature::<H>::decode(&self.0.signature).unwrap();
        let check = XmssCheck { par, slot: SLOT, message, signature: &signature };
        let digits = H::digits(&xmss::walk(hash, &[check])[0].wots.hash).unwrap();
        let values = Array::from_fn(|chain| {
            let rest = usize::from(digits[chain]) + 1..=H::CHAIN_END;
            rest.fold(signature.wots.values[chain], |value, position| {
                let input = H::chain_input(&par, &check.wots().context, chain, position, &value);
                hash.chain_hashes(&[input])[0]
            })
        });
        // With no codeword, a walk takes the values for the chains' ends.
        let wots = wots::Signature { values, ..signature.wots };
        let ends = XmssCheck { signature: &xmss::Signature { wots, ..signature }, ..check };
        let key = Key::<H> { root: xmss::walk(hash, &[ends])[0].nodes[xmss::HEIGHT], par };
        Case { message: *message, ..Case::new(key.into(), SLOT, signature.encode()) }
    }

    fn run_keccak(self) -> Case {
        unreachable!("its cases are made in `keccak`")
    }
}

fn xmss_cases(suite: Suite) -> Vec<Value> {
    let slots =
        [("first-slot", 0), ("tweak-carries", 127), ("typical", SLOT), ("last-slot", u32::MAX)];
    let mut cases = slots.map(|(name, slot)| Case::xmss(suite, slot).json(name, true)).to_vec();
    let good = Case::xmss(suite, SLOT);
    let path_at = usize::from(good.signature[0]);
    cases.extend(good.common_faults());
    cases.push(good.element_plus_p(suite));
    cases.extend([
        good.broken("sibling-changed", |case| case.signature[path_at + 4] ^= 1),
        good.broken("wrong-offset", |case| case.signature[path_at] = 5),
        with_hash(suite, WrongSum(good.clone())).json("wrong-sum-with-consistent-hashes", false),
        bpqs_case(suite, Mode::Full, Fallback::Xmss, 0).json("bpqs-signature", false),
    ]);
    cases
}

fn bpqs_cases(suite: Suite) -> Vec<Value> {
    let case = |mode, index| bpqs_case(suite, mode, Fallback::Xmss, index);
    let valid = |(mode, index)| case(mode, index).json(&format!("{mode}-index-{index}"), true);
    let mut cases = [
        (Mode::Few, 0),
        (Mode::Few, 2),
        (Mode::Ext, 1),
        (Mode::Full, 3),
        (Mode::Vers1, 2),
        (Mode::CombinedA, 1),
        (Mode::CombinedB, 0),
        (Mode::CombinedB, 3),
        (Mode::CombinedC, 3),
    ]
    .map(valid)
    .to_vec();
    cases.push(bpqs_case(suite, Mode::Vers1, Fallback::SlhDsa, 2).json("vers1-slh-dsa", true));

    let first = case(Mode::Full, 0);
    let Case { key, slot, message, signature, .. } = &first;
    let signed = Signed { kind: Kind::Bpqs, key, slot: *slot, message, signature };
    let checkpoint = verify_with_checkpoint(suite, &signed, None).ok();
    let mut full = bpqs_key(suite, Mode::Full, Fallback::Xmss);
    let signature = full.sign_below(checkpoint.as_ref(), 1, SLOT, message);
    let short = Case { checkpoint, signature, ..first.clone() };
    cases.push(short.json("shortened", true));

    cases.extend(first.common_faults());
    cases.push(first.element_plus_p(suite));
    cases.extend([
        short.broken("shortened-without-checkpoint", |case| case.checkpoint = None),
        first.broken("join-as-last-leaf", |case| (case.signature[1], case.signature[3]) = (1, 1)),
        case(Mode::CombinedB, 0).broken("other-side", |case| case.signature[2] = 1),
        case(Mode::Ext, 1).broken("certificate-changed", |case| case.signature[1600] ^= 1),
        Case::xmss(suite, SLOT).json("xmss-signature", false),
    ]);
    cases
}

#[test]
fn signing_gives_the_stored_vectors() {
    for &suite in Suite::ALL {
        for &kind in suite.kinds() {
            let cases = match (suite, kind) {
                (Suite::Keccak, _) => crate::keccak::cases(),
                (_, Kind::Xmss) => xmss_cases(suite),
                _ => bpqs_cases(suite),
            };
            let name = format!("vectors/{suite}/{kind}.json");
            let path = hq_testkit::fixture(&name);
            let made = json!({"suite": suite, "kind": kind, "cases": cases});
            if std::env::var_os("HQ_WRITE_VECTORS").is_some() {
                std::fs::write(&path, format!("{made:#}\n")).unwrap();
            }
            let stored: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            assert!(made == stored, "{name} differs");
        }
    }
}
