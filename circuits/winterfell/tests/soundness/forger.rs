//! A forger who makes his own key: any values lead to some root, and he seats that root.
//!
//! So every hash that a forgery leaves alone is right, and only the rule under test can refuse it.

use hq_soundness::adapter::Forged;
use hq_soundness::forgery::{At, DEPTH, Flaw, Forgery, Link, Outsider, Rule};
use hq_statement::{Profile, Statement, UncheckedClaim};
use hq_suites::Suite;
use hq_suites::goldilocks::layout::RHO_AT;
use hq_suites::goldilocks::roster::Roster;
use hq_suites::goldilocks::{F, Key, bpqs, bytes, encoding, hasher, wots, xmss};
use hq_winterfell::Shape;
use hq_winterfell_air::row::{LEFT, ROSTER_CHILDREN, SEAT_ROOT};
use hq_winterfell_air::trace::{Opening, Rows, Run, Signature, Witness};
use hq_winterfell_air::{Approval, Base, Columns, Public, Row, RowKind, import, row};

use super::{Cells, ONE, ZERO};

pub type Flag = fn(&RowKind<Base>) -> Base;
pub type Hash = [F; encoding::HASH_LEN];
type Edit = Box<dyn Fn(&mut Row<Base>, &Row<Base>)>;
type Rework = Box<dyn Fn(&mut Vec<Row<Base>>)>;

pub struct Forger {
    forgery: Forgery,
    /// Sees each row before it is hashed, with the row before it. Later rows follow from it.
    edits: Vec<Edit>,
    /// Sees the finished rows of the signature.
    reworks: Vec<Rework>,
    /// The message hashes that the search for `rho` settles for.
    settles: Box<dyn Fn(&Hash) -> bool>,
}

/// Puts the row's parameter and tweak into its hash again.
pub fn retweak(row: &mut Row<Base>) {
    row.hash.input[..row::TWEAK].copy_from_slice(&row.par);
    row.hash.input[row::TWEAK] = row.expected_tweak();
    if row.is.encodes() == ONE {
        row.hash.input[row::SUFFIX] = row.expected_suffix();
    }
}

pub fn count(row: &Row<Base>) -> usize {
    row::number(&row.count).as_int() as usize
}

pub fn block(number: usize) -> impl Fn(&Row<Base>) -> bool + Copy {
    move |row| row.is.absorbs() == ONE && count(row) == number
}

pub fn level(number: usize) -> impl Fn(&Row<Base>) -> bool + Copy {
    move |row| row.is.in_tree() == ONE && count(row) == number
}

/// Which chain of an XMSS key the row is on.
pub fn chain(row: &Row<Base>) -> Option<usize> {
    let tweak = row.hash.input[row::TWEAK].as_int();
    (row.is.in_chain() == ONE).then_some((tweak >> 16 & 0xff) as usize)
}

impl Forger {
    /// Follows the links and the seating of `forgery`, and leaves any other flaw to the caller.
    pub fn new(forgery: Forgery) -> Self {
        let settles = Box::new(|hash: &Hash| encoding::codeword(hash).is_some());
        Self { forgery, edits: Vec::new(), reworks: Vec::new(), settles }
    }

    pub fn with_row_before(mut self, edit: impl Fn(&mut Row<Base>, &Row<Base>) + 'static) -> Self {
        self.edits.push(Box::new(edit));
        self
    }

    pub fn when(
        self,
        picks: impl Fn(&Row<Base>) -> bool + 'static,
        edit: impl Fn(&mut Row<Base>) + 'static,
    ) -> Self {
        self.with_row_before(move |row, _| _ = picks(row).then(|| edit(row)))
    }

    /// Changes every row of one step.
    pub fn on(self, step: Flag, edit: impl Fn(&mut Row<Base>) + 'static) -> Self {
        self.when(move |row| step(&row.is) == ONE, edit)
    }

    /// Adds 1 to one input of every row of one step.
    pub fn input(self, step: Flag, cell: usize) -> Self {
        self.on(step, move |row| row.hash.input[cell] += ONE)
    }

    /// Leaves out rows of the run: each repeats the one before it, and the repeats are dropped.
    pub fn skipping(self, picks: impl Fn(&Row<Base>) -> bool + 'static) -> Self {
        self.with_row_before(move |row, before| {
            _ = picks(row).then(|| *row = Row { index: row.index, ..*before });
        })
        .then(|rows| rows.dedup_by_key(|row| row.hash.input))
    }

    pub fn then(mut self, rework: impl Fn(&mut Vec<Row<Base>>) + 'static) -> Self {
        self.reworks.push(Box::new(rework));
        self
    }

    /// Takes finished rows away.
    pub fn dropping(self, picks: impl Fn(&Row<Base>) -> bool + 'static) -> Self {
        self.then(move |rows| rows.retain(|row| !picks(row)))
    }

    pub fn settling_for(self, settles: impl Fn(&Hash) -> bool + 'static) -> Self {
        Self { settles: Box::new(settles), ..self }
    }

