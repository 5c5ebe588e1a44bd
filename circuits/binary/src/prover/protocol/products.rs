//! The prover of [`crate::protocol::products`].

use hq_binary_air::layout::Layout;
use hq_binary_air::trace::Trace;
use p3_field::PrimeCharacteristicRing;

use super::sumcheck::{self, of_product};
use crate::field::Ext;
use crate::protocol::products;
use crate::protocol::weights::Weights;
use crate::prover::writer::Writer;

pub fn prove(writer: &mut Writer, layout: &Layout, trace: &Trace) -> Weights<Ext> {
    let forms = trace.stacked(
        |table| table.products.len(),
        |table, at, row| table.products[at].forms.each_ref().map(|form| form.of(row).into()),
    );
    let mut point = writer.draw_many(layout.products().variables());
    let values = sumcheck::weighted(writer, &mut point, (&forms, [Ext::ZERO; 3]), |low, high| {
        let [rise, square] = of_product([low[0], high[0]], [low[1], high[1]]);
        [rise + low[2] + high[2], square]
    });
    writer.write_many(&values);
    products::weights(layout, point, &writer.draw_many(values.len()))
}
