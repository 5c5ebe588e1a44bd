//! Pseudorandom secret sharing (Cramer, Damgård and Ishai): random shares without a message.
//!
//! For each set T of t parties there is a key that everybody outside T holds. A value is the sum of
//! all keys' outputs, and each output is shared with a polynomial that is zero on T. Whichever t
//! parties collude, one key's output is unknown to them.

use hq_keys::parts::Seed;
use hq_suites::koala::F;
use p3_field::PrimeCharacteristicRing;

use super::shamir::{add_scaled, place};
use crate::net::Received;
use crate::secret::{Shares, Stream, Wiped, hash};
use crate::{Cluster, Fault, Parties};

/// Which keys one party holds.
pub struct Holder {
    me: usize,
    faults: usize,
    /// The sets T that leave this party out.
    sets: Vec<Parties>,
}

pub struct Prss {
    holder: Holder,
    keys: Vec<Seed>,
}

/// Random values that no earlier run has used, each handed out once.
pub struct Fresh<'a> {
    prss: &'a Prss,
    run: [u8; 32],
    drawn: u64,
}

impl Holder {
    pub fn new(cluster: &Cluster, me: usize) -> Self {
        let faults = cluster.faults();
        Self { me, faults, sets: cluster.everyone().without(me).subsets(faults).collect() }
    }

    pub const fn key_count(&self) -> usize {
        self.sets.len()
    }

    /// This party's part of each key that it shares with `party`.
    pub fn contributions(&self, seed: &Seed, party: usize) -> Wiped<u8> {
        let part = |at: usize| seed.derive::<32>("contribution", &self.sets[at].0.to_le_bytes());
        let parts: Vec<_> = self.shared_with(party).map(part).collect();
        Wiped::join(32 * parts.len(), parts.iter().map(|part| &part[..]))
    }

    /// Each key is a hash of all its holders' parts.
    pub fn combine(self, contributions: &Received) -> Result<Prss, Fault> {
        let mut keys = vec![Seed::new(&[0; 32]); self.sets.len()];
        for (&party, parts) in contributions {
            if parts.len() != 32 * self.shared_with(party).count() {
                return Err(Fault::Malformed { party });
            }
            for (at, part) in self.shared_with(party).zip(parts.chunks(32)) {
                keys[at] = keys[at].child("prss key", part);
            }
        }
        Ok(self.with_keys(keys))
    }

    pub const fn with_keys(self, keys: Vec<Seed>) -> Prss {
        Prss { holder: self, keys }
    }

    fn shared_with(&self, party: usize) -> impl Iterator<Item = usize> {
        (0..self.sets.len()).filter(move |&at| !self.sets[at].contains(party))
    }
}

impl Prss {
    pub fn to_bytes(&self) -> Wiped<u8> {
        Wiped::join(32 * self.keys.len(), self.keys.iter().map(|key| &key.as_bytes()[..]))
    }

    /// What `party` must get too, if nobody gave the two different parts.
    pub fn fingerprint(&self, party: usize) -> [u8; 32] {
        let shared = self.holder.shared_with(party).map(|at| &self.keys[at].as_bytes()[..]);
        hash("prss keys", &shared.collect::<Vec<_>>())
    }

    /// Shares of degree t of the values that belong to `label` and `detail` for good.
    pub fn shares(&self, label: &str, detail: &[u8], count: usize) -> Shares {
        self.sum(label, detail, count, 0)
    }

    /// `run` must hash a nonce that this party has just drawn.
    pub const fn fresh(&self, run: [u8; 32]) -> Fresh<'_> {
        Fresh { prss: self, run, drawn: 0 }
    }

    /// Shares of degree t, and with `power` above 0, of the same times x^power.
    fn sum(&self, label: &str, detail: &[u8], count: usize, power: usize) -> Shares {
        const BLOCK: usize = 4096;
        let x = place(self.holder.me);
        let (mut sums, mut terms) = (Wiped::zeros(count), Wiped::zeros(count.min(BLOCK)));
        for (set, key) in self.holder.sets.iter().zip(&self.keys) {
            let zero_on_set: F = set.iter().map(|party| F::ONE - x / place(party)).product();
            let (scale, mut stream) =
                (zero_on_set * x.exp_u64(power as u64), Stream::new(key, label, detail));
            for sums in sums.chunks_mut(BLOCK) {
                stream.fill(&mut terms[..sums.len()]);
                add_scaled(sums, scale, &terms);
            }
        }
        sums
    }
}

impl Fresh<'_> {
    /// Shares of degree t of random values.
    pub fn random(&mut self, count: usize) -> Shares {
        self.draw(count, 0)
    }

    /// Hides shares of degree 2t: returns random values of degree t, and takes from `products` a
    /// sharing of the same values that is uniform among those of degree 2t.
    pub fn mask(&mut self, products: &mut [F]) -> Shares {
        let masks = self.random(products.len());
        add_scaled(products, F::NEG_ONE, &masks);
        for power in 1..=self.prss.holder.faults {
            let zeros = self.draw(products.len(), power);
            add_scaled(products, F::NEG_ONE, &zeros);
        }
        masks
    }

    fn draw(&mut self, count: usize, power: usize) -> Shares {
        self.drawn += 1;
        let detail = [&self.run[..], &self.drawn.to_le_bytes()].concat();
        self.prss.sum("fresh", &detail, count, power)
    }
}
