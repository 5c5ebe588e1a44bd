//! One sumcheck for every product of every row: `a · b − c` is zero at a random point.

use hq_layered_air::layout::Layout;

use super::sumcheck::{self, DEGREE};
use super::weights::Weights;
use crate::channel::{Backend, Channel};
use crate::field::{Ring, Scalar};
use crate::polynomial::{dot, eq_range};

/// Returns a sum of cells, and the value that it has if every product holds.
pub fn verify<B: Backend>(
    channel: &mut Channel<B>,
    layout: &Layout,
) -> (Weights<B::Value>, B::Value) {
    let mut point = channel.draw_many(layout.products().variables());
    let value = sumcheck::weighted(channel, &mut point, Ring::zero());
    let [a, b, c] = std::array::from_fn(|_| channel.read());
    // Else some row breaks a product.
    channel.assert_zero(a * b - c - value, "the products");
    // These also keep this claim apart from the buses', to which it is added.
    let mix = std::array::from_fn(|_| channel.draw());
    (weights(layout, point, mix), dot(&[a, b, c], &mix, Ring::zero()))
}

/// The three forms of all products, each times its `mix`, as multilinear polynomials at `point`.
pub fn weights<V: Scalar>(layout: &Layout, point: Vec<V>, mix: [V; 3]) -> Weights<V> {
    let (mut weights, all) = (Weights::new(layout, point), mix[0] + mix[1] + mix[2]);
    for (at, (instance, start)) in layout.instances.iter().zip(layout.products().starts).enumerate()
    {
        let (products, log_rows) = (&instance.table.products, instance.log_rows);
        let shares =
            eq_range(&weights.point[log_rows..], V::one(), start >> log_rows, products.len());
        let weights = weights.of(layout, at);
        for (product, share) in products.iter().zip(shares) {
            match &product.forms {
                [a, b, c] if a == b && b == c => weights.add(a, share, all),
                forms => {
                    forms.iter().zip(mix).for_each(|(form, mix)| weights.add(form, share, mix))
                }
            }
        }
    }
    weights
}

pub fn degrees(layout: &Layout) -> usize {
    (1 + DEGREE) * layout.products().variables() + 1
}
