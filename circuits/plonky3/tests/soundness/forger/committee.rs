//! The committee around a forged signature, and the statement and roster rows that seat it.

use hq_columns::Columns;
use hq_plonky3_air::records::{self, Records};
use hq_plonky3_air::statement::{Row, trace::member};
use hq_plonky3_air::trace::Rows;
use hq_plonky3_air::{roster, statement};
use hq_soundness::forgery::{DEPTH, Flaw, Outsider, Unsigned};
use hq_statement::{Statement, UncheckedClaim};
use hq_suites::Kind;
use hq_suites::koala::roster::Roster;
use hq_suites::koala::{Digest, F, Key, bytes};
use p3_field::PrimeCharacteristicRing;

use super::Forger;

/// What the verifier believes in.
pub struct Trusted {
    pub members: Vec<(Kind, Key)>,
    pub digest: Digest,
}

impl Forger<'_> {
    pub fn seat(&mut self, key: Key) -> (Statement, Trusted) {
        let forgery = self.forgery;
        let (flaw, seat, kind) = (&forgery.flaw, forgery.seat(), forgery.kind());
        let members = forgery.members(key, || Key { root: self.fresh(), par: self.fresh() });
        let mut wished = members.clone();
        wished.resize(1 << DEPTH, (kind, key));
        wished[seat] = (kind, key);
        let [tree, own] = [&members, &wished]
            .map(|all| Roster::new(self.hasher, all.iter().map(|(kind, key)| (*kind, key))));

        let mut opened = vec![member(kind, &key, own.node(DEPTH, seat))];
        if let Flaw::TwoSeats { under_one_key } = *flaw {
            let (kind, key) = members[seat + 1];
            let honest = member(kind, &key, tree.node(DEPTH, seat + 1));
            opened.push(if under_one_key { opened[0] } else { honest });
            if under_one_key {
                let again = self.rows.clone();
                self.rows.append(&[again]);
            }
        }
        let signers = forgery.signers();
        let mut statement = Statement {
            suite: self.suite.into(),
            committee_id: [0x1d; 32],
            root: bytes::of_digest(&tree.root()),
            members: 1 << DEPTH,
            claims: vec![UncheckedClaim {
                slot: self.forgery.slot,
                message: self.message,
                signers,
            }],
        };
        let mut records = Records::new(&statement).unwrap();
        // The trailer's size is set afterwards, since `Records` refuses a signer past the end.
        statement.members = members.len() as u32;
        records.0.last_mut().unwrap().fields[9] = F::from_u32(statement.members);
        let mut digest = records.digest(self.hasher);
        self.rows.statement = statement::trace::rows(self.hasher, &records, opened.into_iter());
        self.rows.roster = roster::trace::rows(&statement, &tree);

        match *flaw {
            Flaw::Outsider(trick) => {
                let own_rows = roster::trace::rows(&statement, &own);
                self.intrude(trick, own_rows, tree.node(DEPTH, seat));
            }
            Flaw::Unsigned(Unsigned::OtherMessage | Unsigned::OtherSlot) => {
                forgery.misstate(&mut statement);
                digest = Records::new(&statement).unwrap().digest(self.hasher);
            }
            Flaw::Unsigned(trick) => self.do_without_signature(trick),
            _ => {}
        }
        (statement, Trusted { members, digest })
    }

    /// `own` opens the forger's tree from the seat's parent up to its root.
    fn intrude(&mut self, trick: Outsider, own: Vec<roster::Row<F>>, seats_leaf: Digest) {
        let (rows, parent, top) = (&mut self.rows, own[0], own[DEPTH - 1]);
        let true_rows = std::mem::replace(&mut rows.roster, own);
        let record = records::node(F::ZERO, F::ZERO, &top.node);
        let input = records::absorb_input(F::ZERO, record.cells(), &Digest::default());
        let after = self.hasher.wide.compress(&input);
        let stray = Row { active: F::ONE, record, after, ..Row::zeroed() };
        let signer =
            &mut rows.statement.iter_mut().find(|row| row.signer == F::ONE).unwrap().member;
        match trick {
            Outsider::OtherSeat | Outsider::PastTheEnd { opens_the_zero: false } => {
                rows.roster = true_rows;
            }
            Outsider::SeatsLeaf | Outsider::OtherKind { .. } | Outsider::PastTheEnd { .. } => {
                (rows.roster, signer.leaf) = (true_rows, seats_leaf);
                if trick == (Outsider::OtherKind { as_seated: true }) {
                    signer.kind = F::ONE - signer.kind;
                }
            }
            Outsider::OwnTree => {}
            Outsider::OwnChildren => rows.roster[DEPTH - 1].node = true_rows[DEPTH - 1].node,
            Outsider::NegativeRoot => rows.roster.push(roster::Row { active: F::NEG_ONE, ..top }),
            Outsider::PaddingLeaf(_) => {
                rows.roster = vec![roster::Row { active: F::ZERO, ..parent }]
            }
            Outsider::PaddingRoot => rows.statement.push(Row { record, ..Row::zeroed() }),
            Outsider::StrayRoot { cancelled } => {
                rows.statement.push(stray);
                rows.statement.extend(cancelled.then_some(Row { active: F::NEG_ONE, ..stray }));
            }
            Outsider::SwappedRoot => rows.statement.last_mut().unwrap().record = record,
        }
    }

    fn do_without_signature(&mut self, trick: Unsigned) {
        let Rows { mut statement, roster, .. } = std::mem::take(&mut self.rows);
        let last = statement[0];
        match trick {
            Unsigned::NegativeTwin => {
                let signer = statement.iter().find(|row| row.signer == F::ONE).unwrap();
                let (record, member) = (signer.record, signer.member);
                statement.push(Row { signer: F::NEG_ONE, record, member, ..Row::zeroed() });
            }
            Unsigned::LastRecord { continues } => {
                self.rows.statement = vec![Row { continues: F::from_bool(continues), ..last }];
                return;
            }
            Unsigned::NoRecord => {
                self.rows.statement = vec![Row { after: last.after, ..Row::zeroed() }];
                return;
            }
            Unsigned::Plain | Unsigned::OtherMessage | Unsigned::OtherSlot => {}
        }
        self.rows = Rows { statement, roster, ..Rows::default() };
    }
}
