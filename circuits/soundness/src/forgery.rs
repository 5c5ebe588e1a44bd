//! What a forger does, in the words of the signature scheme. Each adapter turns it into rows.
//!
//! No secret key is involved: a signature of arbitrary values is walked with one rule broken, and
//! the committee is made from the root that it reaches. Some flaws exist only in circuit 2's tables:
//! the other adapters panic on them.

use hq_scheme::{Kind, PublicKey, Signed};
use hq_statement::Statement;
use hq_suites::koala::bpqs::Role;

/// The slot signed at, unless a forgery needs another. None of its chain tweaks carries.
pub const SLOT: u32 = 0x9e37_79b9;
/// Of the committee's tree.
pub const DEPTH: usize = 2;
pub const TOP: At = At(0, 0, 0);

/// A claim that one member of four signed, and the flaw in what stands behind it.
#[derive(Clone, Debug)]
pub struct Forgery {
    pub slot: u32,
    /// A BPQS signature's steps from the bottom up, or none for XMSS.
    pub links: Vec<Link>,
    pub flaw: Flaw,
}

#[derive(Clone, Debug)]
pub enum Flaw {
    None,
    Encoding(Encoding),
    Chain(Chain),
    Leaf(Leaf),
    Path(Path),
    /// In the step with this index.
    Bpqs(usize, Bpqs),
    /// The signature is valid, under a key that the committee does not have at the seat claimed.
    Outsider(Outsider),
    /// The key is the member's, and there is no signature.
    Unsigned(Unsigned),
    /// One valid signature is claimed for two members.
    TwoSeats {
        under_one_key: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    /// The digits are the hash's, and have this sum.
    Sum(i64),
    /// The digits are a codeword of the forger's choosing.
    Chosen,
    /// The digits stand for a hash that aborts, or has a spare digit that is not zero.
    Abort,
    /// One bit of a digit holds `by` more than it may, and the other digits make up for it.
    Digit { digit: usize, bit: usize, by: i64 },
    /// One bit of a remainder holds −127, and the digits make up for it.
    Remainder { element: usize, bit: usize },
    /// Every tweak of the one-time key is the next slot's.
    OtherSlot,
}

/// All on chain 0, but for those that name chains.
#[derive(Clone, Debug)]
pub enum Chain {
    SkippedFirst,
    SkippedMiddle,
    /// One step too few, honestly counted.
    Short,
    Repeated,
    /// The last step hashes a value that the steps before it did not reach.
    Spliced,
    /// Every step is hashed under something else.
    Whole(Twist),
    /// Every step but the last is.
    Earlier(Twist),
    /// This chain's end is not hashed from anything.
    FreeEnd(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Twist {
    Chain,
    Position,
    Slot,
    HighLimb,
    Parameter,
}

#[derive(Clone, Copy, Debug)]
pub enum Leaf {
    /// This element of the leaf is off by one.
    Element(usize),
    /// The state after this block, or the last but one of a shorter sponge, is the forger's choice.
    FreeBlock(usize),
    Capacity,
    /// The ends of two chains change places, in the sponge alone or before it.
    Swapped {
        before_the_sponge: bool,
    },
}

/// Each names the level that it strikes at.
#[derive(Clone, Copy, Debug)]
pub enum Path {
    Direction(usize),
    Level(usize),
    Index(usize),
    FreeParent(usize),
    /// The path has no levels from this one on.
    EndsAt(usize),
    /// Nothing stands below this level.
    StartsAt(usize),
    /// Four levels are left out.
    Gap(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Link(pub Rule, pub At);

/// Side, block and position, also where no key has them.
#[derive(Clone, Copy, Debug)]
pub struct At(pub u8, pub u32, pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Join,
    Last,
    Xmss,
    Climb,
    Certify,
    PairLeft,
    PairRight,
}

#[derive(Clone, Copy, Debug)]
pub enum Bpqs {
    /// The one-time signature is by the key with this role and address.
    SignedAs(Role, At),
    /// It is for another slot.
    OtherSlot,
    /// There is none, and the node below stands in for its leaf.
    NodeAsLeaf,
    FreeNode,
    /// This element of the inner scheme's name is off by one.
    Name(usize),
    /// The position is held in this one bit.
    PositionIn(usize),
    /// The committee has the root as an XMSS key.
    AsXmss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outsider {
    /// The key is a member's, at another seat.
    OtherSeat,
    /// The seat's own leaf is opened, to the forger's key.
    SeatsLeaf,
    /// The seat has the key under the other kind, and the forger keeps to one of the two.
    OtherKind { as_seated: bool },
    /// The seat is past the last member, where the tree has a zero.
    PastTheEnd { opens_the_zero: bool },
    /// The forger opens a tree of its own.
    OwnTree,
    /// And names the committee's root as its top.
    OwnChildren,
    /// And has a row with a count of −1 stand for its root.
    NegativeRoot,
    /// A padding row of the tree holds the leaf, on this side.
    PaddingLeaf(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsigned {
    Plain,
    /// Only the last record is opened, as a run's last or as its first.
    LastRecord {
        continues: bool,
    },
    /// A padding row names the digest.
    NoRecord,
    /// The rows prove a signature on another message.
    OtherMessage,
    /// Or at another slot.
    OtherSlot,
}

impl Forgery {
    pub const fn xmss(flaw: Flaw) -> Self {
        Self { slot: SLOT, links: Vec::new(), flaw }
    }

    pub fn bpqs(links: &[Link], flaw: Flaw) -> Self {
        Self { slot: SLOT, links: links.to_vec(), flaw }
    }

    pub fn at(self, slot: u32) -> Self {
        Self { slot, ..self }
    }

    /// The kind that the forger passes his key as.
    pub fn kind(&self) -> Kind {
        let as_xmss = self.links.is_empty() || matches!(self.flaw, Flaw::Bpqs(_, Bpqs::AsXmss));
        if as_xmss { Kind::Xmss } else { Kind::Bpqs }
    }

    pub fn seat(&self) -> usize {
        match self.flaw {
            Flaw::Outsider(Outsider::PaddingLeaf(side)) => 2 + side,
            Flaw::Outsider(Outsider::PastTheEnd { .. }) => 3,
            _ => 2,
        }
    }

    pub fn signers(&self) -> Vec<u32> {
        let count = 1 + usize::from(matches!(self.flaw, Flaw::TwoSeats { .. }));
        (self.seat() as u32..).take(count).collect()
    }

    /// The committee that the verifier believes in, where the forger has made `key`.
    pub fn members<K>(&self, key: K, mut stranger: impl FnMut() -> K) -> Vec<(Kind, K)> {
        let mut members: Vec<_> = (0..1 << DEPTH).map(|_| (Kind::Xmss, stranger())).collect();
        let (seat, kind) = (self.seat(), self.kind());
        let other_kind = if kind == Kind::Xmss { Kind::Bpqs } else { Kind::Xmss };
        match self.flaw {
            Flaw::Outsider(Outsider::OtherSeat) => members[0] = (kind, key),
            Flaw::Outsider(Outsider::OtherKind { .. }) => members[seat] = (other_kind, key),
            Flaw::Outsider(Outsider::PastTheEnd { .. }) => members.truncate(seat),
            Flaw::Outsider(_) => {}
            _ => members[seat] = (kind, key),
        }
        members
    }

    /// Changes the statement that the rows prove into the one that is claimed.
    pub fn misstate(&self, statement: &mut Statement) {
        match self.flaw {
            Flaw::Unsigned(Unsigned::OtherMessage) => statement.claims[0].message = [5; 32].into(),
            Flaw::Unsigned(Unsigned::OtherSlot) => statement.claims[0].slot ^= 1,
            _ => {}
        }
    }

    /// Whether native verification takes `signature` for every signer claimed.
    pub fn holds<K: Copy + Into<PublicKey>>(
        &self,
        statement: &Statement,
        members: &[(Kind, K)],
        signature: &[u8],
    ) -> bool {
        let signature = if matches!(self.flaw, Flaw::Unsigned(_)) { &[] } else { signature };
        statement.signers().all(|(claim, member)| {
            members.get(member as usize).is_some_and(|&(kind, key)| {
                let (slot, message) = (claim.slot, &claim.message);
                let signed = Signed { kind, key: &key.into(), slot, message, signature };
                hq_scheme::verify(statement.suite, &signed).is_ok()
            })
        })
    }
}

/// A flaw alone stands for an XMSS signature with that flaw.
macro_rules! in_xmss {
    ($($part:ident => $flaw:expr),+) => {$(
        impl From<$part> for Forgery {
            fn from(part: $part) -> Self {
                Self::xmss($flaw(part))
            }
        }
    )+};
}
in_xmss!(Flaw => Flaw::from, Encoding => Flaw::Encoding, Chain => Flaw::Chain, Leaf => Flaw::Leaf);
in_xmss!(Path => Flaw::Path, Outsider => Flaw::Outsider, Unsigned => Flaw::Unsigned);

/// The slot whose tweak for `position` on `chain` has the low limb `wrap`, having just carried.
/// As p = 127 · 2^24 + 1, the tweaks of slot 127 q start q below a multiple of p.
pub const fn carrying_slot(chain: u32, position: u32, wrap: u32) -> u32 {
    127 * ((chain << 16) + (position << 8) - wrap)
}
