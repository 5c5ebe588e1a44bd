//! The protocol with no short cut, as a prover that can also cheat.
//!
//! It is also a second opinion. Its codewords, and the weights that a query puts on the folded
//! list, are those of the domain that `p3-binary-pcs` gives Plonky3's own WHIR.

use std::iter::zip;

use hq_binary::field::{Ext, F, limbs};
use hq_binary::hash::Digest;
use hq_binary::polynomial::{dot, eq_table, line};
use hq_binary::prover::Writer;
use hq_binary::whir::Round;
use hq_multilinear::multiproof::distinct;
use p3_binary_pcs::whir::BinaryWhirDomain;
use p3_commit::Encoder;
use p3_field::PrimeCharacteristicRing;
use p3_keccak::Keccak256Hash;
use p3_matrix::dense::RowMajorMatrix;
use p3_symmetric::CryptographicHasher;
use p3_whir::{WhirDomain, WhirQueryPoint};

use crate::Opening;

/// All else in the proof is consistent with the lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lie {
    /// Most leaves have one wrong symbol.
    FarWord,
    FalseSample,
    /// The list after the fold is another one with the same weighted sum.
    WrongFold,
    /// The nonce before the queries is one that does no work.
    NoWork,
}

struct Plain {
    writer: Writer,
    values: Vec<Ext>,
    weights: Vec<Ext>,
}

struct Tree {
    round: Round,
    leaves: Vec<Vec<F>>,
    /// From the leaves up.
    levels: Vec<Vec<Digest>>,
    lie: Option<Lie>,
}

/// The lie is told in the round with the index beside it.
pub fn prove(opening: &Opening, forgery: Option<(Lie, usize)>) -> Vec<u8> {
    let weights = eq_table(&opening.point, Ext::ONE);
    let cell = |at: usize| opening.cells.get(at).copied().unwrap_or_default().into();
    let values = (0..weights.len()).map(cell).collect();
    let mut plain = Plain { writer: Writer::default(), values, weights };
    let mut before = None;
    for (index, &round) in opening.whir.rounds().iter().enumerate() {
        let lie = forgery.filter(|forgery| forgery.1 == index).map(|forgery| forgery.0);
        let stripes = (index == 0).then(|| opening.whir.stripes());
        let tree = Tree::new(round, plain.encode(round, stripes), lie);
        let mut claims = vec![plain.commit(&tree)];
        if let Some(before) = before.replace(tree) {
            claims.extend(plain.query(&before));
        }
        plain.add(claims);
        plain.bind(round.fold, round.fold_work);
        if lie == Some(Lie::WrongFold) {
            zip(&mut plain.values, [1, 0]).for_each(|(value, at)| *value += plain.weights[at]);
        }
    }
    plain.writer.write_many(&plain.values);
    let claims = plain.query(&before.expect("a round"));
    plain.add(claims);
    plain.bind(opening.whir.closing_variables(), 0);
    plain.writer.to_bytes()
}

/// The hash of `docs/binary-commitment.md`, with no vector.
pub fn keccak(tag: &[u8; 4], message: &[F]) -> Digest {
    let bytes = message.iter().flat_map(|limb| limb.to_bits().to_le_bytes());
    let digest = Keccak256Hash.hash_iter(bytes.chain(*tag));
    std::array::from_fn(|at| F::from_le_bytes(digest[8 * at..][..8].try_into().unwrap()))
}

fn domain() -> BinaryWhirDomain {
    BinaryWhirDomain::default()
}

impl Plain {
    /// Only the first round has a number of `stripes`, and its symbols are single limbs.
    fn encode(&self, round: Round, stripes: Option<usize>) -> Vec<Vec<F>> {
        let matrix = RowMajorMatrix::new(self.values.clone(), 1 << round.log_stripe()).transpose();
        let (mut words, width) = (matrix.values, matrix.width);
        let Some(stripes) = stripes else {
            words.resize(width << round.depth(), Ext::ZERO);
            let padded = RowMajorMatrix::new(words, width);
            let encoded = domain().encode_extension_batch_padded(padded, round.log_inv_rate);
            let leaf = |row: &[Ext]| row.iter().copied().flat_map(limbs).collect();
            return encoded.values.chunks(width).map(leaf).collect();
        };
        let cells = RowMajorMatrix::new(words.iter().map(|&word| limbs(word)[0]).collect(), width);
        let encoded = domain().encode_batch(cells, round.log_inv_rate);
        encoded.values.chunks(width).map(|row| row[..stripes].into()).collect()
    }

