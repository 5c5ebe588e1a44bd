//! The layers against the permutation itself, and against forgers.

use std::array::from_fn;
use std::collections::BTreeSet;

use fastrand::Rng;
use p3_field::PrimeCharacteristicRing;
use p3_keccak::KeccakF;
use p3_symmetric::Permutation;

use super::keccak::{COLUMNS, ROTATIONS, ROUND_CONSTANTS, ROUNDS, moved};
use super::prover::Shape;
use super::{Batch, LANES, LaneClaim, Layers};
use crate::channel::{Channel, Reader, Refusal};
use crate::field::{Ext, F};
use crate::polynomial::{dot, evaluate};
use crate::prover::Writer;

type Lanes = [u64; LANES];

/// Why a proof is of no use to a forger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Caught {
    Check(&'static str),
    /// The verifier's caller sees this.
    FalseInputs,
}

/// Random inputs, and a random question about their outputs.
#[derive(Clone)]
struct Scene {
    inputs: Vec<Lanes>,
    point: Vec<Ext>,
    weights: [Ext; LANES],
}

impl Scene {
    fn new(permutations: usize) -> Self {
        let mut random = Rng::with_seed(permutations as u64);
        let inputs = (0..permutations).map(|_| from_fn(|_| random.u64(..))).collect();
        let mut word = || Ext::new(from_fn(|_| F::new(random.u64(..))));
        let point = (0..Layers { permutations }.variables()).map(|_| word()).collect();
        Self { inputs, point, weights: from_fn(|_| word()) }
    }

    fn claim(&self, outputs: &[Lanes]) -> LaneClaim<Ext> {
        let value = dot(&self.weights, &lanes_at(outputs, &self.point), Ext::ZERO);
        LaneClaim { point: self.point.clone(), weights: self.weights, value }
    }

    fn honest(&self) -> (LaneClaim<Ext>, Vec<u8>) {
        let batch = Batch::new(self.inputs.clone());
        let (claim, mut writer) = (self.claim(batch.outputs()), Writer::default());
        let proved = batch.prove(&mut writer, claim.clone());
        assert_eq!(self.verify(&claim, &writer.to_bytes()), Ok(proved), "of {}", self.inputs.len());
        (claim, writer.to_bytes())
    }

    /// Sends the lanes of `said`, and goes on with `batch`.
    fn prove(
        &self,
        said: &[Lanes],
        batch: Batch,
        depth: usize,
        constants: &[u64; ROUNDS],
    ) -> Vec<u8> {
        let (shape, mut writer) = (Shape::new(batch.inputs.len(), depth), Writer::default());
        writer.write_many(&lanes_at(said, &self.point));
        batch.prove_with(&mut writer, self.point.clone(), shape, constants);
        writer.to_bytes()
    }

    fn verify(&self, claim: &LaneClaim<Ext>, proof: &[u8]) -> Result<LaneClaim<Ext>, Caught> {
        let mut channel = Channel::new(Reader::new(proof));
        let inputs = Layers { permutations: self.inputs.len() }.verify(&mut channel, claim.clone());
        channel.backend.finish().map_err(|refusal| match refusal {
            Refusal::Check(check) => Caught::Check(check),
            Refusal::Length(_) => panic!("every proof here has the right length"),
        })?;
        let value = dot(&inputs.weights, &lanes_at(&self.inputs, &inputs.point), Ext::ZERO);
        if value == inputs.value { Ok(inputs) } else { Err(Caught::FalseInputs) }
    }
}

fn lanes_at(states: &[Lanes], point: &[Ext]) -> [Ext; LANES] {
    from_fn(|lane| {
        let values: Vec<_> = states.iter().map(|state| Ext::from(F::new(state[lane]))).collect();
        evaluate(&values, 0, point)
    })
}

fn permute(mut state: Lanes, constants: &[u64; ROUNDS]) -> Lanes {
    for constant in constants {
        let parity =
            |x: usize| state[x % 5..].iter().step_by(COLUMNS).fold(0, |sum, lane| sum ^ lane);
        let mut mixed = [0_u64; LANES];
        for lane in 0..LANES {
            let theta = state[lane] ^ parity(lane + 4) ^ parity(lane + 1).rotate_left(1);
            mixed[moved(lane)] = theta.rotate_left(ROTATIONS[lane] as u32);
        }
        let along = |lane: usize, by: usize| mixed[lane / 5 * 5 + (lane + by) % 5];
        state = from_fn(|lane| mixed[lane] ^ (!along(lane, 1) & along(lane, 2)));
        state[0] ^= constant;
    }
    state
}

#[test]
fn outputs_and_constants_are_those_of_keccak() {
    let batch = Batch::new(Scene::new(19).inputs);
    assert_eq!(batch.outputs().len(), 19);
    for (&input, &output) in batch.inputs().iter().zip(batch.outputs()) {
        assert_eq!(output, KeccakF.permute(input));
        assert_eq!(output, permute(input, &ROUND_CONSTANTS));
    }
}

