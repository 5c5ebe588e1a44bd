//! Runs the pure rounds of multiplication and hashing among a fixed roster of 2t + 1 or more.

use hq_suites::koala::F;
use p3_field::PrimeCharacteristicRing;
use sha2::{Digest, Sha256};

use super::cubes::{Cubes, DEGREE, Unchecked};
use super::poseidon::Pass;
use super::prss::{Fresh, Prss};
use super::roster::{self, View};
use super::shamir::{Held, add_scaled};
use crate::agreement;
use crate::net::{Channel, Received, RoundKind};
use crate::secret::{Shares, decode, encode, hash};
use crate::{Error, Fault};

pub struct Engine<'a> {
    pub channel: &'a mut Channel,
    pub prss: &'a Prss,
    pub faults: usize,
    fresh: Fresh<'a>,
    /// Everything opened at degree 2t, where a liar can show parties different values.
    unverified: Sha256,
}

impl<'a> Engine<'a> {
    /// Finds the `need` or more parties that are there. Each also names a number, and the least of
    /// them is returned.
    pub fn join(
        channel: &'a mut Channel,
        prss: &'a Prss,
        (faults, need): (usize, usize),
        number: u32,
    ) -> Result<(Self, u32), Error> {
        let own = [&agreement::nonce()?[..], &number.to_le_bytes()].concat();
        let round = channel.broadcast(RoundKind::Join, &own);
        if channel.gather(round, |all| (all.len() >= need).then_some(())).is_none() {
            return Err(Error::Aborted(channel.missing(round)));
        }
        channel.wait_for_latecomers(round);
        let (mut nonces, mut least) = (View::new(), number);
        for (&party, payload) in channel.received(round) {
            let parts = payload.split_first_chunk::<32>().filter(|_| payload.len() == own.len());
            let (_, number) = parts.ok_or(Fault::Malformed { party })?;
            // Comparing the nonces then compares the numbers too.
            nonces.insert(party, hash("join", &[payload]));
            least = least.min(u32::from_le_bytes(number.as_chunks().0[0]));
        }
        let engine = Self::new(channel, prss, (faults, need), &nonces)?;
        engine.channel.bind(&least.to_le_bytes());
        Ok((engine, least))
    }

    /// Settles the roster: those whom everybody has heard. `nonces` has this party's fresh one,
    /// and `need` is at least 2t + 1.
    pub fn new(
        channel: &'a mut Channel,
        prss: &'a Prss,
        (faults, need): (usize, usize),
        nonces: &View,
    ) -> Result<Self, Error> {
        channel.keep_only(roster::heard(nonces));
        let views = channel.exchange(RoundKind::Roster, &roster::encode(nonces))?;
        let settled = roster::settle(channel.me, nonces, &views, need).map_err(Error::Aborted)?;
        channel.keep_only(roster::heard(&settled));
        let run = channel.bind(&roster::encode(&settled));
        Ok(Self { channel, prss, faults, fresh: prss.fresh(run), unverified: Sha256::new() })
    }

    /// Opens shares of degree t. The result is right, or there is none.
    pub fn open(&mut self, kind: RoundKind, shares: &[F]) -> Result<Shares, Error> {
        let received = self.channel.exchange(kind, &encode(shares))?;
        self.held(&received, 0, shares.len())?.open(self.faults).map_err(Error::Aborted)
    }

    /// Makes and checks `count` tuples, in six rounds.
    pub fn preprocess(&mut self, count: usize) -> Result<Cubes, Error> {
        let mut tuples = Unchecked::new(&mut self.fresh, count);
        let squares = self.reduce(RoundKind::Squares, tuples.square())?;
        let cubes = self.reduce(RoundKind::Cubes, tuples.cube(&squares))?;
        let (weights, products) = tuples.products(cubes, &self.challenge()?);
        let products = self.reduce(RoundKind::Products, products)?;
        let failed =
            Fault::Multiplication { among: self.channel.members().without(self.channel.me) };
        let values = tuples.evaluate(&weights, &products, &self.challenge()?);
        let opened = self.open(RoundKind::Check, &values.ok_or(failed.clone())?)?;
        Ok(tuples.check(&weights, &opened).ok_or(failed)?)
    }

    /// Runs one S-box layer. False if there was none left.
    pub fn layer<const W: usize>(
        &mut self,
        pass: &mut Pass<'_, W>,
        cubes: &mut Cubes,
    ) -> Result<bool, Error> {
        let Some(count) = pass.next_layer() else { return Ok(false) };
        let tuples = cubes.take(count);
        let opened = self.open(RoundKind::Layer, &pass.mask(&tuples))?;
        pass.unmask(tuples, &opened);
        Ok(true)
    }

    /// From degree 2t to degree t. A liar can add an error of its choice, which the check finds.
    fn reduce(&mut self, kind: RoundKind, mut products: Shares) -> Result<Shares, Error> {
        let mut masks = self.fresh.mask(&mut products);
        let received = self.channel.exchange(kind, &encode(&products))?;
        let held = self.held(&received, 0, products.len())?;
        let opened = held.open(2 * self.faults).map_err(Error::Aborted)?;
        self.unverified.update(&*encode(&opened));
        add_scaled(&mut masks, F::ONE, &opened);
        Ok(masks)
    }

    /// Opens a random element of the extension. Each share goes with its sender's view of the
    /// reductions, so the errors are fixed, and the same for all, before anybody knows it.
    fn challenge(&mut self) -> Result<Shares, Error> {
        let (view, shares) = (self.unverified.finalize_reset(), self.fresh.random(DEGREE));
        let received =
            self.channel.exchange(RoundKind::Challenge, &[&view[..], &encode(&shares)].concat())?;
        let held = self.held(&received, view.len(), DEGREE)?;
        let differ = received.iter().filter(|(_, payload)| !payload.starts_with(&view));
        let faults: Vec<_> = differ.map(|(&party, _)| Fault::OtherView { party }).collect();
        if !faults.is_empty() {
            return Err(Error::Aborted(faults));
        }
        held.open(self.faults).map_err(Error::Aborted)
    }

    fn held(&self, received: &Received, skip: usize, count: usize) -> Result<Held, Error> {
        match read_shares(received, (self.channel.me, self.faults), skip, count) {
            (held, malformed) if malformed.is_empty() => Ok(held),
            (_, malformed) => Err(Error::Aborted(malformed)),
        }
    }
}

/// The messages that hold `count` elements after `skip` bytes, and a fault for each other one.
pub fn read_shares(
    received: &Received,
    (me, faults): (usize, usize),
    skip: usize,
    count: usize,
) -> (Held, Vec<Fault>) {
    let (mut shares, mut malformed) = (Vec::new(), Vec::new());
    for (&party, payload) in received {
        match payload.get(skip..).and_then(|bytes| decode(bytes, count)) {
            Some(elements) => shares.push((party, elements)),
            None => malformed.push(Fault::Malformed { party }),
        }
    }
    (Held { me, faults, shares }, malformed)
}
