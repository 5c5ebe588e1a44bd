//! BPQS in every mode: sizes, checkpoints, provable depth, and what the verifier must refuse.

use hq_keys::testing::{self, Bpqs};
use hq_keys::{Fallback, Mode};
use hq_scheme::{
    Checkpoint, InvalidSignature, Kind, Message, PublicKey, Signed, Suite, Unprovable, provable,
    verify, verify_with_checkpoint,
};
use hq_suites::koala::bpqs::{Address, Domain, Signature, Step, certificate_message};
use hq_suites::koala::{Key, bytes};
use hq_suites::{HashTask, KoalaSuite, SigningHash, bpqs, with_hash};

const SUITE: Suite = Suite::Poseidon2;
const KOALA_SUITE: KoalaSuite = KoalaSuite::of(SUITE).unwrap();
const SLOT: u32 = 0x0102_0304;
const HEADER: usize = 8;
const WOTS: usize = 1500;
const DIGEST: usize = 32;

static MESSAGE: std::sync::LazyLock<Message> = std::sync::LazyLock::new(|| [5; 32].into());

fn key(mode: Mode, height: u8) -> Bpqs {
    Bpqs::new(SUITE, 1, (mode, height), (Fallback::Xmss, SLOT..=SLOT))
}

fn signed<'a>(key: &'a PublicKey, signature: &'a [u8]) -> Signed<'a> {
    Signed { kind: Kind::Bpqs, key, slot: SLOT, message: &MESSAGE, signature }
}

/// A signature's bytes, made again from its steps.
struct Reencode<'a>(&'a [u8]);

impl HashTask for Reencode<'_> {
    type Output = Vec<u8>;

    fn run<H: SigningHash>(self, _: &H) -> Vec<u8> {
        bpqs::Signature::<H>::whole(bpqs::steps(self.0).unwrap()).encode()
    }

    fn run_keccak(self) -> Vec<u8> {
        unreachable!("it has no BPQS keys")
    }
}

#[test]
fn every_mode_signs_with_each_of_its_keys_and_for_nothing_else() {
    let suites = Suite::ALL.iter().filter(|suite| suite.kinds().contains(&Kind::Bpqs));
    for (&suite, &mode) in suites.flat_map(|one| Mode::ALL.iter().map(move |m| (one, m))) {
        let height = if mode == Mode::Ext { 1 } else { 2 };
        let mut key = Bpqs::new(suite, 1, (mode, height), (Fallback::Xmss, SLOT..=SLOT));
        let public = key.public_key();
        for index in 0..if mode == Mode::Few { 3 } else { 6 } {
            let signature = key.sign(index, SLOT, &MESSAGE);
            let good = signed(&public, &signature);
            assert_eq!(verify(suite, &good), Ok(()), "{suite} {mode} {index}");
            assert_eq!(provable(suite, Kind::Bpqs, &signature), Ok(()));
            assert_eq!(with_hash(suite, Reencode(&signature)), signature);
            for bad in [
                Signed { slot: SLOT ^ 1, ..good },
                Signed { slot: SLOT ^ 1 << 31, ..good },
                Signed { message: &[6; 32].into(), ..good },
                Signed { kind: Kind::Xmss, ..good },
            ] {
                assert!(verify(suite, &bad).is_err());
            }
        }
    }
}

/// Figure 6 of "Blockchained Post-Quantum Signatures" (Chalkias et al.).
#[test]
fn sizes_follow_the_papers_curve() {
    let size = |key: &mut Bpqs, index| key.sign(index, SLOT, &MESSAGE).len() - HEADER;
    let mut few = key(Mode::Few, 32);
    for j in 0..32 {
        assert_eq!(size(&mut few, j), WOTS + (j as usize + 1) * DIGEST);
    }
    assert_eq!(size(&mut few, 32), WOTS + 32 * DIGEST);
    for (mode, height) in [(Mode::Few, 5), (Mode::Ext, 1), (Mode::Full, 5), (Mode::Vers1, 5)] {
        assert_eq!(size(&mut key(mode, height), 0), WOTS + DIGEST, "{mode}");
    }
    // Each certificate also names its position, in one byte.
    assert_eq!(size(&mut key(Mode::Ext, 1), 3), 4 * (WOTS + DIGEST) + 3);
    assert_eq!(size(&mut key(Mode::Full, 5), 5), 2 * WOTS + 6 * DIGEST + 1);
    assert_eq!(size(&mut key(Mode::Vers1, 5), 5), 52 + 2536 + 5 * DIGEST);
    assert_eq!(size(&mut key(Mode::CombinedB, 5), 0), WOTS + 2 * DIGEST);
}

#[test]
fn no_byte_can_be_changed_added_or_removed() {
    for (mode, index) in [(Mode::Full, 3), (Mode::CombinedA, 2), (Mode::CombinedC, 3)] {
        let mut key = key(mode, 2);
        let (public, good) = (key.public_key(), key.sign(index, SLOT, &MESSAGE));
        let refused = |bytes: &[u8]| verify(SUITE, &signed(&public, bytes)).is_err();
        let header = (0..HEADER).flat_map(|at| (1..=255).map(move |change| (at, change)));
        for (at, change) in header.chain((HEADER..good.len()).map(|at| (at, 1 << (at % 7)))) {
            let mut bad = good.clone();
            bad[at] ^= change;
            assert!(refused(&bad), "{mode}: byte {at} ^ {change}");
        }
        assert!((0..good.len()).all(|length| refused(&good[..length])));
        assert!(refused(&[&good[..], &[0]].concat()));
    }
}