#[test]
fn a_true_claim_leads_to_a_true_claim() {
    for permutations in [0, 1, 2, 3, 186, 511, 512, 513, 1025, 2048, 4097] {
        let (_, proof) = Scene::new(permutations).honest();
        assert_eq!(proof.len(), Layers { permutations }.words() * size_of::<Ext>());
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_large_true_claim_leads_to_a_true_claim() {
    for permutations in [65_536, 65_537, 193_000] {
        Scene::new(permutations).honest();
    }
}

#[test]
fn weights_coordinates_and_inputs_may_be_zero_or_one() {
    let mut scene = Scene::new(700);
    scene.weights = from_fn(|lane| Ext::from_bool(lane == 3));
    scene.point = (0..10).map(|bit| Ext::from_bool(bit % 3 == 0)).collect();
    scene.inputs[..300].fill([0; LANES]);
    scene.inputs[300..600].fill([u64::MAX; LANES]);
    scene.honest();
}

#[test]
fn the_proof_depends_on_neither_depth_nor_threads() {
    let scene = Scene::new(8200);
    let ((_, proof), batch) = (scene.honest(), Batch::new(scene.inputs.clone()));
    for (depth, threads) in [(4, 3), (6, 1), (8, 7)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let prove = || scene.prove(batch.outputs(), batch.clone(), depth, &ROUND_CONSTANTS);
        assert!(pool.install(prove) == proof, "depth {depth} on {threads} threads");
    }
}

#[test]
fn a_false_value_is_caught() {
    let scene = Scene::new(5);
    let (mut claim, proof) = scene.honest();
    claim.value += Ext::ONE;
    assert_eq!(scene.verify(&claim, &proof), Err(Caught::Check("the hashes' outputs")));
}

#[test]
fn a_false_output_is_caught() {
    let scene = Scene::new(300);
    let honest = Batch::new(scene.inputs.clone());
    for (at, lane, bit) in [(0, 0, 0), (137, 12, 31), (299, 24, 63)] {
        let mut forged = honest.clone();
        forged.outputs[at][lane] ^= 1 << bit;
        let claim = scene.claim(&forged.outputs);
        let proof = scene.prove(&forged.outputs, honest.clone(), 4, &ROUND_CONSTANTS);
        assert_eq!(scene.verify(&claim, &proof), Err(Caught::Check("a round of Keccak")));
        // These layers are true of other inputs.
        let proof = scene.prove(&forged.outputs, forged.clone(), 4, &ROUND_CONSTANTS);
        assert_eq!(scene.verify(&claim, &proof), Err(Caught::FalseInputs));
    }
}

#[test]
fn one_other_bit_of_input_is_caught() {
    let scene = Scene::new(40);
    let (claim, proof) = scene.honest();
    for bit in 0..64 {
        let mut other = scene.clone();
        other.inputs[bit % 40][bit % LANES] ^= 1 << bit;
        assert_eq!(other.verify(&claim, &proof), Err(Caught::FalseInputs), "bit {bit}");
    }
}

#[test]
fn a_wrong_constant_in_any_round_is_caught() {
    // There is no padding, which would be wrong as well.
    let scene = Scene::new(512);
    for round in 0..ROUNDS {
        let mut constants = ROUND_CONSTANTS;
        constants[round] ^= 1 << (round * 11 % 64);
        let outputs: Vec<_> =
            scene.inputs.iter().map(|&input| permute(input, &constants)).collect();
        let batch = Batch { inputs: scene.inputs.clone(), outputs: outputs.clone() };
        let proof = scene.prove(&outputs, batch, 4, &constants);
        let verdict = scene.verify(&scene.claim(&outputs), &proof);
        assert_eq!(verdict, Err(Caught::Check("a round of Keccak")), "round {round}");
    }
}

#[test]
fn a_changed_word_anywhere_is_caught() {
    let scene = Scene::new(3);
    let (claim, proof) = scene.honest();
    let change = |word: usize| {
        let mut proof = proof.clone();
        proof[word * size_of::<Ext>() + word % size_of::<Ext>()] ^= 1 << (word % 7);
        scene.verify(&claim, &proof).err().unwrap_or_else(|| panic!("word {word} is free"))
    };
    let caught: BTreeSet<_> = (0..Layers { permutations: 3 }.words()).map(change).collect();
    let checks = ["the hashes' outputs", "a round of Keccak", "the hashes' inputs"];
    assert_eq!(
        caught,
        checks.map(Caught::Check).into_iter().chain([Caught::FalseInputs]).collect()
    );
}

#[test]
fn padding_that_is_not_zero_is_caught() {
    let (scene, of_zero) = (Scene::new(100), KeccakF.permute([0_u64; LANES]));
    for at in [100, 511] {
        let mut inputs = scene.inputs.clone();
        inputs.resize(at + 1, [0; LANES]);

        // The true output of a row of padding, in place of zeros.
        let mut said = Batch::new(scene.inputs.clone()).outputs;
        said.resize(at + 1, [0; LANES]);
        said[at] = of_zero;
        let proof = scene.prove(&said, Batch::new(inputs.clone()), 4, &ROUND_CONSTANTS);
        assert_eq!(
            scene.verify(&scene.claim(&said), &proof),
            Err(Caught::Check("a round of Keccak"))
        );

        // A hidden permutation, less what the verifier adds for the padding.
        inputs[at][7] = 1;
        let batch = Batch::new(inputs);
        said[at] = from_fn(|lane| batch.outputs[at][lane] ^ of_zero[lane]);
        let proof = scene.prove(&said, batch, 4, &ROUND_CONSTANTS);
        assert_eq!(scene.verify(&scene.claim(&said), &proof), Err(Caught::FalseInputs));
    }
}

#[test]
fn the_error_is_below_2_to_the_minus_180() {
    assert_eq!(Layers { permutations: 1 << 18 }.degrees(), 50 * 18 + 841);
    assert!(Layers { permutations: 1 << 31 }.degrees() < 1 << (192 - 180));
}
