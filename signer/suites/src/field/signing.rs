//! A suite's compression function in vector lanes, and under a secret digest as its PRF.

use p3_field::{Field, PackedValue, PrimeCharacteristicRing, PrimeField64};

use super::bytes::{UNIFORM_BYTES, reduce};
use super::lanes::{InLanes, Vectors};
use super::tweak::{self, Context, chain_offset};
use super::{FieldSuite, Hasher};
use crate::{Array, Lanes, SigningHash, Uniform};

type Packed<S> = <<S as FieldSuite>::F as Field>::Packing;
type DigestLanes<S> = InLanes<<S as FieldSuite>::F, <S as FieldSuite>::Digest>;
type TweakLanes<S> = InLanes<<S as FieldSuite>::F, <S as FieldSuite>::Tweak>;
/// A secret digest as integers, which can be wiped. A shorter digest takes the first of them.
type PrfKey = [u64; size_of::<Uniform>() / UNIFORM_BYTES];

/// The last input of each call of the PRF. Every public compression of width 16 has zero there.
#[derive(Clone, Copy)]
enum Purpose {
    ChainStart = 1,
    Filler = 2,
    RhoKey = 3,
    Rho = 4,
}

pub struct ChainLanes<S: FieldSuite> {
    par: InLanes<S::F, S::Par>,
    leaf_tweaks: TweakLanes<S>,
    /// The tweak integer of position 0 on each lane's chain.
    bases: Vec<u64>,
    limbs: TweakLanes<S>,
    /// Offsets below this carry into no lane's high limb.
    headroom: u64,
}

impl<S: FieldSuite> ChainLanes<S> {
    /// Each lane's tweak, `offset` past its base.
    #[inline(always)]
    fn tweaks(&self, offset: u32) -> TweakLanes<S> {
        if u64::from(offset) >= self.headroom {
            return self.carried_tweaks(offset);
        }
        let mut limbs = self.limbs;
        limbs.0[0] += S::F::from_u32(offset);
        limbs
    }

    #[cold]
    fn carried_tweaks(&self, offset: u32) -> TweakLanes<S> {
        Lanes::pack(|lane| tweak::from_integer::<S>(self.bases[lane] + u64::from(offset)))
    }
}

impl<S: FieldSuite> Hasher<S> {
    #[inline(always)]
    fn prf<Out: Array<S::F>>(
        &self,
        key: &DigestLanes<S>,
        label: &[Packed<S>],
        purpose: Purpose,
    ) -> InLanes<S::F, Out> {
        let mut input: Vectors<S::F, S::Narrow> = Array::join(&[key.as_ref(), label]);
        input[S::Narrow::LEN - 1] = Packed::<S>::from_u8(purpose as u8);
        InLanes(self.narrow.compress_packed(&input))
    }
}

impl<S: FieldSuite> SigningHash for Hasher<S> {
    type PrfKey = PrfKey;
    type DigestLanes = DigestLanes<S>;
    type RhoLanes = InLanes<S::F, S::Rho>;
    type MessageHashLanes = InLanes<S::F, S::MessageHash>;
    type ChainLanes = ChainLanes<S>;

    const ATTEMPTS: u32 = 100_000;

    fn prf_key(secret: &Uniform) -> PrfKey {
        std::array::from_fn(|i| reduce::<S::F>(&secret[i * UNIFORM_BYTES..]))
    }

    fn chain_lanes(par: &S::Par, of_lane: impl Fn(usize) -> (Context<S>, usize)) -> ChainLanes<S> {
        let mut bases = Vec::with_capacity(Self::LANES);
        let leaf_tweaks = Lanes::pack(|lane| {
            let (context, chain) = of_lane(lane);
            bases.push(context.chain_base + u64::from(chain_offset(chain, 0)));
            context.leaf_tweak
        });
        let highest = bases.iter().fold(0, |most, base| most.max(base % S::F::ORDER_U64));
        let limbs = Lanes::pack(|lane| tweak::from_integer::<S>(bases[lane]));
        let (par, headroom) = (InLanes::splat(par), S::F::ORDER_U64 - highest);
        ChainLanes { par, leaf_tweaks, bases, limbs, headroom }
    }

