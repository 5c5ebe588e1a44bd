//! The verifier's rings join exactly the ports that hold one node of the committee's tree.

use std::collections::{BTreeMap, BTreeSet};

use hq_binary::{Shape, boundary};
use hq_binary_air::bus::{Bus, Opened, Port, Side, Signed, Wire};
use hq_columns::Columns;
use hq_statement::{Statement, UncheckedClaim};
use hq_suites::roster::depth;

use crate::cells::{PROFILE, claim};
use crate::forger::stranger;

/// A node's depth and index. `None` for a port of padding.
type Place = Option<(usize, u64)>;

/// By each port's number, its next and the node that it holds, as the verifier's messages have them.
fn ports(statement: &Statement) -> BTreeMap<usize, (usize, Place)> {
    let (boundary, mut ports) = (boundary(statement).unwrap(), BTreeMap::new());
    let (members, leaves) =
        (Vec::from_iter(statement.signers()), depth(statement.members as usize));
    let heights = Shape::holding(PROFILE, boundary.rows()).unwrap().heights();
    boundary.messages(heights, &mut |side, bus, fields| {
        let fields = Vec::from_iter(fields.iter().map(|field| field.to_bits()));
        let mut add = |port: Port, row: u64, next: u64, place| {
            assert!(ports.insert(port.number(row as usize), (next as usize, place)).is_none());
        };
        match (bus, side) {
            (Bus::Wire, Side::Provides) => assert_eq!(Wire::view(&fields).port, 0),
            (Bus::Wire, Side::Requires) => {
                add(Port::Root, 0, Wire::view(&fields).port, Some((0, 0)))
            }
            (Bus::Signed, Side::Requires) => {
                let &Signed { row, next, .. } = Signed::view(&fields);
                let place = members.get(row as usize).map(|&(_, member)| (leaves, member.into()));
                add(Port::Member, row, next, place);
            }
            (Bus::Opened, Side::Requires) => {
                let &Opened { row, depth, index, next } = Opened::view(&fields);
                let places = [(depth, index), (depth + 1, 2 * index), (depth + 1, 2 * index + 1)];
                for ((port, next), (depth, index)) in
                    Port::OF_NODE.into_iter().zip(next).zip(places)
                {
                    add(
                        port,
                        row,
                        next,
                        boundary.node(row as usize).and(Some((depth as usize, index))),
                    );
                }
            }
            other => panic!("the verifier sends {other:?}"),
        }
    });
    ports
}

fn assert_whole(statement: &Statement) {
    let ports = ports(statement);
    for (&first, &(next, place)) in &ports {
        let (mut ring, mut at) = (BTreeSet::from([first]), next);
        while ring.insert(at) {
            at = ports[&at].0;
        }
        assert_eq!(at, first);
        let same =
            ports.iter().filter(|&(&port, one)| port == first || place.is_some() && one.1 == place);
        assert_eq!(ring, same.map(|(&port, _)| port).collect(), "{statement:?}");
        // A leaf or a node is the root, or some row's child. So each signer has a path to the root.
        let is_held = |port: &usize| {
            [Port::Root, Port::Left, Port::Right].iter().any(|one| one.number(port / 8) == *port)
        };
        assert!(place.is_none() || ring.iter().any(is_held), "{statement:?}");
    }
}

#[test]
fn the_example_in_the_docs() {
    let ports = ports(&claim(&[stranger(0), stranger(1)], 0, vec![0, 1]));
    let nexts = Vec::from_iter(ports.into_iter().map(|(port, (next, _))| (port, next)));
    assert_eq!(nexts, [(0, 2), (1, 3), (2, 0), (3, 1), (4, 9), (9, 4)]);
}

#[test]
fn each_ring_is_all_ports_of_one_node() {
    let (mut statement, mut random) =
        (claim(&[stranger(0)], 0, vec![0]), fastrand::Rng::with_seed(3));
    for members in (1..=40).chain([1000, 1 << 20]) {
        let claim = |slot| {
            let signers =
                BTreeSet::from_iter((0..random.usize(1..20)).map(|_| random.u32(..members)));
            UncheckedClaim { slot, message: [0; 32].into(), signers: signers.into_iter().collect() }
        };
        (statement.members, statement.claims) =
            (members, (0..1 + members % 4).map(claim).collect());
        assert_whole(&statement);
    }
}