    /// The statement claims whatever the seat's row says, unless that is the flaw.
    pub fn forge(&self) -> Forged<Cells> {
        let (forgery, mut last) = (&self.forgery, [Row::zeroed(); 2]);
        let edit = &mut |row: &mut Row<Base>| {
            let before = &mut last[usize::from(row.is.in_chain() == ONE)];
            self.edits.iter().for_each(|edit| edit(row, before));
            while row.is.encodes() == ONE && !(self.settles)(&message_hash(row)) {
                row.hash.input[RHO_AT] += ONE;
            }
            *before = *row;
        };
        let (slot, member) = (forgery.slot.into(), Base::new(forgery.seat() as u64));
        let vote = Approval { message: [ONE, ZERO, ZERO, ZERO, ZERO], slot, member };
        let witness = Witness { par: [F::new(12); 3], signature: self.signature(&[]) };
        let mut rows = Run::of(&vote, Base::new(DEPTH as u64), &witness, edit);
        self.reworks.iter().for_each(|rework| rework(&mut rows));
        let signature = match self.signature(&rows) {
            Signature::Xmss(signature) => signature.encode(),
            Signature::Bpqs(steps) => bpqs::Signature::whole(steps).encode(),
        };

        let at = rows.iter().position(|row| row.is.seat == ONE).unwrap();
        let (seat, suite) = (rows[at], Suite::Goldilocks);
        let key = Key { root: export(&seat.hash.input[SEAT_ROOT]), par: export(&seat.par) };
        let members = forgery.members(key, || Key { root: [F::new(13); 4], par: [F::new(14); 3] });
        let tree = Roster::new(hasher(), members.iter().map(|(kind, key)| (*kind, key)));
        let mut message = [0; 32];
        message[0] = seat.message[0].as_int() as u8;
        let (slot, signers) = (seat.slot.as_int() as u32, forgery.signers());
        let claims = vec![UncheckedClaim { slot, message: message.into(), signers }];
        let (committee_id, root) = ([0; 32], bytes::of_digest(&tree.root()));
        let mut statement = Statement { suite, committee_id, root, members: 1 << DEPTH, claims };

        let mut seated = Public::new(&[], &statement).unwrap();
        let seats = rows.iter().filter(|row| row.is.seat == ONE).count();
        seated.votes.truncate(seats);
        let node = |depth, index| import(&tree.node(depth, index));
        let (true_rows, mut own) = [(); 2].map(|()| Opening::new(&seated).rows(node)).into();
        let mut digest = seat.hash.compressed();
        for (height, row) in own.iter_mut().rev().enumerate() {
            let side = forgery.seat() >> height & 1;
            row.hash.input[ROSTER_CHILDREN[side].clone()].copy_from_slice(&digest);
            edit(row);
            row.hash.fill();
            digest = row.hash.compressed();
        }
        match forgery.flaw {
            Flaw::Outsider(Outsider::OwnTree) => {}
            Flaw::Outsider(Outsider::OwnChildren) => claim_output(&mut own[0], node(0, 0)),
            Flaw::Outsider(
                Outsider::OtherSeat | Outsider::PastTheEnd { opens_the_zero: false },
            ) => {
                own = true_rows;
            }
            Flaw::Outsider(_) => {
                claim_output(&mut rows[at], node(DEPTH, forgery.seat()));
                own = true_rows;
            }
            _ => statement.root = bytes::of_digest(&export(&digest)),
        }
        rows.append(&mut own);

        forgery.misstate(&mut statement);
        let shape = Shape::all(Profile::Fast).find(|shape| shape.rows() >= rows.len() + 2).unwrap();
        let public = shape.public(&statement).unwrap();
        // The size is set afterwards, since `Public` refuses a signer past the end.
        statement.members = members.len() as u32;
        let is_true = forgery.holds(&statement, &members, &signature);
        Forged { statement, cells: Cells { shape, public, rows: Rows(vec![rows]) }, is_true }
    }

    /// Arbitrary values, but for each `rho` and the inner key's root, which come from `rows`.
    fn signature(&self, rows: &[Row<Base>]) -> Signature {
        let mut encodings = rows.iter().filter(|row| row.is.encodes() == ONE);
        let mut wots = || {
            let rho = encodings.next().map(|row| export(&row.hash.input[RHO_AT..]));
            let values = std::array::from_fn(|chain| [F::new(chain as u64); 4]);
            Box::new(wots::Signature { rho: rho.unwrap_or_default(), values })
        };
        let other = [F::new(7); 4];
        let tree = |wots| Box::new(xmss::Signature { wots, path: [other; xmss::HEIGHT] });
        if self.forgery.links.is_empty() {
            return Signature::Xmss(tree(*wots()));
        }
        let inner = rows.iter().find(|row| row.is.foreign == ONE);
        let root = inner.map(|row| export(&row.hash.input[LEFT])).unwrap_or_default();
        let key = Key { root, par: [F::new(11); 3] };
        let step = |&Link(rule, At(side, block, position))| {
            let at = bpqs::Address { side, block, position: position.try_into().unwrap() };
            match rule {
                Rule::Join => bpqs::Step::Join { at, wots: wots(), next: other },
                Rule::Last => bpqs::Step::Last { at, wots: wots() },
                Rule::Xmss => bpqs::Step::Xmss { at, key, signature: tree(*wots()) },
                Rule::Climb => bpqs::Step::Climb { at, leaf: other },
                Rule::Certify => bpqs::Step::Certify { at, wots: wots() },
                Rule::PairLeft => bpqs::Step::Pair { side: 1, other },
                Rule::PairRight => bpqs::Step::Pair { side: 2, other },
            }
        };
        Signature::Bpqs(self.forgery.links.iter().map(step).collect())
    }
}

fn export<const N: usize>(cells: &[Base]) -> [F; N] {
    std::array::from_fn(|i| F::new(cells[i].as_int()))
}

fn message_hash(row: &mut Row<Base>) -> Hash {
    row.hash.fill();
    export(&row.hash.compressed())
}

fn claim_output(row: &mut Row<Base>, digest: [Base; 4]) {
    (0..4).for_each(|i| row.hash.closing[3][i] = digest[i] - row.hash.input[i]);
}
