//! Runs a table's constraints on one row of field elements, and reports what they say.

use hq_suites::koala::F;
use p3_air::{Air, AirBuilder, RowWindow};
use p3_field::PrimeCharacteristicRing;
use p3_lookup::{Count, InteractionBuilder};

use crate::TableAir;

/// What one row's evaluation emits, always in the same order.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Zero if the constraint holds.
    Constraint(F),
    /// A count is 1 to require, and negative to provide.
    Message { bus: &'a str, fields: &'a [F], count: F },
}

pub fn inspect(
    air: TableAir,
    cells: &[F],
    is_first_row: bool,
    public: &[F],
    observer: &mut dyn FnMut(Event<'_>),
) {
    let (main, none) = (RowWindow::from_two_rows(cells, cells), RowWindow::from_two_rows(&[], &[]));
    air.eval(&mut Inspector { main, none, is_first_row, public, fields: Vec::new(), observer });
}

struct Inspector<'a> {
    main: RowWindow<'a, F>,
    none: RowWindow<'a, F>,
    is_first_row: bool,
    public: &'a [F],
    fields: Vec<F>,
    observer: &'a mut dyn FnMut(Event<'_>),
}

impl<'a> AirBuilder for Inspector<'a> {
    type F = F;
    type Expr = F;
    type Var = F;
    type PreprocessedWindow = RowWindow<'a, F>;
    type MainWindow = RowWindow<'a, F>;
    type PublicVar = F;
    type PeriodicVar = F;

    fn main(&self) -> Self::MainWindow {
        self.main
    }

    fn preprocessed(&self) -> &Self::PreprocessedWindow {
        &self.none
    }

    fn is_first_row(&self) -> F {
        F::from_bool(self.is_first_row)
    }

    fn is_last_row(&self) -> F {
        unreachable!("no table singles out its last row")
    }

    fn is_transition(&self) -> F {
        unreachable!("no table reads its next row")
    }

    fn assert_zero<I: Into<F>>(&mut self, value: I) {
        (self.observer)(Event::Constraint(value.into()));
    }

    fn public_values(&self) -> &[F] {
        self.public
    }
}

impl InteractionBuilder for Inspector<'_> {
    fn push_interaction<E: Into<F>>(
        &mut self,
        bus: &str,
        fields: impl IntoIterator<Item = E>,
        count: impl Into<Count<F>>,
    ) {
        self.fields.clear();
        self.fields.extend(fields.into_iter().map(Into::into));
        let count = count.into().into_parts().0;
        (self.observer)(Event::Message { bus, fields: &self.fields, count });
    }

    fn push_local_interaction(&mut self, _: impl IntoIterator<Item = (Vec<F>, Count<F>)>) {
        unreachable!("every bus is global")
    }
}