#[test]
fn a_key_signs_only_in_its_own_role() {
    let (keys, at) = (testing::Wots::new(KOALA_SUITE, 2), Address::default());
    let public = |root| PublicKey::from(Key { root, par: keys.par() });
    let accepts = |root, steps| {
        verify(SUITE, &signed(&public(root), &Signature::whole(steps).encode())).is_ok()
    };
    let limbs = bytes::limbs_of_bytes(MESSAGE.as_bytes());
    let (as_message, as_fallback) = (at.message_context(SLOT), at.certificate_context());

    let last = |at, context| Step::Last { at, wots: Box::new(keys.sign(context, &limbs)) };
    assert!(accepts(keys.leaf(&as_message), vec![last(at, &as_message)]), "a bare leaf is a key");
    assert!(!accepts(keys.leaf(&as_fallback), vec![last(at, &as_fallback)]));

    let below = Address { block: 1, ..at };
    let context = below.message_context(SLOT);
    let root = certificate_message(&keys.leaf(&context));
    let certified = |by| {
        vec![last(below, &context), Step::Certify { at, wots: Box::new(keys.sign(by, &root)) }]
    };
    assert!(accepts(keys.leaf(&as_fallback), certified(&as_fallback)));
    assert!(!accepts(keys.leaf(&as_message), certified(&as_message)));

    // The same two digests under another kind of node.
    let (leaf, next) = (keys.leaf(&as_message), keys.leaf(&context));
    let join = || vec![Step::Join { at, wots: Box::new(keys.sign(&as_message, &limbs)), next }];
    let node = |domain| KOALA_SUITE.hasher().node(&keys.par(), &at.tweak(domain), &leaf, &next);
    assert!(accepts(node(Domain::Node), join()));
    assert!(!accepts(node(Domain::Pair), join()) && !accepts(node(Domain::Foreign), join()));
}

#[test]
fn a_checkpoint_keeps_the_thousandth_signature_short() {
    let mut key = key(Mode::Full, 8);
    let (public, mut known) = (key.public_key(), None);
    for index in 0..=1000 {
        let signature = key.sign_below(known.as_ref(), index, SLOT, &MESSAGE);
        assert_eq!(signature.len() / WOTS, if index > 0 && index % 8 == 0 { 2 } else { 1 });
        assert!(signature.len() % WOTS <= HEADER + 6 + DIGEST);
        let next = verify_with_checkpoint(SUITE, &signed(&public, &signature), known.as_ref());
        known = Some(next.unwrap().to_string().parse::<Checkpoint>().unwrap());
    }
}

#[test]
fn a_shortened_signature_needs_its_own_checkpoint() {
    let (mut key, mut other) = (key(Mode::Full, 4), key(Mode::Full, 5));
    let learn = |key: &mut Bpqs, index| {
        let signature = key.sign(index, SLOT, &MESSAGE);
        verify_with_checkpoint(SUITE, &signed(&key.public_key(), &signature), None).unwrap()
    };
    let (public, known) = (key.public_key(), learn(&mut key, 1));
    let short = key.sign_below(Some(&known), 6, SLOT, &MESSAGE);
    let check = |bytes: &[u8], known| verify_with_checkpoint(SUITE, &signed(&public, bytes), known);
    let (later, foreign) = (learn(&mut key, 2), learn(&mut other, 1));
    assert_eq!(check(&short, Some(&known)), Ok(learn(&mut key, 6)));
    assert_eq!(check(&short, None), Err(InvalidSignature::NeedsCheckpoint));
    assert_eq!(check(&short, Some(&later)), Err(InvalidSignature::NeedsCheckpoint));
    assert_eq!(check(&short, Some(&foreign)), Err(InvalidSignature::ForeignCheckpoint));
    assert_eq!(verify(SUITE, &signed(&public, &short)), Err(InvalidSignature::NeedsCheckpoint));
    assert_eq!(provable(SUITE, Kind::Bpqs, &short), Err(Unprovable::Shortened));
    let mut forged = short.clone();
    *forged.last_mut().unwrap() ^= 1;
    assert!(check(&forged, Some(&known)).is_err());
    // A signature above the checkpoint cannot be shortened, and is whole.
    assert_eq!(key.sign_below(Some(&known), 0, SLOT, &MESSAGE), key.sign(0, SLOT, &MESSAGE));
}

#[test]
fn depth_is_provable_up_to_its_limits_and_valid_beyond() {
    let too_deep = |position, certificates| Err(Unprovable::TooDeep { position, certificates });
    for (mode, height, index, expected) in [
        (Mode::Few, 255, 64, Ok(())),
        (Mode::Few, 255, 65, too_deep(65, 0)),
        (Mode::Few, 255, 255, too_deep(255, 0)),
        (Mode::Full, 64, 575, Ok(())),
        (Mode::Full, 64, 576, too_deep(64, 9)),
        (Mode::Full, 65, 65, too_deep(65, 1)),
    ] {
        let mut key = key(mode, height);
        let signature = key.sign(index, SLOT, &MESSAGE);
        assert_eq!(verify(SUITE, &signed(&key.public_key(), &signature)), Ok(()));
        assert_eq!(provable(SUITE, Kind::Bpqs, &signature), expected);
    }
}

#[test]
fn slh_dsa_verifies_but_is_not_provable() {
    let mut key = Bpqs::new(SUITE, 1, (Mode::CombinedC, 2), (Fallback::SlhDsa, 0..=0));
    let (public, signature) = (key.public_key(), key.sign(3, SLOT, &MESSAGE));
    let good = signed(&public, &signature);
    assert_eq!(verify(SUITE, &good), Ok(()));
    assert_eq!(verify(SUITE, &Signed { slot: 0, ..good }), Err(InvalidSignature::SlhDsa));
    assert_eq!(provable(SUITE, Kind::Bpqs, &signature), Err(Unprovable::SlhDsa));
}
