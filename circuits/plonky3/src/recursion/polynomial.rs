//! The polynomials that a verifier evaluates. A point's first coordinate is its top variable.

use hq_plonky3_air::merge::program::{Value, constants};
use hq_suites::koala::F;
use p3_field::{Field, PrimeCharacteristicRing};

/// The element whose powers are the extension field's basis.
pub fn generator() -> Value {
    constants([F::ZERO, F::ONE, F::ZERO]).into()
}

/// The polynomial with these coefficients, lowest first.
pub fn horner(coefficients: &[Value], at: Value) -> Value {
    coefficients.iter().rev().fold(Value::ZERO, |sum, &next| sum * at + next)
}

/// The multilinear polynomial that is one where two corners of the cube are the same.
pub fn equal(a: &[Value], b: &[Value]) -> Value {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(&a, &b)| (b.double() - F::ONE) * a + (Value::ONE - b)).product()
}

/// [`equal`], with corner number `index` for one side.
pub fn corner(index: usize, point: &[Value]) -> Value {
    let is_set = |i: usize| index >> (point.len() - 1 - i) & 1 == 1;
    point.iter().enumerate().map(|(i, &x)| if is_set(i) { x } else { Value::ONE - x }).product()
}

/// `…, x^4, x^2, x`.
pub fn squares(x: Value, count: usize) -> Vec<Value> {
    let mut squares: Vec<_> =
        std::iter::successors(Some(x), |x| Some(x.square())).take(count).collect();
    squares.reverse();
    squares
}

/// The multilinear polynomial that is `x^i` at corner `i`.
pub fn powers(x: Value, point: &[Value]) -> Value {
    squares(x, point.len())
        .iter()
        .zip(point)
        .map(|(&power, &r)| r * power + (Value::ONE - r))
        .product()
}

/// The multilinear polynomial with these values at the corners.
pub fn multilinear(values: &[Value], point: &[Value]) -> Value {
    values.iter().enumerate().map(|(index, &value)| value * corner(index, point)).sum()
}

/// A sumcheck's round polynomial, from its values at 0, 2, 3, … and its sum over 0 and 1.
pub fn round(sent: &[Value], sum: Value, at: Value) -> Value {
    let mut differences = [&[sent[0], sum - sent[0]], &sent[1..]].concat();
    for order in 1..differences.len() {
        for i in (order..differences.len()).rev() {
            differences[i] = differences[i] - differences[i - 1];
        }
    }
    // Newton's form.
    let top = differences.pop().unwrap_or_default();
    differences.into_iter().enumerate().rev().fold(top, |rest, (i, difference)| {
        let scale = F::from_usize(i + 1).inverse();
        rest * (at * scale - scale * F::from_usize(i)) + difference
    })
}
