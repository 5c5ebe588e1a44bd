//! Chains, hashes and time of the generic Winternitz scheme, beside published figures.

use std::cell::Cell;
use std::time::Instant;

use hq_keys::OneTimeKey;
use hq_scheme::winternitz::{
    ChainHash, Checksum, Encoding, Poseidon, Sha256, Sha384, TargetSum, Winternitz,
};
use hq_scheme::{Message, Suite};

const MESSAGE_BITS: usize = 155;
const SIGNATURES: u32 = 300;
/// Chunk bits, then chains and mean chain hashes to sign, for the checksum and the target sum, from
/// table 3 of "Towards Threshold Hash-Based Signatures for Post-Quantum Distributed Validators".
const PUBLISHED: [(usize, [(usize, u32); 2]); 4] = [
    (1, [(163, 81), (155, 78)]),
    (2, [(82, 123), (78, 117)]),
    (4, [(42, 303), (39, 293)]),
    (8, [(22, 2676), (20, 2550)]),
];

fn main() {
    println!("| Encoding | Chunk bits | Chains | Chain hashes to sign | Published | Difference |");
    println!("|---|---|---|---|---|---|");
    for (bits, [published, _]) in PUBLISHED {
        count("Checksum", bits, Checksum::new(bits, MESSAGE_BITS).unwrap(), published);
    }
    for (bits, [_, published]) in PUBLISHED {
        count("Target sum", bits, TargetSum::new(bits, MESSAGE_BITS).unwrap(), published);
    }
    println!("\n| Hash | Chunk bits | Bytes | Make | Sign | Verify |\n|---|---|---|---|---|---|");
    for bits in [2, 4] {
        time("SHA-256", bits, Sha256);
        time("SHA-384", bits, Sha384);
        time("Poseidon2", bits, Poseidon::new(Suite::Poseidon2).unwrap());
    }
}

fn count(name: &str, bits: usize, encoding: impl Encoding, (chains, hashes): (usize, u32)) {
    let hash = Counting { inner: Poseidon::new(Suite::Poseidon2).unwrap(), steps: Cell::new(0) };
    let scheme = Winternitz::new(hash, encoding).unwrap();
    for _ in 0..SIGNATURES {
        OneTimeKey::generate(&scheme).unwrap().sign(&Message::from([1; 32]));
    }
    let mean = f64::from(scheme.hash().steps.get()) / f64::from(SIGNATURES);
    let (found, difference) =
        (scheme.encoding().chains(), 100.0 * (mean / f64::from(hashes) - 1.0));
    println!("| {name} | {bits} | {found} | {mean:.1} | {chains}, {hashes} | {difference:+.1}% |");
}

/// The checksum encoding of the whole message hash.
fn time<H: ChainHash>(name: &str, bits: usize, hash: H) {
    let scheme = Winternitz::new(hash, Checksum::new(bits, H::MESSAGE_BITS).unwrap()).unwrap();
    let (message, mut bytes, mut totals) = (&Message::from([1; 32]), 0, [0.0; 3]);
    for _ in 0..SIGNATURES {
        let mut clock = Instant::now();
        let mut lap = |at: usize| {
            totals[at] += std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();
        };
        let key = OneTimeKey::generate(&scheme).unwrap();
        let public_key = key.public_key();
        lap(0);
        let signature = key.sign(message);
        lap(1);
        scheme.verify(&public_key, message, &signature).unwrap();
        lap(2);
        bytes = signature.len();
    }
    let [make, sign, verify] = totals.map(|total| total * 1e6 / f64::from(SIGNATURES));
    println!("| {name} | {bits} | {bytes} | {make:.0} µs | {sign:.0} µs | {verify:.0} µs |");
}

/// A hash that counts its chain steps.
struct Counting<H> {
    inner: H,
    steps: Cell<u32>,
}

impl<H: ChainHash> ChainHash for Counting<H> {
    type Digest = H::Digest;
    const BYTES: usize = H::BYTES;
    const MESSAGE_BITS: usize = H::MESSAGE_BITS;

    fn sample(&self, random: &[u8; 128]) -> H::Digest {
        self.inner.sample(random)
    }

    fn encode(&self, digest: &H::Digest, out: &mut Vec<u8>) {
        self.inner.encode(digest, out);
    }

    fn decode(&self, bytes: &[u8]) -> Option<H::Digest> {
        self.inner.decode(bytes)
    }

    fn step(&self, par: &H::Digest, chain: u16, position: u8, before: &H::Digest) -> H::Digest {
        self.steps.update(|steps| steps + 1);
        self.inner.step(par, chain, position, before)
    }

    fn root(&self, par: &H::Digest, ends: &[H::Digest]) -> H::Digest {
        self.inner.root(par, ends)
    }

    fn message(&self, par: &H::Digest, rho: &H::Digest, message: &Message) -> Option<Vec<u8>> {
        self.inner.message(par, rho, message)
    }
}
