//! A forger who makes his own key: any values lead to some root, and he seats that root.
//!
//! So every hash that a forgery leaves alone is right, and only the rule under test can refuse it.

use hq_air::winterfell::rules::Rule;
use hq_air::winterfell::trace::{Opening, Rows, Run, Signature, Witness};
use hq_air::winterfell::{Base, Public, Row, Step, Vote, row};
use hq_air::{Claim, Statement};
use hq_circuits::Profile;
use hq_circuits::system::{self, StarkError};
use hq_circuits::winterfell::Shape;
use hq_scheme::Suite;
use hq_scheme::goldilocks::bpqs::{self, Address};
use hq_scheme::goldilocks::{F, Key, encoding, layout, wots, xmss};
use winter_prover::math::FieldElement;

pub const ONE: Base = Base::ONE;
pub const ZERO: Base = Base::ZERO;
const SLOT: u32 = 0x9abc_def1;

pub type Flag = fn(&Step<Base>) -> Base;
type Hash = [F; encoding::HASH_LEN];
type Edit = Box<dyn Fn(&mut Row<Base>) + Send + Sync>;
type Rework = Box<dyn Fn(&mut Vec<Row<Base>>) + Send + Sync>;

pub struct Forgery {
    signature: Signature,
    /// Sees each row before it is hashed. Later rows follow from what it leaves.
    edits: Vec<Edit>,
    /// Sees the finished rows of the signature.
    rework: Rework,
    /// The message hashes that the search for `rho` settles for.
    settles: fn(&Hash) -> bool,
}

pub struct Forged {
    pub statement: Statement,
    pub rows: Rows,
}

pub const fn at(side: u8, block: u32, position: u8) -> Address {
    Address { side, block, position }
}

pub fn one_time() -> Box<wots::Signature> {
    let values = std::array::from_fn(|chain| [F::new(chain as u64); 4]);
    Box::new(wots::Signature { rho: Default::default(), values })
}

fn tree_signature() -> Box<xmss::Signature> {
    Box::new(xmss::Signature { wots: *one_time(), path: [[F::new(7); 4]; xmss::HEIGHT] })
}

pub fn climb(at: Address) -> bpqs::Step {
    bpqs::Step::Climb { at, leaf: [F::new(8); 4] }
}

/// Puts the row's parameter and tweak into its hash again.
pub fn retweak(row: &mut Row<Base>) {
    row.hash.input[..row::TWEAK].copy_from_slice(&row.par);
    row.hash.input[row::TWEAK] = row.expected_tweak();
    if row.is.encodes() == ONE {
        row.hash.input[row::SUFFIX] = row.expected_suffix();
    }
}

pub fn count(row: &Row<Base>) -> u64 {
    row::number(&row.count).as_int()
}

impl Forgery {
    fn of(signature: Signature) -> Self {
        let settles = |hash: &Hash| encoding::codeword(hash).is_some();
        Self { signature, edits: Vec::new(), rework: Box::new(|_| ()), settles }
    }

    pub fn xmss() -> Self {
        Self::of(Signature::Xmss(tree_signature()))
    }

    pub fn bpqs(steps: impl Into<Vec<bpqs::Step>>) -> Self {
        Self::of(Signature::Bpqs(steps.into()))
    }

    /// A join, a climb, a certificate, another climb and a pair.
    pub fn combined() -> Self {
        Self::bpqs([
            bpqs::Step::Join { at: at(1, 1, 1), wots: one_time(), next: [F::new(9); 4] },
            climb(at(1, 1, 0)),
            bpqs::Step::Certify { at: at(1, 0, 1), wots: one_time() },
            climb(at(1, 0, 0)),
            bpqs::Step::Pair { side: 1, other: [F::new(10); 4] },
        ])
    }

    /// An XMSS key inside a BPQS key, and a climb.
    pub fn foreign() -> Self {
        let key = Key { root: Default::default(), par: [F::new(11); 3] };
        let inner = bpqs::Step::Xmss { at: at(0, 0, 1), key, signature: tree_signature() };
        Self::bpqs([inner, climb(at(0, 0, 0))])
    }

