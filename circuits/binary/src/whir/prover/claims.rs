//! The sumcheck of the polynomial times the claims' weights, top variable first.
//!
//! A claim's weights are a product with one factor for each variable, so it weighs every stripe
//! alike, up to a factor. While the stripes' variables are bound, one value for each claim thus
//! stands for a whole stripe, and no table of all the weights is needed.

use std::iter::zip;

use hq_multilinear::multiproof::distinct;
use p3_binary_dft::domain_point;
use p3_field::PrimeCharacteristicRing;

use super::columns::Columns;
use super::encode;
use crate::field::{Ext, F};
use crate::polynomial::{eq_table, line};
use crate::prover::Writer;
use crate::whir::Round;

/// What a claim gives the value of.
pub enum At {
    /// The multilinear polynomial, at the start of this point.
    Point(Vec<Ext>),
    /// The codeword, at this leaf.
    Leaf(usize),
}

/// Each claim, with the product of its factors for the variables that are bound.
pub struct Claims(Vec<(At, Ext)>);

impl Claims {
    pub fn new(point: &[Ext]) -> Self {
        Self(vec![(At::Point(point.into()), Ext::ONE)])
    }

    pub fn add(&mut self, writer: &mut Writer, claims: impl IntoIterator<Item = At>) {
        self.0.extend(zip(claims, writer.draw().powers().skip(1)));
    }

    /// Binds the variables that pick a stripe, and returns their challenges, lowest first.
    pub fn bind_stripes(
        &mut self,
        writer: &mut Writer,
        of: &Columns<'_>,
        round: &Round,
    ) -> Vec<Ext> {
        let indices = distinct(self.0.iter().filter_map(|(at, _)| match at {
            At::Point(_) => None,
            At::Leaf(index) => Some(*index),
        }));
        let (leaves, width) = (encode::leaves(of, &indices), of.all.len());
        let stripes = |(at, _): &(At, Ext)| {
            let mut stripes = match at {
                At::Point(point) => of.at_point(&point[..of.log_stripe]),
                At::Leaf(index) => {
                    let place = indices.partition_point(|other| other < index);
                    of.symbols(&leaves[place * width..][..width])
                }
            };
            stripes.resize(1 << round.fold, Ext::ZERO);
            stripes
        };
        let values = self.0.iter().map(stripes).collect();
        let weights =
            self.0.iter().map(|(at, scale)| at.weights(*scale, of.log_stripe, round.fold));
        let mut sumcheck = Sumcheck { values, weights: weights.collect() };
        let challenges = sumcheck.run(writer, round.fold_work);
        zip(&mut self.0, sumcheck.weights).for_each(|(claim, weights)| claim.1 = weights[0]);
        challenges
    }

    /// Binds every variable of the polynomial that was sent whole.
    pub fn close(self, writer: &mut Writer, closing: &[Ext]) {
        let mut sum = Ext::zero_vec(closing.len());
        for (at, scale) in self.0 {
            let weights = at.weights(scale, 0, closing.len().ilog2() as usize);
            zip(&mut sum, weights).for_each(|(sum, weight)| *sum += weight);
        }
        Sumcheck { values: vec![closing.into()], weights: vec![sum] }.run(writer, 0);
    }
}

impl At {
    /// `scale` times the factors for `count` variables from `first` on, at each of their indices.
    fn weights(&self, scale: Ext, first: usize, count: usize) -> Vec<Ext> {
        match self {
            Self::Point(point) => eq_table(&point[first..][..count], scale),
            Self::Leaf(index) => (first..first + count).fold(vec![scale], |mut table, level| {
                let (factor, half) = (domain_point::<F>(index >> level), table.len());
                table.extend_from_within(..);
                table[half..].iter_mut().for_each(|weight| *weight *= factor);
                table
            }),
        }
    }
}

/// Of the sum of the products of two lists of tables, which all have one length.
struct Sumcheck {
    values: Vec<Vec<Ext>>,
    weights: Vec<Vec<Ext>>,
}

impl Sumcheck {
    /// Returns the challenges, lowest first.
    fn run(&mut self, writer: &mut Writer, work: usize) -> Vec<Ext> {
        let mut challenges = Vec::new();
        while let half @ 1.. = self.values[0].len() / 2 {
            let (mut constant, mut quadratic) = (Ext::ZERO, Ext::ZERO);
            for (values, weights) in zip(&self.values, &self.weights) {
                for (low, high) in zip(0..half, half..) {
                    constant += values[low] * weights[low];
                    quadratic += (values[high] - values[low]) * (weights[high] - weights[low]);
                }
            }
            writer.write_many(&[constant, quadratic]);
            writer.grind(work);
            let challenge = writer.draw();
            for table in self.values.iter_mut().chain(&mut self.weights) {
                (0..half)
                    .for_each(|low| table[low] = line(table[low], table[half + low], challenge));
                table.truncate(half);
            }
            challenges.insert(0, challenge);
        }
        challenges
    }
}
