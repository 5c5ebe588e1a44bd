//! Answers [`crate::protocol`], file by file.

mod bus;
mod gather;
mod products;
mod sumcheck;

use hq_binary_air::form::Cell;
use hq_binary_air::trace::Trace;
use hq_statement::Statement;

use self::gather::Gather;
use super::writer::Writer;
use crate::Circuit;
use crate::layers::Batch;
use crate::polynomial::dot;
use crate::protocol::gather::Unknown;
use crate::protocol::{input_weights, outputs_claim};

impl Circuit {
    /// The STARK of a trace of this shape. If the trace breaks a rule, the verifier refuses it.
    pub fn prove(&self, statement: &Statement, trace: &Trace) -> Vec<u8> {
        let (layout, writer) = (&self.layout, &mut Writer::default());
        self.preamble(statement).into_iter().for_each(|word| writer.absorb(word));
        let columns = trace.stacked(|table| table.width, |_, at, row| row[Cell::KNOWN + at]);
        let committed = self.whir.commit(writer, &columns);

        let of_buses = bus::prove(writer, layout, trace);
        let mut sums = vec![of_buses, products::prove(writer, layout, trace)];

        let outputs = Gather::new((layout, trace), &sums, Unknown::Outputs);
        writer.write(outputs.sum());
        let (point, lanes) = outputs.prove(writer, self.layers.variables());
        let mut claim = outputs_claim(layout, &sums, (point, Default::default()));
        claim.value = dot(&claim.weights, &lanes, claim.value);
        let inputs =
            trace.stacked(|table| table.slots.len(), |table, at, row| table.inputs(at, row));
        let claim = Batch::new(inputs).prove(writer, claim);
        sums.push(input_weights(layout, claim, writer.draw()));

        let gather = Gather::new((layout, trace), &sums, Unknown::Columns);
        let (point, value) = gather.prove(writer, self.whir.variables());
        writer.write_many(&value);
        self.whir.open(writer, committed, &point);
        [&self.shape.to_bytes()[..], &writer.to_bytes()].concat()
    }
}