    /// A chain's tweak at position 0 names its one-time key, so no two chains share an input.
    fn chain_starts(&self, key: &PrfKey, lanes: &ChainLanes<S>, chain: usize) -> DigestLanes<S> {
        let (key, tweaks) =
            (InLanes::splat(&digest::<S>(key)), lanes.tweaks(chain_offset(chain, 0)));
        self.prf(&key, tweaks.as_ref(), Purpose::ChainStart)
    }

    #[inline(always)]
    fn chain_steps(
        &self,
        lanes: &ChainLanes<S>,
        chain: usize,
        position: usize,
        before: &DigestLanes<S>,
    ) -> DigestLanes<S> {
        let tweaks = lanes.tweaks(chain_offset(chain, position));
        let parts = S::chain_order(lanes.par.as_ref(), tweaks.as_ref(), before.as_ref());
        InLanes(self.narrow.compress_packed(&Array::join(&parts)))
    }

    fn leaves(&self, lanes: &ChainLanes<S>, ends: &[DigestLanes<S>]) -> DigestLanes<S> {
        let capacity = InLanes::<S::F, _>::splat(&self.capacity);
        let mut state: Vectors<S::F, S::Wide> = Array::join(&[capacity.as_ref()]);
        for block in 0..Self::LEAF_BLOCKS {
            let parts = (lanes.par.as_ref(), lanes.leaf_tweaks.as_ref(), ends);
            Self::absorb(state.as_mut(), parts, block);
            self.wide.permute_packed(&mut state);
        }
        InLanes(Array::from_fn(|i| state[S::Capacity::LEN + i]))
    }

    fn fillers(&self, key: &PrfKey, places: &[(usize, u32)]) -> Vec<S::Digest> {
        let key = InLanes::splat(&digest::<S>(key));
        let vector = |places: &[(usize, u32)]| {
            let tweaks = TweakLanes::<S>::pack(|lane| {
                let (level, index) = places[lane.min(places.len() - 1)];
                tweak::tree::<S>(level, index)
            });
            let fillers: DigestLanes<S> = self.prf(&key, tweaks.as_ref(), Purpose::Filler);
            (0..places.len()).map(move |lane| fillers.lane(lane))
        };
        places.chunks(Self::LANES).flat_map(vector).collect()
    }

    fn rhos(
        &self,
        key: &PrfKey,
        context: &Context<S>,
        payload: &S::Payload,
    ) -> impl Fn(u32) -> Self::RhoLanes {
        let (key, tweak) = (digest::<S>(key), context.message_tweak);
        let tail = [context.message_suffix, S::F::from_u8(Purpose::RhoKey as u8)];
        let bound = Array::join(&[key.as_ref(), payload.as_ref(), tweak.as_ref(), &tail]);
        let key = DigestLanes::<S>::splat(&self.wide.compress_to(&bound));
        move |first| {
            let attempts = Packed::<S>::from_fn(|lane| S::F::from_u32(first + lane as u32));
            self.prf(&key, &[attempts], Purpose::Rho)
        }
    }

    fn message_hash_of_rho(
        &self,
        par: &S::Par,
        context: &Context<S>,
        payload: &S::Payload,
    ) -> impl Fn(&Self::RhoLanes) -> Self::MessageHashLanes {
        let fixed = context.message_input(par, payload, &S::Rho::default());
        let fixed = InLanes::<S::F, _>::splat(&fixed);
        move |rhos| {
            let (mut input, rho_at) = (fixed.0, S::Par::LEN + S::Tweak::LEN + S::Payload::LEN);
            input.as_mut()[rho_at..][..S::Rho::LEN].copy_from_slice(rhos.as_ref());
            InLanes(self.wide.compress_packed(&input))
        }
    }

    #[inline]
    fn may_be_codeword(hash: &S::MessageHash) -> bool {
        S::has_target_sum(hash)
    }
}

#[inline(always)]
fn digest<S: FieldSuite>(key: &PrfKey) -> S::Digest {
    Array::from_fn(|i| S::F::from_u64(key[i]))
}
