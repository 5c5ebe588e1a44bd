//! Times the layers alone: `cargo run --release -p hq-binary --example layers -- PERMUTATIONS`.

use std::array::from_fn;
use std::error::Error;
use std::time::Instant;

use hq_binary::channel::{Channel, Reader};
use hq_binary::field::{Ext, F};
use hq_binary::layers::{Batch, LaneClaim, Layers};
use hq_binary::polynomial::eq_range;
use hq_binary::prover::Writer;
use p3_field::PrimeCharacteristicRing;

fn main() -> Result<(), Box<dyn Error>> {
    let permutations = std::env::args().nth(1).and_then(|count| count.parse().ok());
    let permutations = permutations.ok_or("give the number of permutations")?;
    let (layers, mut random) = (Layers { permutations }, fastrand::Rng::with_seed(0));
    let inputs = (0..permutations).map(|_| from_fn(|_| random.u64(..))).collect();
    let mut word = || Ext::new(from_fn(|_| F::new(random.u64(..))));
    let point: Vec<_> = (0..layers.variables()).map(|_| word()).collect();

    let start = Instant::now();
    let batch = Batch::new(inputs);
    let permuting = start.elapsed();
    let rows = eq_range(&point, Ext::ONE, 0, permutations).into_iter().zip(batch.outputs());
    let value = rows.map(|(weight, output)| weight * F::new(output[0])).sum();
    let claim = LaneClaim { point, weights: from_fn(|lane| Ext::from_bool(lane == 0)), value };

    let (start, mut writer) = (Instant::now(), Writer::default());
    let proved = batch.prove(&mut writer, claim.clone());
    let (proof, proving) = (writer.to_bytes(), (permuting + start.elapsed()).as_secs_f64());

    let (start, mut channel) = (Instant::now(), Channel::new(Reader::new(&proof)));
    let verified = layers.verify(&mut channel, claim);
    let verifying = start.elapsed();
    assert_eq!((channel.backend.finish(), verified), (Ok(()), proved));
    println!(
        "proved in {proving:.3} s, {:.0} permutations/s; {} bytes; verified in {verifying:.2?}",
        permutations as f64 / proving,
        proof.len(),
    );
    Ok(())
}
