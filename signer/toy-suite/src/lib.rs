//! A suite over SHA-256, written outside the product. It shows what a hash of bytes must implement.
//!
//! It is for tests: nobody has worked out its security.

use hq_suites::bpqs::Address;
use hq_suites::{
    ForeignKey, LeafInput, Message, MessageInput, NodeInput, OneLane, OneTimeHash, OneTimeUse,
    Plain, SigningHash, TweakableHash, Uniform, Value,
};
use sha2::{Digest, Sha256};

const CHAINS: usize = 58;
type Par = [u8; 24];
type Rho = [u8; 16];
/// A tag, then up to three numbers.
type Tweak = [u32; 4];

/// Digests of `N` bytes, at most 32, on 58 chains of 2 bits.
pub struct ToySuite<const N: usize>;

/// The first input of each hash, which keeps the kinds of hash apart.
#[derive(Clone, Copy)]
enum Purpose {
    Message,
    Chain,
    Leaf,
    Node,
    ChainStart,
    Filler,
    Rho,
}

/// The tweaks of one use of a one-time key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    key: Tweak,
    slot: [u8; 4],
}

/// One step on a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChainInput<const N: usize> {
    par: Par,
    key: Tweak,
    chain_and_position: [u8; 2],
    before: [u8; N],
}

fn hash<const N: usize>(purpose: Purpose, tweak: Tweak, parts: &[&[u8]]) -> [u8; N] {
    let start = Sha256::new_with_prefix([purpose as u8])
        .chain_update(tweak.map(u32::to_le_bytes).as_flattened());
    let hash = parts.iter().fold(start, Sha256::chain_update).finalize();
    std::array::from_fn(|at| hash[at])
}

fn bpqs_tweak(tag: u32, at: Address) -> Tweak {
    [tag, at.side.into(), at.block, at.position.into()]
}

fn node_hash<const N: usize>(input: NodeInput<ToySuite<N>>) -> [u8; N]
where
    [u8; N]: Value,
{
    let (tweak, par, below) = match input {
        NodeInput::Xmss { par, level, index, children } => {
            ([0, level as u32, index, 0], par, children.concat())
        }
        // No domain's number is below 4.
        NodeInput::Bpqs { par, at, domain, children } => {
            (bpqs_tweak(domain as u32, at), par, children.concat())
        }
        NodeInput::Foreign { par, at, key: ForeignKey::Xmss(key) } => {
            (bpqs_tweak(1, at), par, key.encode())
        }
        NodeInput::Foreign { par, at, key: ForeignKey::SlhDsa(key) } => {
            (bpqs_tweak(2, at), par, key.into())
        }
        NodeInput::Member { kind, key } => {
            ([3, 0, kind.code().into(), 0], key.par, key.root.into())
        }
        NodeInput::Committee { depth, index, children } => {
            ([3, 1, depth as u32, index as u32], Par::default(), children.concat())
        }
    };
    hash(Purpose::Node, tweak, &[&par, &below])
}

impl<const N: usize> OneTimeHash for ToySuite<N>
where
    [u8; N]: Value,
{
    type Digest = [u8; N];
    type Par = Par;
    type Rho = Rho;
    type Payload = [u8; 32];
    type Context = Context;
    type PerChain<T: Plain> = [T; CHAINS];
    type MessageHash = [u8; 16];
    type ChainInput = ChainInput<N>;
    type Capacities = ();

    const CHAIN_END: usize = 3;
    const TARGET_SUM: usize = 87;

    fn message_hashes(&self, inputs: impl Iterator<Item = MessageInput<Self>>) -> Vec<[u8; 16]> {
        let one = |MessageInput { par, context, payload, rho }: MessageInput<Self>| {
            hash(Purpose::Message, context.key, &[&par, &context.slot, &payload, &rho])
        };
        inputs.map(one).collect()
    }

    fn digits(hash: &[u8; 16]) -> Option<[u8; CHAINS]> {
        Some(std::array::from_fn(|chain| hash[chain / 4] >> (2 * (chain % 4)) & 3))
    }

    fn chain_input(
        &par: &Par,
        context: &Context,
        chain: usize,
        position: usize,
        &before: &[u8; N],
    ) -> ChainInput<N> {
        let chain_and_position = [chain as u8, position as u8];
        ChainInput { par, key: context.key, chain_and_position, before }
    }

    fn chain_hashes(&self, inputs: &[ChainInput<N>]) -> Vec<[u8; N]> {
        let one = |input: &ChainInput<N>| {
            hash(Purpose::Chain, input.key, &[&input.par, &input.chain_and_position, &input.before])
        };
        inputs.iter().map(one).collect()
    }

    fn leaf_hashes(&self, inputs: &[LeafInput<'_, Self>]) -> Vec<([u8; N], ())> {
        let one = |input: &LeafInput<'_, Self>| {
            (hash(Purpose::Leaf, input.context.key, &[input.par, input.ends.as_flattened()]), ())
        };
        inputs.iter().map(one).collect()
    }
}