    /// Changes every row of one step.
    pub fn on(mut self, step: Flag, edit: impl Fn(&mut Row<Base>) + Send + Sync + 'static) -> Self {
        self.edits.push(Box::new(move |row| {
            if step(&row.is) == ONE {
                edit(row);
            }
        }));
        self
    }

    /// Adds 1 to one input of every row of one step.
    pub fn input(self, step: Flag, cell: usize) -> Self {
        self.on(step, move |row| row.hash.input[cell] += ONE)
    }

    pub fn then(self, rework: impl Fn(&mut Vec<Row<Base>>) + Send + Sync + 'static) -> Self {
        Self { rework: Box::new(rework), ..self }
    }

    pub fn settling_for(self, settles: fn(&Hash) -> bool) -> Self {
        Self { settles, ..self }
    }

    /// Member 0 of 2 votes for whatever its seat's row says.
    pub fn forge(&self) -> Forged {
        let edit = &mut |row: &mut Row<Base>| {
            self.edits.iter().for_each(|edit| edit(row));
            while row.is.encodes() == ONE && !(self.settles)(&message_hash(row)) {
                row.hash.input[layout::RHO_AT] += ONE;
            }
        };
        let vote = Vote { message: [ONE, ZERO, ZERO, ZERO, ZERO], slot: SLOT.into(), member: ZERO };
        let witness = Witness { par: [F::new(12); 3], signature: self.signature.clone() };
        let mut run = Run::of(&vote, ONE, &witness, edit);
        (self.rework)(&mut run);

        let seat = run.iter().find(|row| row.is.seat == ONE).unwrap();
        let mut message = [0; 32];
        message[0] = seat.message[0].as_int() as u8;
        let claim =
            Claim { slot: seat.slot.as_int() as u32, message: message.into(), signers: vec![0] };
        let (suite, claims) = (Suite::Goldilocks, vec![claim]);
        let mut statement =
            Statement { suite, committee_id: [0; 32], root: [0; 32], members: 2, claims };
        let public = Public::new(&[], &statement).unwrap();
        let mut top = Opening::new(&public).rows(|_, _| seat.hash.compressed());
        edit(&mut top[0]);
        top[0].hash.fill();
        let root = top[0].hash.compressed().map(|element| element.as_int().to_le_bytes());
        statement.root.copy_from_slice(root.as_flattened());
        Forged { statement, rows: Rows(vec![run, top]) }
    }
}

fn message_hash(row: &mut Row<Base>) -> Hash {
    row.hash.fill();
    std::array::from_fn(|i| F::new(row.hash.compressed()[i].as_int()))
}

impl Forged {
    pub fn shape(&self) -> Shape {
        let rows = 2 + self.rows.0.iter().map(Vec::len).sum::<usize>();
        Shape::all(Profile::Fast).find(|shape| shape.rows() >= rows).unwrap()
    }

    pub fn public(&self) -> Public {
        self.shape().public(&self.statement).unwrap()
    }

    pub fn columns(&self) -> Vec<Vec<Base>> {
        self.rows.columns(self.shape().rows())
    }

    pub fn prove(&self, columns: Vec<Vec<Base>>) -> Vec<u8> {
        hq_prover::winterfell::prove_columns(self.shape(), self.public(), columns).unwrap()
    }

    /// What the real verifier says to a proof of `columns`.
    pub fn verdict(&self, columns: Vec<Vec<Base>>) -> Result<f64, StarkError> {
        system::verify(&self.statement, &self.prove(columns))
    }

    #[track_caller]
    pub fn assert_refused(&self, columns: Vec<Vec<Base>>, name: &str) {
        let refusal = self.verdict(columns).expect_err(name).to_string();
        assert!(refusal.contains("out-of-domain"), "{name}: {refusal}");
    }

    /// Only `rule` stands between these rows and acceptance.
    pub fn assert_stopped_by(&self, rule: Rule, name: &str) {
        assert_eq!(self.rows.broken(), [rule], "{name}");
        assert_eq!(self.rows.unbalanced(&self.public()), [], "{name}");
        self.assert_refused(self.columns(), name);
    }
}
