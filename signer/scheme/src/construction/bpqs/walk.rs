//! From BPQS signatures up to the nodes that they end at, side by side in vector lanes.

use super::super::{Digest, F, Hasher, Key, WIDE, bytes, compress_input, wots, xmss};
use super::{
    Address, Domain, Signature, Step, certificate_context, certificate_message, message_context,
    slh_dsa, tweak, xmss_key_halves,
};
use crate::{InvalidSignature, Message};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub key: &'a Key,
    pub slot: u32,
    pub message: &'a Message,
    pub signature: &'a Signature,
}

/// What a signature claims. None of it holds unless `top` is a node that the caller trusts.
#[derive(Clone, Copy, Debug)]
pub struct Reached {
    pub top: Digest,
    /// The deepest node that later signatures of the same side pass through.
    pub deepest: (Address, Digest),
}

struct Climber<'a> {
    key: &'a Key,
    reached: Result<Reached, InvalidSignature>,
    rest: &'a [Step],
}

/// Walks each decoded signature through all its steps.
pub fn walk(hasher: &Hasher, jobs: &[Job<'_>]) -> Vec<Result<Reached, InvalidSignature>> {
    let mut climbers = start(hasher, jobs);
    while hash_nodes(hasher, &mut climbers) || check_certificates(hasher, &mut climbers) {}
    climbers.into_iter().map(|climber| climber.reached).collect()
}

fn start<'a>(hasher: &Hasher, jobs: &[Job<'a>]) -> Vec<Climber<'a>> {
    let (mut one_time, mut trees) = (Vec::new(), Vec::new());
    for &Job { key, slot, message, signature } in jobs {
        match signature.steps.first() {
            Some(Step::Join { at, wots, .. } | Step::Last { at, wots }) => {
                let context = message_context(*at, slot);
                let message = bytes::limbs_of_bytes(message.as_bytes());
                one_time.push(wots::Job { par: key.par, context, message, signature: wots });
            }
            Some(Step::Xmss { key, signature, .. }) => {
                trees.push(xmss::Job { par: key.par, slot, message, signature });
            }
            _ => {}
        }
    }
    let mut leaves = wots::walk(hasher, &one_time).into_iter().map(|walk| leaf(&walk));
    let mut trees = xmss::walk(hasher, &trees).into_iter();
    let climber = |job: &Job<'a>| {
        let Signature { slh_dsa, steps, .. } = job.signature;
        let alone = |at: &Address, top| Reached { top, deepest: (*at, top) };
        let foreign = |at: &Address, (left, right)| {
            alone(at, hasher.node(&job.key.par, &tweak(*at, Domain::Foreign), &left, &right))
        };
        let mut leaf = || leaves.next().expect("one walk for each one-time signature");
        let reached = match (slh_dsa, steps.first()) {
            (_, Some(Step::Join { at, next, .. })) => leaf().map(|leaf| {
                let top = hasher.node(&job.key.par, &tweak(*at, Domain::Node), &leaf, next);
                let after = at.position.checked_add(1).map(|position| Address { position, ..*at });
                Reached { top, deepest: after.map_or((*at, top), |after| (after, *next)) }
            }),
            (_, Some(Step::Last { at, .. })) => leaf().map(|leaf| alone(at, leaf)),
            (_, Some(Step::Xmss { at, key, .. })) => {
                let tree = trees.next().expect("one walk for each XMSS signature");
                tree.check(key).map(|()| foreign(at, xmss_key_halves(key)))
            }
            (Some(one), _) if one.signs(job.key, job.slot, job.message) => {
                Ok(foreign(&one.at, slh_dsa::key_halves(&one.key)))
            }
            _ => Err(InvalidSignature::SlhDsa),
        };
        let rest = steps.get(usize::from(slh_dsa.is_none())..).unwrap_or_default();
        Climber { key: job.key, reached, rest }
    };
    jobs.iter().map(climber).collect()
}

fn leaf(walk: &wots::Walk) -> Result<Digest, InvalidSignature> {
    walk.digits.map(|_| walk.leaf).ok_or(InvalidSignature::NoCodeword)
}

/// Takes the next step of each climber for which that is one hash. False if there is none.
fn hash_nodes(hasher: &Hasher, climbers: &mut [Climber<'_>]) -> bool {
    let input = |key: &Key, node: &Digest, step: &Step| -> Option<[F; WIDE]> {
        let pair = || tweak(Address::default(), Domain::Pair);
        let (tweak, left, right) = match step {
            Step::Climb { at, leaf } => (tweak(*at, Domain::Node), leaf, node),
            Step::Pair { side: 1, other } => (pair(), node, other),
            Step::Pair { other, .. } => (pair(), other, node),
            _ => return None,
        };
        Some(compress_input(&key.par, &tweak, left, right))
    };
    advance(climbers, input, |inputs| hasher.wide.compress_each(inputs).into_iter().map(Ok))
}

/// Takes the next step of each climber for which that is a certificate. False if there is none.
fn check_certificates<'a>(hasher: &Hasher, climbers: &mut [Climber<'a>]) -> bool {
    let job = |key: &Key, node: &Digest, step: &'a Step| {
        let Step::Certify { at, wots } = step else { return None };
        let (context, message) = (certificate_context(*at), certificate_message(node));
        Some(wots::Job { par: key.par, context, message, signature: wots })
    };
    advance(climbers, job, |jobs| wots::walk(hasher, jobs).into_iter().map(|walk| leaf(&walk)))
}

fn advance<'a, Task, Nodes: Iterator<Item = Result<Digest, InvalidSignature>>>(
    climbers: &mut [Climber<'a>],
    task: impl Fn(&Key, &Digest, &'a Step) -> Option<Task>,
    run: impl FnOnce(&[Task]) -> Nodes,
) -> bool {
    let (ready, tasks): (Vec<_>, Vec<_>) = climbers
        .iter_mut()
        .filter_map(|one| {
            let task = task(one.key, &one.reached.as_ref().ok()?.top, one.rest.first()?)?;
            Some((one, task))
        })
        .unzip();
    for (climber, top) in ready.into_iter().zip(run(&tasks)) {
        climber.rest = &climber.rest[1..];
        climber.reached = climber.reached.clone().and_then(|old| Ok(Reached { top: top?, ..old }));
    }
    !tasks.is_empty()
}
