//! Multilinear and univariate polynomials, for the verifier and for the prover's small sums.
//!
//! Coordinate `i` of a point belongs to bit `i` of an index.

use crate::Ring;

/// `start` plus the products of `left` and `right`, as far as both go.
pub fn dot<V: Ring>(left: &[V], right: &[V], start: V) -> V {
    left.iter().zip(right).fold(start, |sum, (&a, &b)| a.mul_add(b, sum))
}

/// The line through `at_zero` and `at_one`, at `x`.
pub fn line<V: Ring>(at_zero: V, at_one: V, x: V) -> V {
    (at_one - at_zero).mul_add(x, at_zero)
}

/// The polynomial with these coefficients, lowest first, at `x`.
pub fn horner<V: Ring>(coefficients: &[V], x: V) -> V {
    let sum = coefficients.iter().rev().copied().reduce(|high, low| high.mul_add(x, low));
    sum.unwrap_or_else(V::zero)
}

/// The multilinear polynomial that is 1 where two bits are equal, and 0 where they differ.
pub fn eq<V: Ring>(a: V, b: V) -> V {
    (a + a - V::one()).mul_add(b, V::one() - a)
}

/// [`eq`] of two points, over as many coordinates as both have.
pub fn eq_points<V: Ring>(a: &[V], b: &[V]) -> V {
    a.iter().zip(b).fold(V::one(), |product, (&a, &b)| product * eq(a, b))
}

/// `scale` times [`eq_points`] of `point` and each index.
pub fn eq_table<V: Ring>(point: &[V], scale: V) -> Vec<V> {
    let mut table = Vec::with_capacity(1 << point.len());
    table.push(scale);
    for &coordinate in point {
        for low in 0..table.len() {
            let high = table[low] * coordinate;
            table[low] = table[low] - high;
            table.push(high);
        }
    }
    table
}

/// The entries `start..start + count` of [`eq_table`], at a cost that follows `count`.
pub fn eq_range<V: Ring>(point: &[V], scale: V, start: usize, count: usize) -> Vec<V> {
    if count == 0 {
        return Vec::new();
    }
    let low_bits = count.ilog2() as usize / 2;
    if low_bits == 0 {
        return (start..start + count).map(|index| eq_index(point, scale, index)).collect();
    }
    let (first, last) = (start >> low_bits, (start + count - 1) >> low_bits);
    let high = eq_range(&point[low_bits..], scale, first, last + 1 - first);
    let low = eq_table(&point[..low_bits], V::one());
    (start..start + count).map(|at| high[(at >> low_bits) - first] * low[at % low.len()]).collect()
}

/// One entry of [`eq_table`].
pub fn eq_index<V: Ring>(point: &[V], scale: V, index: usize) -> V {
    point.iter().enumerate().fold(scale, |product, (bit, &coordinate)| {
        product * if index >> bit & 1 == 1 { coordinate } else { V::one() - coordinate }
    })
}

/// The multilinear polynomial at `point` that has `values` from index `start` on, and zeros elsewhere.
pub fn evaluate<V: Ring>(values: &[V], start: usize, point: &[V]) -> V {
    let low_bits = (values.len().max(1).ilog2() as usize / 2).min(point.len());
    if low_bits == 0 {
        let term = |(at, &value)| eq_index(point, value, start + at);
        return values.iter().enumerate().map(term).fold(V::zero(), |sum, term| sum + term);
    }
    let low = eq_table(&point[..low_bits], V::one());
    let skipped = start % low.len();
    let (first, rest) = values.split_at(values.len().min(low.len() - skipped));
    let mut sums = vec![dot(first, &low[skipped..], V::zero())];
    sums.extend(rest.chunks(low.len()).map(|chunk| dot(chunk, &low, V::zero())));
    evaluate(&sums, start >> low_bits, &point[low_bits..])
}

/// The multilinear polynomial at `point` that is 1 at the indices below `count`, and 0 elsewhere.
pub fn below<V: Ring>(count: usize, point: &[V]) -> V {
    if count >> point.len() != 0 {
        return V::one();
    }
    point.iter().enumerate().fold(V::zero(), |lower, (bit, &coordinate)| match count >> bit & 1 {
        1 => line(V::one(), lower, coordinate),
        _ => lower * (V::one() - coordinate),
    })
}

#[cfg(test)]
mod tests {
    use p3_field::PrimeCharacteristicRing;
    use p3_koala_bear::KoalaBear;

    use super::*;

    #[test]
    fn the_short_cuts_agree_with_the_whole_table() {
        let element = |i: usize| KoalaBear::from_usize(i + 2).exp_u64(31_415);
        let (point, scale): (Vec<_>, _) = ((0..7).map(element).collect(), element(9));
        let (table, plain) = (eq_table(&point, scale), eq_table(&point, KoalaBear::ONE));
        for (start, count) in [(0, 128), (5, 0), (127, 1), (3, 3), (9, 70), (31, 18)] {
            let values: Vec<_> = (10..10 + count).map(element).collect();
            assert_eq!(eq_range(&point, scale, start, count), table[start..start + count]);
            assert_eq!(
                evaluate(&values, start, &point),
                dot(&values, &plain[start..], KoalaBear::ZERO)
            );
            assert_eq!(below(count, &point), plain[..count].iter().copied().sum());
        }
    }
}
