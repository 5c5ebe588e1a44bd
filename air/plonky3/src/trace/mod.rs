//! From a statement and its signatures to the rows of every table.

mod columns;
pub mod inspect;
mod settle;

use hq_statement::{Statement, UncheckedClaim};
use hq_suites::koala::bpqs::Step;
use hq_suites::koala::roster::{self, Roster};
use hq_suites::koala::{BATCH, F, Hasher, Key, wots, xmss};
use hq_suites::{InvalidSignature, Kind, KoalaSuite, ParseError};
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::records::{self, Records};
use super::{Table, bpqs, chain, hash, merge, path, statement};

/// One signer's key and decoded signature.
#[derive(Clone, Debug)]
pub struct Witness {
    pub key: Key,
    pub signature: Signature,
}

#[derive(Clone, Debug)]
pub enum Signature {
    Xmss(Box<xmss::Signature>),
    Bpqs(Vec<Step>),
}

/// The active rows of each table, in any order but for the statement's row 0.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub chain: Vec<chain::ChainStep<F>>,
    pub hash: Vec<hash::Call<F>>,
    pub wots: Vec<super::wots::Row<F>>,
    pub path: Vec<path::Row<F>>,
    pub bpqs: Vec<bpqs::Row<F>>,
    pub roster: Vec<super::roster::Row<F>>,
    pub statement: Vec<statement::Row<F>>,
    pub merge: merge::trace::Rows,
}

impl Rows {
    /// `witnesses` has one for each of [`Statement::signers`].
    pub fn new(
        suite: KoalaSuite,
        statement: &Statement,
        tree: &Roster,
        witnesses: &[Witness],
    ) -> Result<Self, InvalidSignature> {
        let hasher = suite.hasher();
        let signed: Vec<_> = statement.signers().map(|(claim, _)| claim).zip(witnesses).collect();
        let (parts, frame): (Result<Vec<Self>, _>, _) = rayon::join(
            || signed.par_chunks(BATCH).map(|batch| Self::of_signatures(hasher, batch)).collect(),
            || Self::of_statement(suite, statement, tree, witnesses),
        );
        let mut rows = frame?;
        rows.append(&parts?);
        rows.settle(suite);
        Ok(rows)
    }

    pub fn len(&self, table: Table) -> usize {
        match table {
            Table::Chain => self.chain.len(),
            Table::Hash => self.hash.len(),
            Table::Wots => self.wots.len(),
            Table::Path => self.path.len(),
            Table::Bpqs => self.bpqs.len(),
            Table::Roster => self.roster.len(),
            Table::Statement => self.statement.len(),
            Table::Link => self.merge.link.len(),
            Table::Constant => self.merge.constant.len(),
            Table::Arithmetic => self.merge.arithmetic.len(),
            Table::Sponge => self.merge.sponge.len(),
            Table::Draw => self.merge.draw.len(),
            Table::Query => self.merge.query.len(),
            Table::Leaf => self.merge.leaf.len(),
            Table::Branch => self.merge.branch.len(),
            Table::Child => self.merge.child.len(),
            Table::Inherited => self.merge.inherited.len(),
            Table::Merged => self.merge.merged.len(),
        }
    }

    /// The statement and roster tables.
    fn of_statement(
        suite: KoalaSuite,
        statement: &Statement,
        tree: &Roster,
        witnesses: &[Witness],
    ) -> Result<Self, ParseError> {
        let depth = roster::depth(statement.members as usize);
        let members = statement.signers().zip(witnesses).map(|((_, index), witness)| {
            let kind = match witness.signature {
                Signature::Xmss(_) => Kind::Xmss,
                Signature::Bpqs(_) => Kind::Bpqs,
            };
            statement::trace::member(kind, &witness.key, tree.node(depth, index as usize))
        });
        let (hasher, records) = (suite.hasher(), Records::new(statement)?);
        Ok(Self {
            statement: statement::trace::rows(hasher, &records, members),
            roster: super::roster::trace::rows(statement, tree),
            ..Self::default()
        })
    }

    fn of_signatures(
        hasher: &Hasher,
        batch: &[(&UncheckedClaim, &Witness)],
    ) -> Result<Self, InvalidSignature> {
        let (mut rows, mut checks, mut keys) = (Self::default(), Vec::new(), Vec::new());
        for &(UncheckedClaim { slot, message, .. }, Witness { key, signature }) in batch {
            match signature {
                Signature::Xmss(signature) => {
                    checks.push(xmss::XmssCheck { par: key.par, slot: *slot, message, signature });
                    keys.push(key);
                }
                Signature::Bpqs(steps) => {
                    let root =
                        bpqs::trace::push(&mut rows, hasher, key.par, (*slot, message), steps);
                    if root? != key.root {
                        return Err(InvalidSignature::WrongRoot);
                    }
                }
            }
        }
        for ((check, walk), key) in checks.iter().zip(xmss::walk(hasher, &checks)).zip(keys) {
            walk.check(key)?;
            rows.push_xmss(check, &walk)?;
        }
        chain::trace::invert(&mut rows.chain);
        Ok(rows)
    }

    pub fn push_xmss(
        &mut self,
        check: &xmss::XmssCheck<'_>,
        walk: &xmss::Walk,
    ) -> Result<(), InvalidSignature> {
        self.path.extend(path::trace::rows(check, walk));
        self.push_one_time(&check.wots(), &walk.wots, Some(check.slot))
    }

    pub fn push_one_time(
        &mut self,
        check: &wots::OneTimeCheck<'_>,
        walk: &wots::Walk,
        xmss_slot: Option<u32>,
    ) -> Result<(), InvalidSignature> {
        let digits = walk.digits.ok_or(InvalidSignature::NoCodeword)?;
        let wrap = records::context(&check.context).wrap;
        chain::trace::push_steps(&mut self.chain, &digits, &walk.steps, wrap);
        self.wots.push(super::wots::trace::row(check, walk, xmss_slot));
        Ok(())
    }

    /// Adds the rows that signatures have.
    pub fn append(&mut self, parts: &[Self]) {
        fn gather<T: Copy>(into: &mut Vec<T>, parts: &[Rows], table: impl Fn(&Rows) -> &Vec<T>) {
            into.reserve(parts.iter().map(|part| table(part).len()).sum());
            parts.iter().for_each(|part| into.extend_from_slice(table(part)));
        }
        gather(&mut self.chain, parts, |part| &part.chain);
        gather(&mut self.wots, parts, |part| &part.wots);
        gather(&mut self.path, parts, |part| &part.path);
        gather(&mut self.bpqs, parts, |part| &part.bpqs);
    }
}

/// The lowest `N` bits of `value`, least significant first.
pub fn bits<const N: usize>(value: u32) -> [F; N] {
    std::array::from_fn(|i| F::from_bool(value >> i & 1 == 1))
}
