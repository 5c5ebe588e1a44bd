//! From BPQS signatures up to the nodes that they end at, side by side in vector lanes.

use derive_where::derive_where;

use super::{Signature, Step};
use crate::address::{Address, Domain};
use crate::wots::{self, OneTimeCheck};
use crate::xmss::{self, XmssCheck};
use crate::{ForeignKey, InvalidSignature, Key, Message, NodeInput, OneTimeUse, TweakableHash};

/// A BPQS signature, with what it is checked against.
#[derive_where(Clone, Copy)]
pub struct BpqsCheck<'a, H: TweakableHash> {
    pub key: &'a Key<H>,
    pub slot: u32,
    pub message: &'a Message,
    pub signature: &'a Signature<H>,
}

/// What a signature claims. None of it holds unless `top` is a node that the caller trusts.
#[derive_where(Clone, Copy, Debug)]
pub struct Reached<H: TweakableHash> {
    pub top: H::Digest,
    /// The deepest node that later signatures of the same side pass through.
    pub deepest: (Address, H::Digest),
}

struct Climber<'a, H: TweakableHash> {
    par: H::Par,
    reached: Result<Reached<H>, InvalidSignature>,
    rest: &'a [Step<H>],
}

/// Walks each decoded signature through all its steps.
pub fn walk<H: TweakableHash>(
    hash: &H,
    checks: &[BpqsCheck<'_, H>],
) -> Vec<Result<Reached<H>, InvalidSignature>> {
    let mut climbers = start(hash, checks);
    while hash_nodes(hash, &mut climbers) || check_certificates(hash, &mut climbers) {}
    climbers.into_iter().map(|climber| climber.reached).collect()
}

fn start<'a, H: TweakableHash>(hash: &H, checks: &[BpqsCheck<'a, H>]) -> Vec<Climber<'a, H>> {
    let (mut one_time, mut trees) = (Vec::new(), Vec::new());
    for &BpqsCheck { key, slot, message, signature } in checks {
        match signature.steps.first() {
            Some(Step::Join { at, wots, .. } | Step::Last { at, wots }) => {
                let context = H::context(OneTimeUse::Message { at: *at, slot });
                let message = H::message_payload(message);
                one_time.push(OneTimeCheck { par: key.par, context, message, signature: wots });
            }
            Some(Step::Xmss { key, signature, .. }) => {
                trees.push(XmssCheck { par: key.par, slot, message, signature });
            }
            _ => {}
        }
    }
    let mut leaves = wots::walk(hash, &one_time).into_iter().map(|walk| walk.checked_leaf());
    let mut trees = xmss::walk(hash, &trees).into_iter();
    let climber = |check: &BpqsCheck<'a, H>| {
        let (par, Signature { slh_dsa, steps, .. }) = (check.key.par, check.signature);
        let alone = |at, top| Reached { top, deepest: (at, top) };
        let foreign = |at, key| alone(at, hash.node_hash(NodeInput::Foreign { par, at, key }));
        let mut leaf = || leaves.next().expect("one walk for each one-time signature");
        let reached = match (slh_dsa, steps.first()) {
            (_, Some(&Step::Join { at, next, .. })) => leaf().map(|leaf| {
                let (domain, children) = (Domain::Node, [leaf, next]);
                let top = hash.node_hash(NodeInput::Bpqs { par, at, domain, children });
                let after = at.position.checked_add(1).map(|position| Address { position, ..at });
                Reached { top, deepest: after.map_or((at, top), |after| (after, next)) }
            }),
            (_, Some(&Step::Last { at, .. })) => leaf().map(|leaf| alone(at, leaf)),
            (_, Some(&Step::Xmss { at, key, .. })) => {
                let tree = trees.next().expect("one walk for each XMSS signature");
                tree.check(&key).map(|()| foreign(at, ForeignKey::Xmss(key)))
            }
            (Some(one), _) if one.signs(check.key, check.slot, check.message) => {
                Ok(foreign(one.at, ForeignKey::SlhDsa(one.key)))
            }
            _ => Err(InvalidSignature::SlhDsa),
        };
        let rest = steps.get(usize::from(slh_dsa.is_none())..).unwrap_or_default();
        Climber { par, reached, rest }
    };
    checks.iter().map(climber).collect()
}

/// Takes the next step of each climber for which that is one hash. False if there is none.
fn hash_nodes<H: TweakableHash>(hash: &H, climbers: &mut [Climber<'_, H>]) -> bool {
    let input = |par, node, step: &Step<H>| {
        let (at, domain, children) = match *step {
            Step::Climb { at, leaf } => (at, Domain::Node, [leaf, node]),
            Step::Pair { side: 1, other } => (Address::default(), Domain::Pair, [node, other]),
            Step::Pair { other, .. } => (Address::default(), Domain::Pair, [other, node]),
            _ => return None,
        };
        Some(NodeInput::Bpqs { par, at, domain, children })
    };
    advance(climbers, input, |inputs| hash.node_hashes(inputs.iter().copied()).into_iter().map(Ok))
}

/// Takes the next step of each climber for which that is a certificate. False if there is none.
fn check_certificates<'a, H: TweakableHash>(hash: &H, climbers: &mut [Climber<'a, H>]) -> bool {
    let check = |par, node, step: &'a Step<H>| {
        let Step::Certify { at, wots } = step else { return None };
        let context = H::context(OneTimeUse::Certificate(*at));
        Some(OneTimeCheck { par, context, message: H::certificate_payload(&node), signature: wots })
    };
    advance(climbers, check, |checks| {
        wots::walk(hash, checks).into_iter().map(|walk| walk.checked_leaf())
    })
}

fn advance<'a, H: TweakableHash, Task, Nodes>(
    climbers: &mut [Climber<'a, H>],
    task: impl Fn(H::Par, H::Digest, &'a Step<H>) -> Option<Task>,
    run: impl FnOnce(&[Task]) -> Nodes,
) -> bool
where
    Nodes: Iterator<Item = Result<H::Digest, InvalidSignature>>,
{
    let (ready, tasks): (Vec<_>, Vec<_>) = climbers
        .iter_mut()
        .filter_map(|one| {
            let task = task(one.par, one.reached.as_ref().ok()?.top, one.rest.first()?)?;
            Some((one, task))
        })
        .unzip();
    for (climber, top) in ready.into_iter().zip(run(&tasks)) {
        climber.rest = &climber.rest[1..];
        climber.reached = climber.reached.clone().and_then(|old| Ok(Reached { top: top?, ..old }));
    }
    !tasks.is_empty()
}
