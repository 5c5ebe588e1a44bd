//! The dealer makes a key, writes the helper's file, hands out the PRF keys, and keeps nothing.

use std::io::{BufWriter, Write};
use std::path::Path;

use hq_keys::Progress;
use hq_keys::parts::{At, Seed, Tree, disk, report};
use hq_suites::koala::encoding::{CHAIN_END, CHAINS};
use hq_suites::koala::xmss::HEIGHT;
use hq_suites::koala::{DIGEST_LEN, Digest, Hasher, Key, bytes};
use rayon::prelude::*;

use super::record::{self, COIN, FILE, MAGIC, PADDED, PATH, Share};
use crate::net::{Channel, RoundKind};
use crate::one_time::Hashes;
use crate::secret::{Stream, Wiped};
use crate::vault::Vault;
use crate::{Cluster, Error, Fault, Parties};

/// A party's [`Share`] in its vault.
const DEALT: &str = "dealt.bin";
const SLOTS_AT_ONCE: usize = 16;

pub struct Dealer<'a> {
    cluster: &'a Cluster,
    seed: Seed,
    hashes: Hashes,
    tree: Tree<Hasher>,
    shares: Vec<Share>,
}

impl<'a> Dealer<'a> {
    pub fn new(cluster: &'a Cluster) -> Result<Self, Error> {
        let seed = Seed::random()?;
        let hashes = Hashes::new(cluster.suite(), Stream::new(&seed, "parameter", &[]).array());
        let leaf = |slot| hashes.leaf(slot, &walk(&seed, &hashes, slot, |_, _| ()));
        let leaves = cluster.slots().into_par_iter().map(leaf).collect();
        let tree = hashes.tree(&seed, 0..=HEIGHT, *cluster.slots().start(), leaves);
        let share = |_| Ok(Share { prf: Seed::random()?, key: hashes.key(tree.root()) });
        let shares = cluster.everyone().iter().map(share).collect::<Result<_, Error>>()?;
        Ok(Self { cluster, seed, hashes, tree, shares })
    }

    pub fn key(&self) -> Key {
        self.hashes.key(self.tree.root())
    }

    pub fn write_records(&self, folder: &Path, progress: &Progress) -> Result<(), Error> {
        let (path, slots) = (folder.join(FILE), self.cluster.slots().collect::<Vec<_>>());
        let (quorums, mut done) = (record::quorums(self.cluster), 0);
        let mut write = || {
            let mut file =
                BufWriter::new(disk::private().write(true).create_new(true).open(&path)?);
            file.write_all(&[MAGIC, self.cluster.id()].concat())?;
            for slots in slots.chunks(SLOTS_AT_ONCE) {
                let records: Vec<_> =
                    slots.par_iter().map(|&at| self.records(at, &quorums)).collect();
                records.iter().try_for_each(|records| file.write_all(records))?;
                done += slots.len() as u64;
                report(progress, done, self.cluster.plan().slots);
            }
            file.into_inner()?.sync_all()
        };
        Ok(write().at(&path)?)
    }

    /// Gives each party its key once all are there, and returns when all have stored it.
    pub fn hand_out(&self, channel: &mut Channel) -> Result<(), Error> {
        channel.exchange(RoundKind::Join, &[])?;
        let share = |to: usize| self.shares.get(to).map_or(Wiped::zeros(0), Share::encode);
        let round = channel.send(RoundKind::Keys, share);
        channel.all(round)?;
        channel.exchange(RoundKind::Confirm, &[]).map(drop)
    }

    fn records(&self, slot: u32, quorums: &[Parties]) -> Wiped<u8> {
        let mut clear = Wiped::zeros(record::size(self.cluster));
        let coin = self.seed.derive::<32>("coin", &slot.to_le_bytes());
        clear[COIN].copy_from_slice(&*coin);
        for (level, sibling) in clear[PATH].as_chunks_mut().0.iter_mut().enumerate() {
            *sibling = bytes::of_digest(&self.tree.node((level, (slot >> level) ^ 1)));
        }
        walk(&self.seed, &self.hashes, slot, |position, values| {
            for (chain, value) in
                crate::secret::encode(values.as_flattened()).chunks(32).enumerate()
            {
                clear[record::value(chain, position)].copy_from_slice(value);
            }
        });
        for (party, share) in self.shares.iter().enumerate() {
            clear[record::tag(party)].copy_from_slice(&*share.tag(slot, &*coin));
        }
        let mut records = Wiped::join(quorums.len() * clear.len(), quorums.iter().map(|_| &*clear));
        for (record, &quorum) in records.chunks_mut(clear.len()).zip(quorums) {
            quorum
                .iter()
                .for_each(|party| self.shares[party].pad(slot, quorum, &mut record[..PADDED]));
        }
        records
    }
}

/// A party's side of [`Dealer::hand_out`]. It returns when the dealer says that the key is whole.
pub fn receive(channel: &mut Channel, dealer: usize, vault: &Vault) -> Result<Key, Error> {
    let mut rounds = || {
        channel.exchange(RoundKind::Join, &[])?;
        let dealt = channel.exchange(RoundKind::Keys, &[])?;
        let share = Share::decode(&dealt[&dealer]).ok_or(Fault::Malformed { party: dealer })?;
        vault.write(DEALT, &share.encode())?;
        channel.exchange(RoundKind::Confirm, &[])?;
        channel.exchange(RoundKind::Confirm, &[]).map(|_| share.key)
    };
    rounds().map_err(|error| match error {
        Error::Aborted(faults) => Error::Dealer(match &faults[..] {
            [Fault::Silent { detail, .. }] => format!("it did not answer in time ({detail})"),
            _ => "it stopped; its own output says why".to_owned(),
        }),
        other => other,
    })
}

pub fn read_share(vault: &Vault) -> Result<Share, Error> {
    Share::decode(&vault.read(DEALT)?).ok_or_else(|| vault.wrong_size(DEALT))
}

/// Shows each position of a slot's chains to `visit`, and gives their ends.
fn walk(
    seed: &Seed,
    hashes: &Hashes,
    slot: u32,
    mut visit: impl FnMut(usize, &[Digest]),
) -> Vec<Digest> {
    let mut starts = Stream::new(seed, "starts", &slot.to_le_bytes()).elements(CHAINS * DIGEST_LEN);
    let values = starts.as_chunks_mut().0;
    visit(0, values);
    for position in 1..=CHAIN_END {
        hashes.step(slot, position, values, |_| true);
        visit(position, values);
    }
    values.to_vec()
}
