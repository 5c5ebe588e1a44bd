//! What signing and key generation cost, each as a ratio to its yardstick in the same run.
//!
//! Keys go in `HQ_BENCH_DIR`, by default `/dev/shm`, where a sync costs nothing.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use hq_keys::{KeyOptions, Password, Progress, Signer};
use hq_scheme::{Kind, Message, Signed, Suite, verify};
use hq_suites::koala::encoding::{self, CHAIN_END, CHAINS};
use hq_suites::koala::wots::{CAPACITY, LEAF_BLOCKS, leaf_block};
use hq_suites::koala::{F, Hasher, Key, NARROW, Packed, WIDE, bytes, concat, xmss};
use hq_suites::{KoalaSuite, TweakableHash};
use rayon::prelude::*;
use tempfile::TempDir;

const SLOTS: usize = 1 << 16;
const SIGNATURES: u32 = 500;
const ROUNDS: usize = 5;

fn main() {
    let state_home = scratch();
    hq_keys::set_state_home(&state_home);
    println!(
        "| Suite | Sign | Scalar verify | Ratio | `verify` | 65,536 slots | Permutations | Ratio |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for &suite in KoalaSuite::ALL {
        let signing = fastest(|| signing(suite)).map(|seconds| seconds * 1e6);
        let ([sign, scalar, lanes], [keygen, floor]) = (signing, fastest(|| generation(suite)));
        print!(
            "| `{}` | {sign:.0} µs | {scalar:.0} µs | {:.1} | {lanes:.0} µs ",
            Suite::from(suite),
            sign / scalar
        );
        println!("| {keygen:.2} s | {floor:.2} s | {:.2} |", keygen / floor);
    }
}

/// The least of each figure over several rounds: other load only ever adds time.
fn fastest<const N: usize>(round: impl Fn() -> [f64; N]) -> [f64; N] {
    (0..ROUNDS)
        .map(|_| round())
        .fold([f64::MAX; N], |best, new| std::array::from_fn(|at| best[at].min(new[at])))
}

fn timed<T>(total: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    *total += start.elapsed().as_secs_f64();
    result
}

fn scratch() -> TempDir {
    let memory = Some(PathBuf::from("/dev/shm")).filter(|folder| folder.is_dir());
    let parent = std::env::var_os("HQ_BENCH_DIR").map(PathBuf::from).or(memory);
    TempDir::new_in(parent.unwrap_or_else(std::env::temp_dir)).unwrap()
}

fn generate(suite: KoalaSuite, slots: u64) -> (TempDir, Signer) {
    let (folder, mut options) = (scratch(), KeyOptions::default());
    (options.suite, options.slots) = (suite.into(), Some(slots));
    let signer = Signer::generate(&folder, &options, &Password::none(), Progress::default());
    (folder, signer.unwrap())
}

/// Mean seconds to sign (journal and self-check included), and to verify without and with lanes.
fn signing(suite: KoalaSuite) -> [f64; 3] {
    let (_folder, mut signer) = generate(suite, SIGNATURES.into());
    let (key, mut totals) = (&signer.folder().public_key().clone(), [0.0; 3]);
    for slot in 0..SIGNATURES {
        let message = &Message::from([slot as u8; 32]);
        let signature = &timed(&mut totals[0], || signer.sign(slot, message)).unwrap().bytes;
        let signed = Signed { kind: Kind::Xmss, key, slot, message, signature };
        assert!(timed(&mut totals[1], || verify_scalar(suite.hasher(), &signed)));
        timed(&mut totals[2], || verify(suite.into(), &signed)).unwrap();
    }
    totals.map(|total| total / f64::from(SIGNATURES))
}

/// Verification one permutation at a time.
fn verify_scalar(hasher: &Hasher, signed: &Signed<'_>) -> bool {
    let (Key { root, par }, slot) = (&Key::of(signed.key).unwrap(), signed.slot);
    let xmss::Signature { mut wots, path } = xmss::Signature::decode(signed.signature).unwrap();
    let (context, message) =
        (xmss::context(slot), bytes::limbs_of_bytes(signed.message.as_bytes()));
    let hash = hasher.wide.compress(&context.message_input(par, &message, &wots.rho));
    let digits = encoding::codeword(&hash).unwrap();
    for (chain, value) in wots.values.iter_mut().enumerate() {
        for position in usize::from(digits[chain]) + 1..=CHAIN_END {
            *value = hasher.narrow.compress(&context.chain_input(par, chain, position, value));
        }
    }
    let mut state: [F; WIDE] = concat(&[&hasher.capacity]);
    for block in 0..LEAF_BLOCKS {
        state[CAPACITY..].copy_from_slice(&leaf_block(
            par,
            &context.leaf_tweak,
            &wots.values,
            block,
        ));
        hasher.wide.permute(&mut state);
    }
    let leaf = std::array::from_fn(|at| state[CAPACITY + at]);
    let parent = |node, (level, sibling)| {
        hasher.node_hash(hq_suites::xmss::parent(par, slot, level, &node, sibling))
    };
    path.iter().enumerate().fold(leaf, parent) == *root
}

/// Seconds for a whole key folder, and for the bare permutations of its chains, leaves and tree.
/// Those of the pseudorandom function count as overhead.
fn generation(suite: KoalaSuite) -> [f64; 2] {
    let (hasher, lanes) = (suite.hasher(), size_of::<Packed>() / size_of::<F>());
    let vector_of_slots = |_| {
        let (mut narrow, mut wide) = ([Packed::default(); NARROW], [Packed::default(); WIDE]);
        (0..CHAINS * CHAIN_END).for_each(|_| hasher.narrow.permute_packed(&mut narrow));
        (0..=LEAF_BLOCKS).for_each(|_| hasher.wide.permute_packed(&mut wide));
        black_box((&narrow, &wide));
    };
    let mut totals = [0.0; 2];
    timed(&mut totals[0], || generate(suite, SLOTS as u64));
    timed(&mut totals[1], || (0..SLOTS / lanes).into_par_iter().for_each(vector_of_slots));
    totals
}
