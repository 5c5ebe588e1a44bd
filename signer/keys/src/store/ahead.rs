//! Readying the XMSS trees that a signer will need next.

use super::state::{LastUsed, Span, Spans, Track};
use super::{KeyError, Signer, TreeJob};
use crate::construction::xmss::SPLIT;

/// A tree is due this many slots before its first: 18 hours of 4-second slots, in which one core
/// computes the trees of thousands of keys.
const TREE_LEAD: u32 = 1 << 14;

impl Signer {
    /// Computes and caches the XMSS tree that holds `slot`, so that signing there does not wait.
    ///
    /// Without a slot, it prepares the tree of the next free slot and the one that follows it.
    /// Returns the first slot of each tree that is now ready. Other signers are not held up.
    pub fn prepare(&mut self, slot: Option<u32>) -> Result<Vec<u32>, KeyError> {
        let slots = match slot {
            Some(slot) => vec![self.check_slot(slot).map(|()| slot)?],
            None => {
                let journal = self.folder.journal()?;
                let behind = LastUsed { slot: journal.state().latest_slot, index: None }.keys();
                let ahead = journal.free()?.without(&behind);
                let trees = |span: Span| (span.first >> SPLIT..=span.last >> SPLIT).take(2);
                let mut next: Vec<_> = ahead.on(Track::Xmss).flat_map(trees).collect();
                next.dedup();
                next.iter().take(2).map(|number| number << SPLIT).collect()
            }
        };
        slots.iter().try_for_each(|&slot| self.secret.prepare(slot))?;
        let first = self.folder.scheme.slots.as_ref().map_or(0, |all| *all.start());
        let starts = slots.iter().map(|slot| (slot >> SPLIT << SPLIT).max(first)).collect();
        self.secret.unsaved().map_or(Ok(starts), Err)
    }

    /// The work of readying a tree that signing needs now or within 16,384 slots, if there is any.
    ///
    /// Signing is taken to go on from the newest signature, or from `slot` if that is later. The
    /// call is cheap, so make it after unlocking and then every few slots, until it gives `None`.
    /// No tree is given to two jobs at once, and one whose job was dropped is given again.
    ///
    /// ```
    /// # use hq_keys::{KeyOptions, Password, Progress, Signer};
    /// # let scratch = tempfile::tempdir()?;
    /// # hq_keys::set_state_home(&scratch);
    /// # let (folder, mut options) = (scratch.path().join("key"), KeyOptions::default());
    /// # (options.first_slot, options.slots) = (Some(65_530), Some(12));
    /// # let mut signer = Signer::generate(folder, &options, &Password::none(), Progress::default())?;
    /// while let Some(job) = signer.tree_job(None)? {
    ///     let background = std::thread::spawn(|| job.run());
    ///     signer.sign(65_530, &[1; 32].into())?;
    ///     background.join().expect("the job does not panic")?;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tree_job(&mut self, slot: Option<u32>) -> Result<Option<TreeJob>, KeyError> {
        let whole = self.folder.scheme.whole();
        let state = self.journal()?.state();
        let behind = slot.and_then(|slot| slot.checked_sub(1));
        let slot = behind.max(state.latest_slot).max(state.floor.slot);
        let ahead = state.held().without(&LastUsed { slot, index: None }.keys());
        let ahead = ahead.within(&whole);
        let Some(Span { first, .. }) = ahead.on(Track::Xmss).next() else { return Ok(None) };
        let near = ahead.within(&Spans::of(Track::Xmss, first..=first.saturating_add(TREE_LEAD)));
        let mut ends = near.iter().flat_map(|span| [span.first, span.last]);
        Ok(ends.find_map(|slot| self.secret.tree_job(slot)))
    }
}
