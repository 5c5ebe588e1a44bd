//! A permutation's constraints, and the outline of them that Plonky3's symbolic builder gets.
//!
//! Plonky3 checks constraints on field elements. From its symbolic builder it takes only their
//! number and degree, and that they read one row, by walks that are quadratic in the partial rounds
//! and would be most of a verification. So that builder gets an outline: never derive constraints
//! from it.

use std::any::TypeId;

use hq_suites::koala::F;
use p3_air::symbolic::SymbolicExpression;
use p3_field::PrimeCharacteristicRing;

use super::Rounds;
use crate::Builder;

/// Who reads the outline. On field elements, both get the same constraints and messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Evaluates bus messages from it, as trees, so the outputs are exact and flat.
    Prover,
    /// Takes only the messages' widths and degrees from it, so the outputs have just their degree.
    Verifier,
}

#[derive(Clone, Copy)]
pub struct Constraints<'a, const W: usize> {
    pub(super) rounds: &'a Rounds<W>,
    pub(super) role: Role,
}

impl<const W: usize> Constraints<'_, W> {
    /// Constrains `checkpoints` to be the permutation of `input`, and returns its output.
    /// The outline takes `input` to be linear in the row's cells.
    #[inline(always)]
    pub fn eval<B: Builder>(
        self,
        builder: &mut B,
        input: [B::Expr; W],
        checkpoints: &[B::Var],
    ) -> [B::Expr; W] {
        if TypeId::of::<B::Expr>() == TypeId::of::<SymbolicExpression<F>>() {
            self.outline(builder, checkpoints)
        } else {
            self.constrain(builder, input, checkpoints)
        }
    }

    #[inline(always)]
    fn constrain<B: Builder>(
        self,
        builder: &mut B,
        input: [B::Expr; W],
        checkpoints: &[B::Var],
    ) -> [B::Expr; W] {
        let (mut state, mut columns) = (input, checkpoints.iter());
        self.rounds.run(&mut state, |computed| {
            let column = *columns.next().expect("a column for each checkpoint");
            // Else the forger picks an S-box's input, and so the hash's output.
            builder.assert_eq(std::mem::replace(computed, column.into()), column);
        });
        state
    }

    /// As many constraints as [`Self::constrain`], of its degree.
    fn outline<B: Builder>(self, builder: &mut B, checkpoints: &[B::Var]) -> [B::Expr; W] {
        let cube = |&cell: &B::Var| cell * cell * cell;
        let cubic = cube(&checkpoints[0]);
        checkpoints.iter().for_each(|_| builder.assert_zero(cubic.clone()));
        if self.role == Role::Verifier {
            return std::array::from_fn(|_| cubic.clone());
        }
        let last_round: Vec<_> = checkpoints[checkpoints.len() - W..].iter().map(cube).collect();
        let matrix: [[F; W]; W] = std::array::from_fn(|column| {
            let mut unit = std::array::from_fn(|row| F::from_bool(row == column));
            self.rounds.mix(&mut unit);
            unit
        });
        std::array::from_fn(|row| {
            let terms =
                last_round.iter().zip(&matrix).map(|(cube, column)| cube.clone() * column[row]);
            terms.sum()
        })
    }
}

#[cfg(test)]
mod tests {
    use hq_suites::KoalaSuite;
    use p3_air::symbolic::AirLayout;
    use p3_air::{AirBuilder, WindowAccess};
    use p3_lookup::InteractionSymbolicBuilder;

    use super::*;
    use crate::DEGREE;
    use crate::rounds::{NARROW_CHECKPOINTS, SuiteRounds, WIDE_CHECKPOINTS};

    fn outline_matches<const W: usize>(permutation: Constraints<'_, W>, checkpoints: usize) {
        let degrees = |exact: bool| {
            let layout = AirLayout { main_width: W + checkpoints, ..AirLayout::default() };
            let mut builder = InteractionSymbolicBuilder::<F>::new(layout);
            let main = builder.main();
            let (input, columns) = main.current_slice().split_at(W);
            let outputs = if exact {
                permutation.constrain(
                    &mut builder,
                    std::array::from_fn(|i| input[i].into()),
                    columns,
                )
            } else {
                permutation.outline(&mut builder, columns)
            };
            let all = builder.base_constraints().into_iter().chain(outputs);
            all.map(|one| one.degree_multiple()).collect::<Vec<_>>()
        };
        assert_eq!(degrees(true), degrees(false));
        assert_eq!(degrees(true), vec![DEGREE; checkpoints + W]);
    }

    #[test]
    fn the_outline_has_the_number_and_degree_of_the_constraints_and_outputs() {
        for rounds in KoalaSuite::ALL.iter().copied().map(SuiteRounds::of) {
            for role in [Role::Prover, Role::Verifier] {
                let (narrow, wide) = rounds.constraints(role);
                outline_matches(narrow, NARROW_CHECKPOINTS);
                outline_matches(wide, WIDE_CHECKPOINTS);
            }
        }
    }
}
