//! Checks a child's constraints and messages, down to the value of each column at one point.

use hq_plonky3_air::merge::program::{Value, assert_zero};
use hq_plonky3_air::{DEGREE, TableAir};
use hq_suites::koala::{DIGEST_LEN, F};
use p3_air::symbolic::AirLayout;
use p3_air::{Air, AirBuilder, BaseAir, RowWindow};
use p3_field::PrimeCharacteristicRing;
use p3_lookup::{Count, InteractionBuilder, InteractionSymbolicBuilder};
use p3_multi_stark::rounds::AirDegrees;
use p3_multi_stark::zerocheck::transcript::ZerocheckShape;
use p3_sumcheck::generic_degree::GenericDegreeShape;

use super::buses::Buses;
use super::inputs::read;
use super::polynomial::{corner, equal, horner, round};
use super::transcript::Transcript;
use crate::{Circuit, Ext};

/// Returns the point, and each instance's columns at its end.
pub fn verify(
    transcript: &mut Transcript,
    circuit: &Circuit<()>,
    buses: &Buses,
    public: &[Value; DIGEST_LEN],
) -> (Vec<Value>, Vec<Vec<Value>>) {
    let (variables, grinding) = (buses.point.len(), Circuit::<()>::ZEROCHECK_GRINDING);
    const { assert!(Circuit::<()>::ZEROCHECK_GRINDING == 0, "no work is checked here") };
    let degrees: Vec<_> = circuit.airs.iter().map(degrees).collect();
    let shape = ZerocheckShape::new(&degrees, variables, variables, grinding);
    transcript.seed(&shape.domain_separator::<F, Ext>());
    let [alpha, beta, eta] = [(); 3].map(|()| transcript.sample());

    let shape = GenericDegreeShape::new(variables, DEGREE + 1, grinding);
    transcript.seed(&shape.domain_separator::<F, Ext>());
    let (mut sum, mut point) = (read(1)[0], Vec::new());
    // Else the sumcheck is about other messages than those that balance.
    assert_zero(eta * buses.sum - sum);
    transcript.observe(&[sum]);
    for _ in 0..variables {
        let sent = read(DEGREE + 1);
        transcript.observe(&sent);
        let challenge = transcript.sample();
        sum = round(&sent, sum, challenge);
        point.push(challenge);
    }

    let columns: Vec<_> = circuit.instances.iter().map(|part| read(part.table.width())).collect();
    let (mut constraints, mut messages) = (Vec::new(), Value::ZERO);
    for (index, (air, cells)) in circuit.airs.iter().zip(&columns).enumerate() {
        let mut folder = Folder {
            main: RowWindow::from_two_rows(cells, cells),
            none: RowWindow::from_two_rows(&[], &[]),
            row: &point[variables - circuit.instances[index].log_height..],
            public,
            alpha,
            constraints: Value::ZERO,
            field_weights: &buses.field_weights,
            unsent: &buses.messages[index],
            messages,
        };
        air.eval(&mut folder);
        constraints.push(folder.constraints);
        messages = folder.messages;
    }
    // Else a constraint is broken, or a message is not the one that was counted.
    assert_zero(equal(&buses.point, &point) * (eta * messages + horner(&constraints, beta)) - sum);
    (point, columns)
}

fn degrees(air: &TableAir) -> AirDegrees {
    assert!(air.main_next_row_columns().is_empty(), "a program opens one row");
    let seen = InteractionSymbolicBuilder::<F, Ext>::from_air(air, AirLayout::from_air::<F>(air));
    let messages = seen.global_interactions().iter();
    let fields = messages.flat_map(|message| message.fields.iter().chain([&message.count]));
    let constraints = seen.base_constraints().iter().map(|one| one.poly_degree(2, &[])).max();
    let interactions = fields.map(|field| field.poly_degree(2, &[])).max();
    AirDegrees { constraints: constraints.unwrap_or(0), interactions: interactions.unwrap_or(0) }
}

/// Adds up one table's constraints and messages, as Plonky3's verifier does.
struct Folder<'a> {
    main: RowWindow<'a, Value>,
    none: RowWindow<'a, Value>,
    row: &'a [Value],
    public: &'a [Value],
    alpha: Value,
    constraints: Value,
    field_weights: &'a [Value],
    unsent: &'a [[Value; 2]],
    messages: Value,
}

impl<'a> AirBuilder for Folder<'a> {
    type F = F;
    type Expr = Value;
    type Var = Value;
    type PreprocessedWindow = RowWindow<'a, Value>;
    type MainWindow = RowWindow<'a, Value>;
    type PublicVar = Value;
    type PeriodicVar = Value;

    fn main(&self) -> Self::MainWindow {
        self.main
    }

    fn preprocessed(&self) -> &Self::PreprocessedWindow {
        &self.none
    }

    fn is_first_row(&self) -> Value {
        corner(0, self.row)
    }

    fn is_last_row(&self) -> Value {
        corner(usize::MAX, self.row)
    }

    fn is_transition(&self) -> Value {
        Value::ONE - self.is_last_row()
    }

    fn assert_zero<I: Into<Value>>(&mut self, value: I) {
        self.constraints = self.constraints * self.alpha + value.into();
    }

    fn public_values(&self) -> &[Value] {
        self.public
    }
}

impl InteractionBuilder for Folder<'_> {
    fn push_interaction<E: Into<Value>>(
        &mut self,
        _: &str,
        fields: impl IntoIterator<Item = E>,
        count: impl Into<Count<Value>>,
    ) {
        let &[weight, bus] = self.unsent.split_off_first().expect("the plan has every message");
        let terms =
            fields.into_iter().zip(self.field_weights).map(|(field, &by)| by * field.into());
        let message = terms.fold(count.into().into_parts().0 + bus, |sum, term| term + sum);
        self.messages = weight * message + self.messages;
    }

    fn push_local_interaction(&mut self, _: impl IntoIterator<Item = (Vec<Value>, Count<Value>)>) {
        unreachable!("every bus is global")
    }
}