    /// Returns the sample's weights.
    fn commit(&mut self, tree: &Tree) -> Vec<Ext> {
        self.writer.write_root(&tree.levels[tree.round.depth()][0]);
        self.writer.grind(tree.round.fold_work);
        let zeta = self.writer.draw();
        let point = Vec::from_iter((0..tree.round.variables).map(|k| zeta.exp_u64(1 << k)));
        let weights = eq_table(&point, Ext::ONE);
        let error = Ext::from_bool(tree.lie == Some(Lie::FalseSample));
        self.writer.write(dot(&self.values, &weights, error));
        weights
    }

    /// Returns each query's weights.
    fn query(&mut self, tree: &Tree) -> Vec<Vec<Ext>> {
        let Round { queries, query_work, .. } = tree.round;
        if tree.lie == Some(Lie::NoWork) {
            self.shirk(query_work);
        } else {
            self.writer.grind(query_work);
        }
        let depth = tree.round.depth();
        let drawn = self.writer.draw_indices(depth, queries);
        let indices = distinct(drawn.iter().copied());
        let leaves: Vec<_> = indices.iter().flat_map(|&at| tree.leaves[at].clone()).collect();
        self.writer.write_multiproof(&indices, &leaves, depth, |d, at| tree.levels[depth - d][at]);

        let weights = |index| {
            let variables = tree.round.log_stripe();
            let point = WhirDomain::<F, Ext>::query_point(&domain(), depth, variables, index);
            let WhirQueryPoint::Multilinear(point) = point else { panic!("an additive domain") };
            // Plonky3 has the top variable first.
            let double = |table: Vec<Ext>, &w: &F| table.iter().flat_map(|&t| [t, t * w]).collect();
            point.iter().fold(vec![Ext::ONE], double)
        };
        drawn.into_iter().map(weights).collect()
    }

    /// Sends a nonce that is short of only the last bit of work.
    fn shirk(&mut self, bits: usize) {
        let _ = self.writer.draw();
        let tries = (0..).map(|nonce| {
            let mut writer = self.writer.clone();
            writer.write_limbs(&[F::new(nonce)]);
            (limbs(writer.draw())[0].to_bits().trailing_zeros() as usize, writer)
        });
        self.writer = { tries }.find(|(zeros, _)| zeros + 1 == bits).expect("no end").1;
    }

    fn add(&mut self, claims: Vec<Vec<Ext>>) {
        let (delta, mut factor) = (self.writer.draw(), Ext::ONE);
        for claim in claims {
            factor *= delta;
            self.weights =
                zip(&self.weights, claim).map(|(&old, new)| old + factor * new).collect();
        }
    }

    fn bind(&mut self, count: usize, work: usize) {
        let at = |table: &[Ext], x: Ext| {
            let (low, high) = table.split_at(table.len() / 2);
            Vec::from_iter(zip(low, high).map(|(&low, &high)| line(low, high, x)))
        };
        let x = Ext::from(F::new(2));
        for _ in 0..count {
            let sum = |t| dot(&at(&self.values, t), &at(&self.weights, t), Ext::ZERO);
            let [at_zero, at_one, at_x] = [Ext::ZERO, Ext::ONE, x].map(sum);
            let quadratic = (at_x - line(at_zero, at_one, x)) / (x * x - x);
            self.writer.write_many(&[at_zero, quadratic]);
            self.writer.grind(work);
            let challenge = self.writer.draw();
            self.values = at(&self.values, challenge);
            self.weights = at(&self.weights, challenge);
        }
    }
}

impl Tree {
    fn new(round: Round, mut leaves: Vec<Vec<F>>, lie: Option<Lie>) -> Self {
        if lie == Some(Lie::FarWord) {
            let noise = &mut fastrand::Rng::with_seed(1);
            for leaf in leaves.chunks_mut(4).flat_map(|four| &mut four[1..]) {
                leaf[1] += F::new(noise.u64(1..));
            }
        }
        let mut levels = vec![Vec::from_iter(leaves.iter().map(|leaf| keccak(b"leaf", leaf)))];
        for (height, half) in (0..round.depth()).rev().map(|depth| 1 << depth).enumerate() {
            let children = |at: usize| [levels[height][at], levels[height][at + half]].concat();
            levels.push((0..half).map(|at| keccak(b"node", &children(at))).collect());
        }
        Self { round, leaves, levels, lie }
    }
}
