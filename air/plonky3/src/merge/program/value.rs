//! An extension-field value of the program being recorded.
//!
//! A product stays pending until it is used, so that it and a sum make one gate.

use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use hq_suites::koala::F;
use p3_field::{Algebra, PrimeCharacteristicRing};

use super::Wire;
use super::recorder::{constants, gate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Constant(F),
    Scaled(F, Wire),
    Product(Wire, Wire),
}

impl Value {
    /// The wire that holds it.
    pub fn wire(self) -> Wire {
        match self {
            Self::Constant(constant) => constants([constant, F::ZERO, F::ZERO]),
            Self::Scaled(F::ONE, wire) => wire,
            _ => self.plus(Self::ZERO),
        }
    }

    pub(super) fn factors(self) -> [Wire; 2] {
        match self {
            Self::Constant(_) => [Self::ONE.wire(), self.wire()],
            Self::Scaled(factor, wire) => [Self::Constant(factor).wire(), wire],
            Self::Product(a, b) => [a, b],
        }
    }

    fn plus(self, addend: Self) -> Wire {
        let [a, b] = self.factors();
        gate(a, b, addend.wire())
    }

    fn is_pending(self) -> bool {
        !matches!(self, Self::Constant(_) | Self::Scaled(F::ONE, _))
    }
}

impl Add for Value {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant(a), Self::Constant(b)) => Self::Constant(a + b),
            (Self::Constant(F::ZERO), value) | (value, Self::Constant(F::ZERO)) => value,
            (Self::Scaled(a, wire), Self::Scaled(b, same)) if wire == same => {
                Self::Scaled(a + b, wire)
            }
            _ if self.is_pending() => self.plus(other).into(),
            _ => other.plus(self).into(),
        }
    }
}

impl Mul for Value {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant(a), Self::Constant(b)) => Self::Constant(a * b),
            (Self::Constant(a), value) | (value, Self::Constant(a)) => match value {
                _ if a == F::ZERO => Self::ZERO,
                _ if a == F::ONE => value,
                Self::Scaled(b, wire) => Self::Scaled(a * b, wire),
                _ => Self::Scaled(a, value.wire()),
            },
            _ => Self::Product(self.wire(), other.wire()),
        }
    }
}

impl Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        self * Self::NEG_ONE
    }
}

impl Sub for Value {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

macro_rules! with_constants_and_in_place {
    ($($op:ident $method:ident $assign:ident $assign_method:ident),+) => {$(
        impl $op<F> for Value {
            type Output = Self;

            fn $method(self, other: F) -> Self {
                self.$method(Self::Constant(other))
            }
        }

        impl<T> $assign<T> for Value
        where
            Self: $op<T, Output = Self>,
        {
            fn $assign_method(&mut self, other: T) {
                *self = (*self).$method(other);
            }
        }
    )+};
}

with_constants_and_in_place! {
    Add add AddAssign add_assign, Sub sub SubAssign sub_assign, Mul mul MulAssign mul_assign
}

impl Sum for Value {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Product for Value {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}

impl From<F> for Value {
    fn from(constant: F) -> Self {
        Self::Constant(constant)
    }
}

impl From<Wire> for Value {
    fn from(wire: Wire) -> Self {
        Self::Scaled(F::ONE, wire)
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::ZERO
    }
}

impl PrimeCharacteristicRing for Value {
    type PrimeSubfield = F;

    const ZERO: Self = Self::Constant(F::ZERO);
    const ONE: Self = Self::Constant(F::ONE);
    const TWO: Self = Self::Constant(F::TWO);
    const NEG_ONE: Self = Self::Constant(F::NEG_ONE);

    fn from_prime_subfield(constant: F) -> Self {
        Self::Constant(constant)
    }
}

impl Algebra<F> for Value {}
