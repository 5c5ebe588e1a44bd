//! One sumcheck shows that `a · b + c` is zero at a random point of the stack of products.

use hq_binary_air::layout::Layout;

use super::sumcheck::{self, DEGREE};
use super::weights::Weights;
use crate::channel::{Backend, Channel};
use crate::field::{Ring, Scalar};
use crate::polynomial::dot;

/// Returns a sum of cells, and its value if no row breaks a product.
pub fn verify<B: Backend>(
    channel: &mut Channel<B>,
    layout: &Layout,
) -> (Weights<B::Value>, B::Value) {
    let zero = B::Value::zero();
    let mut point = channel.draw_many(layout.products().variables());
    let claimed = sumcheck::weighted(channel, &mut point, zero);
    let forms = channel.read_many(3);
    channel.assert_zero(forms[0].mul_add(forms[1], forms[2] + claimed), "the products");
    // A factor for each, so that an error here cannot cancel one in the buses' sum.
    let factors = channel.draw_many(forms.len());
    (weights(layout, point, &factors), dot(&forms, &factors, zero))
}

/// The stacks of first, second and third forms at `point`, each times its factor.
pub fn weights<V: Scalar>(layout: &Layout, point: Vec<V>, factors: &[V]) -> Weights<V> {
    let mut weights = Weights::new(layout, point);
    weights.add(layout, |table| &table.products, |product| &product.forms, factors);
    weights
}

/// For the point, its sumcheck, and the factors.
pub fn degrees(layout: &Layout) -> usize {
    let variables = layout.products().variables();
    variables + DEGREE * variables + 1
}
