//! What a key is made of: as the caller asks for it, and as its keystore states it.

use std::ops::RangeInclusive;

use hq_scheme::{Kind, ParseError, Suite};
use hq_suites::Dimensions;
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{KeyError, usage};
use super::keystore::damaged;
use super::state::{Span, Spans, Track};
use crate::shape::{Fallback, Mode, Shape};

/// How many slots an XMSS key has unless the caller says. A `keccak` key has all, at no cost.
pub const DEFAULT_SLOTS: u64 = 1 << 16;

const XMSS_NAME: &str = "leanxmss";
const BPQS_NAME: &str = "hashquorum-bpqs";
const SEED_V1: &str = "hashquorum-seed-v1";
const LEAN_PRF: &str = "lean-shake128";
const LEAN_XMSS_SEED: &str = "leanxmss-seed";

/// The key to generate. An option that the kind or mode has no use for is an error.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KeyOptions {
    /// The field and hash.
    pub suite: Suite,
    /// XMSS or BPQS.
    pub kind: Kind,
    /// The first slot of an XMSS key, alone or inside a BPQS key; 0 by default, or 1 for `keccak`.
    pub first_slot: Option<u32>,
    /// How many slots it has; [`DEFAULT_SLOTS`] by default, or as many as are left, which is the
    /// default for `keccak`.
    pub slots: Option<u64>,
    /// A BPQS key's mode; `full` by default.
    pub mode: Option<Mode>,
    /// The position of each block's last node; by default 64 for `full`, 1 for `ext`, or else 16.
    pub height: Option<u8>,
    /// The other scheme of a `vers1` or combined key; XMSS by default.
    pub fallback: Option<Fallback>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scheme {
    pub suite: Suite,
    /// `None` for an XMSS key.
    pub shape: Option<Shape>,
    pub fallback: Option<Fallback>,
    /// Of the XMSS key, if it is or holds one.
    pub slots: Option<RangeInclusive<u32>>,
    /// Whether the secret is the lean chain's and not a seed.
    pub imported: bool,
}

impl Scheme {
    pub fn new(options: &KeyOptions) -> Result<Self, KeyError> {
        let &KeyOptions { suite, kind, first_slot, slots, mode, height, fallback } = options;
        let shape = match kind {
            _ if !suite.kinds().contains(&kind) => return usage(ParseError::NoBpqs.to_string()),
            Kind::Bpqs => Some(shape(mode.unwrap_or_default(), height)?),
            _ if mode.is_none() && height.is_none() => None,
            _ => return usage("a mode and a height are for keys of kind bpqs"),
        };
        let fallback = match shape {
            Some(shape) if shape.mode.has_fallback() => Some(fallback.unwrap_or_default()),
            _ if fallback.is_none() => None,
            _ => return usage("a fallback is for the bpqs modes vers1 and combined-a, -b and -c"),
        };
        let slots = if shape.is_none() || fallback == Some(Fallback::Xmss) {
            // The chain keeps leaf 0 of a `keccak` key for its proof of possession.
            let (first, count) =
                if suite == Suite::Keccak { (1, 1 << 32) } else { (0, DEFAULT_SLOTS) };
            Some(slot_range(first_slot.unwrap_or(first), slots, count)?)
        } else if first_slot.is_none() && slots.is_none() {
            None
        } else {
            return usage("this key holds no XMSS key and signs at any slot, so it takes no range");
        };
        Ok(Self { suite, shape, fallback, slots, imported: false })
    }