impl<const N: usize> TweakableHash for ToySuite<N>
where
    [u8; N]: Value,
{
    fn context(of: OneTimeUse) -> Context {
        let (key, slot) = match of {
            OneTimeUse::Slot(slot) => ([0, slot, 0, 0], slot),
            OneTimeUse::Message { at, slot } => (bpqs_tweak(1, at), slot),
            OneTimeUse::Certificate(at) => (bpqs_tweak(2, at), 0),
        };
        Context { key, slot: slot.to_le_bytes() }
    }

    fn message_payload(message: &Message) -> [u8; 32] {
        *message.as_bytes()
    }

    fn certificate_payload(block_root: &[u8; N]) -> [u8; 32] {
        hq_suites::Array::join(&[block_root])
    }

    fn node_hashes(&self, inputs: impl Iterator<Item = NodeInput<Self>>) -> Vec<[u8; N]> {
        inputs.map(node_hash).collect()
    }
}

impl<const N: usize> SigningHash for ToySuite<N>
where
    [u8; N]: Value,
{
    type PrfKey = [u8; 32];
    type DigestLanes = OneLane<[u8; N]>;
    type RhoLanes = OneLane<Rho>;
    type MessageHashLanes = OneLane<[u8; 16]>;
    type ChainLanes = (Par, Context, usize);

    /// About one attempt in 21 gives a codeword.
    const ATTEMPTS: u32 = 2000;

    fn prf_key(secret: &Uniform) -> [u8; 32] {
        std::array::from_fn(|at| secret[at])
    }

    fn chain_lanes(&par: &Par, of_lane: impl Fn(usize) -> (Context, usize)) -> Self::ChainLanes {
        let (context, first) = of_lane(0);
        (par, context, first)
    }

    fn chain_starts(
        &self,
        key: &[u8; 32],
        (_, context, first): &Self::ChainLanes,
        chain: usize,
    ) -> Self::DigestLanes {
        OneLane(hash(Purpose::ChainStart, context.key, &[key, &[(first + chain) as u8]]))
    }

    fn chain_steps(
        &self,
        (par, context, first): &Self::ChainLanes,
        chain: usize,
        position: usize,
        before: &Self::DigestLanes,
    ) -> Self::DigestLanes {
        let input = Self::chain_input(par, context, first + chain, position, &before.0);
        OneLane(self.chain_hashes(&[input])[0])
    }

    fn leaves(
        &self,
        (par, context, _): &Self::ChainLanes,
        ends: &[Self::DigestLanes],
    ) -> Self::DigestLanes {
        let ends = &std::array::from_fn(|chain| ends[chain].0);
        OneLane(self.leaf_hashes(&[LeafInput { par, context, ends }])[0].0)
    }

    fn fillers(&self, key: &[u8; 32], places: &[(usize, u32)]) -> Vec<[u8; N]> {
        let one = |&(level, index)| hash(Purpose::Filler, [0, level as u32, index, 0], &[key]);
        places.iter().map(one).collect()
    }

    fn rhos(
        &self,
        key: &[u8; 32],
        context: &Context,
        payload: &[u8; 32],
    ) -> impl Fn(u32) -> OneLane<Rho> {
        move |attempt| {
            let parts: [&[u8]; 4] = [key, &context.slot, payload, &attempt.to_le_bytes()];
            OneLane(hash(Purpose::Rho, context.key, &parts))
        }
    }

    fn message_hash_of_rho(
        &self,
        &par: &Par,
        &context: &Context,
        &payload: &[u8; 32],
    ) -> impl Fn(&OneLane<Rho>) -> OneLane<[u8; 16]> {
        move |&OneLane(rho)| {
            let input = MessageInput { par, context, payload, rho };
            OneLane(self.message_hashes([input].into_iter())[0])
        }
    }
}