    pub fn from_json(scheme: &Value) -> Result<Self, KeyError> {
        #[derive(Deserialize)]
        struct Params {
            hash: Suite,
            derivation: String,
            activation_epoch: Option<u32>,
            active_slots: Option<u64>,
            mode: Option<Mode>,
            height: Option<u8>,
            fallback: Option<Fallback>,
        }
        let kind = match scheme["name"].as_str() {
            Some(XMSS_NAME) => Kind::Xmss,
            Some(BPQS_NAME) => Kind::Bpqs,
            _ => return Err(damaged(&format!("unknown scheme {}", scheme["name"]))),
        };
        let params = Params::deserialize(&scheme["params"]).map_err(|e| damaged(&e.to_string()))?;
        let Params { hash: suite, mode, height, fallback, .. } = params;
        let (first_slot, slots) = (params.activation_epoch, params.active_slots);
        let read =
            Self::new(&KeyOptions { suite, kind, first_slot, slots, mode, height, fallback });
        let imported = kind == Kind::Xmss && params.derivation == LEAN_PRF;
        read.ok()
            .map(|read| Self { imported, ..read })
            .filter(|read| read.to_json() == *scheme)
            .ok_or_else(|| damaged("its scheme has parameters that this release does not know"))
    }

    pub fn to_json(&self) -> Value {
        let Dimensions { chains, chain_end, target_sum, .. } = Dimensions::of(self.suite);
        let (derivation, layers) = match self.suite {
            Suite::Keccak => (LEAN_XMSS_SEED, 2),
            _ => (if self.imported { LEAN_PRF } else { SEED_V1 }, 1),
        };
        let mut params = json!({
            "hash": self.suite,
            "derivation": derivation,
            "encoding": "target_sum", "winternitz_w": chain_end + 1,
            "dimension": chains, "target_sum": target_sum,
            "index_mode": if self.shape.is_some() { "counter" } else { "synchronized" },
        });
        if let Some(Shape { mode, height }) = self.shape {
            (params["mode"], params["height"]) = (json!(mode), json!(height));
        }
        if let Some(fallback) = self.fallback {
            params["fallback"] = json!(fallback);
        }
        if let Some(slots) = &self.slots {
            params["tree_height"] = json!(32 / layers);
            params["hypertree_layers"] = json!(layers);
            params["lifetime_leaves"] = json!(1u64 << 32);
            params["activation_epoch"] = json!(slots.start());
            params["active_slots"] = json!(Span::new(Track::Xmss, slots.clone()).count());
        }
        json!({"name": if self.shape.is_some() { BPQS_NAME } else { XMSS_NAME }, "params": params})
    }

    pub const fn kind(&self) -> Kind {
        if self.shape.is_some() { Kind::Bpqs } else { Kind::Xmss }
    }

    /// Every one-time key, the main track's first.
    pub fn spans(&self) -> Vec<Span> {
        let counter = self.shape.map(|shape| Span::new(Track::Counter, 0..=shape.capacity() - 1));
        counter
            .into_iter()
            .chain(self.slots.clone().map(|all| Span::new(Track::Xmss, all)))
            .collect()
    }

    pub fn whole(&self) -> Spans {
        self.spans().into_iter().collect()
    }

    /// What signs, in the order of use.
    pub fn tracks(&self) -> Vec<Track> {
        let stateless = (self.fallback == Some(Fallback::SlhDsa)).then_some(Track::SlhDsa);
        self.spans().iter().map(|span| span.track).chain(stateless).collect()
    }
}

fn shape(mode: Mode, height: Option<u8>) -> Result<Shape, KeyError> {
    let height = match (mode, height) {
        (_, Some(0)) => return usage("a height is from 1 to 255"),
        (Mode::Ext, None | Some(1)) => 1,
        (Mode::Ext, _) => return usage("mode ext has height 1; mode full takes any height"),
        (_, Some(height)) => height,
        (Mode::Full, None) => hq_scheme::PROVABLE_POSITION,
        (_, None) => 16,
    };
    Ok(Shape { mode, height })
}

fn slot_range(
    first: u32,
    count: Option<u64>,
    default: u64,
) -> Result<RangeInclusive<u32>, KeyError> {
    let most = (1 << 32) - u64::from(first);
    match count.unwrap_or(default.min(most)) {
        count if (1..=most).contains(&count) => Ok(first..=first + (count - 1) as u32),
        count => usage(format!("a key from slot {first} has 1 to {most} slots, not {count}")),
    }
}
