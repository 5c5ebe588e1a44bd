//! An unlocked key. Its only way to a one-time signature passes through the journal.

use std::ops::RangeInclusive;
use std::path::Path;

use hq_scheme::{
    Checkpoint, Kind, Message, Signed, Suite, Unprovable, provable, verify, verify_with_checkpoint,
};

use super::error::usage;
use super::journal::{Entry, Journal};
use super::pledges::{self, slots_of};
use super::recover::{self, Scope};
use super::state::{LastUsed, Span, Spans, Track};
use super::transfer::{self, Move};
use super::unlocked::Secret;
use super::{KeyError, KeyFolder, Warning, cache, database, status, trust};
use crate::construction::xmss::SPLIT;
use crate::shape::Fallback;

/// For [`Signer::recover`]: every one-time key that the keystore allows and no export has taken.
pub const WHOLE_RANGE: RangeInclusive<u32> = 0..=u32::MAX;

/// An unlocked key. Any number of them, in any processes, may share one folder.
///
/// ```
/// use hq_keys::{KeyError, KeyOptions, Password, Progress, Signer};
///
/// # let scratch = tempfile::tempdir()?;
/// # hq_keys::set_state_home(&scratch);
/// # let folder = scratch.path().join("key");
/// let mut options = KeyOptions::default();
/// options.slots = Some(100);
/// let mut signer = Signer::generate(folder, &options, &Password::none(), Progress::default())?;
/// let signature = signer.sign(7, &[1; 32].into())?;
/// assert_eq!(signer.sign(7, &[1; 32].into())?.bytes, signature.bytes);
/// assert!(matches!(signer.sign(7, &[2; 32].into()), Err(KeyError::Refused(_))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Signer {
    pub(super) folder: KeyFolder,
    pub(super) secret: Box<dyn Secret>,
    pub(super) journal: Option<Journal>,
}

/// What to sign, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The slot to sign at.
    pub slot: u32,
    /// The message to sign.
    pub message: Message,
    /// What the verifier knows. The signature is shortened to it if it lies on the way up.
    pub checkpoint: Option<Checkpoint>,
    /// Sign with the key's other scheme now. SLH-DSA named here needs no journal and records nothing.
    pub fallback: Option<Fallback>,
    /// Sign even at a slot that is used or closed, with a new one-time key.
    pub any_slot: bool,
    /// Sign even more than 4,096 slots past the highest one signed, and more than seconds have
    /// passed since. This is the one choice here that every kind of key takes.
    pub jump: bool,
}

/// A signature that is recorded and has been verified.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// The encoded signature.
    pub bytes: Vec<u8>,
    /// For a BPQS key, what a verifier knows once it has checked this.
    pub checkpoint: Option<Checkpoint>,
    /// What the operator should know.
    pub warnings: Vec<Warning>,
}

impl Request {
    /// A whole signature by the key's next one-time key.
    pub const fn new(slot: u32, message: Message) -> Self {
        Self { slot, message, checkpoint: None, fallback: None, any_slot: false, jump: false }
    }
}

impl Signer {
    pub(super) const fn new(folder: KeyFolder, secret: Box<dyn Secret>) -> Self {
        Self { folder, secret, journal: None }
    }

    /// The key's public side and status.
    pub const fn folder(&self) -> &KeyFolder {
        &self.folder
    }

    /// Signs once the journal has the request on disk. The same request gives the same bytes.
    pub fn sign(&mut self, slot: u32, message: &Message) -> Result<Signature, KeyError> {
        self.sign_request(&Request::new(slot, *message))
    }

    /// [`Self::sign`] with the choices of a [`Request`].
    pub fn sign_request(&mut self, request: &Request) -> Result<Signature, KeyError> {
        let (tracks, suite, kind) =
            (self.tracks(request)?, self.folder.suite(), self.folder.kind());
        let Request { slot, ref message, ref checkpoint, any_slot, jump, .. } = *request;
        let (with, mut warnings) = if request.fallback == Some(Fallback::SlhDsa) {
            if let Ok(state) = database::peek(&self.folder.path) {
                trust::check_active(&self.folder.path, &state)?;
            }
            ((Track::SlhDsa, 0), Vec::new())
        } else {
            let scheme = self.folder.scheme.clone();
            let journal = self.journal()?;
            let reserved =
                journal.commit(&Entry { tracks: &tracks, slot, message, any_slot, jump })?;
            let warnings = status::warnings(&scheme, journal.state(), reserved.ahead);
            ((reserved.track, reserved.index as u32), warnings)
        };
        if with.0 == Track::Xmss {
            self.check_slot(slot)?;
        }
        let rho = match suite {
            Suite::Keccak => self.journal()?.read(|rows, _| pledges::rho(rows, slot))?,
            _ => None,
        };
        let pledge = match self.secret.pledge(slot, message, rho)? {
            Some(new) => Some(self.journal()?.commit_rows(|rows| pledges::record(rows, new))?),
            None => None,
        };
        let known = checkpoint.as_ref();
        let bytes = self.secret.sign(
            with,
            slot,
            message,
            known.map(hq_suites::checkpoint::address),
            pledge,
        )?;
        let signed =
            Signed { kind, key: self.folder.public_key(), slot, message, signature: &bytes };
        let checkpoint = match kind {
            Kind::Bpqs => verify_with_checkpoint(suite, &signed, known).map(Some),
            _ => verify(suite, &signed).map(|()| None),
        };
        let checkpoint = checkpoint.map_err(KeyError::Faulty)?;
        let unprovable = provable(suite, kind, &bytes).err();
        warnings.extend(
            unprovable.filter(|why| *why != Unprovable::Shortened).map(Warning::Unprovable),
        );
        warnings
            .extend(self.secret.unsaved().map(|error| Warning::CacheNotSaved(error.to_string())));
        Ok(Signature { bytes, checkpoint, warnings })
    }

    /// Moves the key with its state to a new folder. Neither signs: [`Self::import`] makes the
    /// folder that does, wherever the export has been carried to.
    ///
    /// With `range`, only those unused slots move, or for a BPQS key those counter values, and this
    /// folder signs with the rest. If it is interrupted, the same call finishes it.
    pub fn export(
        &mut self,
        destination: impl AsRef<Path>,
        range: Option<RangeInclusive<u32>>,
    ) -> Result<(), KeyError> {
        let span = range.map(|range| Span::new(self.folder.scheme.tracks()[0], range));
        if let Some(span) = span.filter(|_| self.folder.suite() == Suite::Keccak) {
            self.commit_split_roots(span)?;
        }
        self.transfer(destination.as_ref(), Move::Export(span))
    }

    /// Moves an export, or a key that signs, to a new folder, and gives the signer of that.
    /// If it is interrupted, the same call finishes it.
    pub fn import(mut self, destination: impl AsRef<Path>) -> Result<Self, KeyError> {
        self.transfer(destination.as_ref(), Move::Import)?;
        let folder = KeyFolder::open(destination)?;
        self.secret.move_cache(folder.path.join(cache::FOLDER));
        Ok(Self::new(folder, self.secret))
    }

    /// Starts a new journal past `used`, in place of one that is lost, damaged, copied or restored.
    /// Every other folder on this machine that holds the same one-time keys stops signing.
    ///
    /// A value that is too high costs one-time keys. One that is too low can break the key.
    /// `range` is the part that this folder holds, or [`WHOLE_RANGE`]. It may be `None` only while
    /// a current journal or mark shows that part.
    pub fn recover(
        &mut self,
        used: LastUsed,
        range: Option<RangeInclusive<u32>>,
    ) -> Result<(), KeyError> {
        let KeyFolder { path, keystore, scheme, .. } = &self.folder;
        let (whole, Span { track, first, last }) = (scheme.whole(), scheme.spans()[0]);
        let scope = match range {
            None => Scope::Recorded,
            Some(range) if range == WHOLE_RANGE => Scope::All,
            Some(range) if range.is_empty() || *range.start() < first || last < *range.end() => {
                return usage(format!("the range is not within the key's, {first}-{last}"));
            }
            Some(range) => Scope::Only(Spans::of(track, range)),
        };
        self.journal = None;
        recover::recover(&self.folder.site(), &keystore.allowed(&whole, track)?, &scope, used)?;
        if self.folder.has_public_file() { Ok(()) } else { self.folder.write_public_file(path) }
    }

    pub(super) fn journal(&mut self) -> Result<&mut Journal, KeyError> {
        let journal = self.journal.take().map_or_else(|| self.folder.journal(), Ok)?;
        Ok(self.journal.insert(journal))
    }

    /// Both folders will sign the root of a tree that `span` cuts, so both must have one record of it.
    fn commit_split_roots(&mut self, span: Span) -> Result<(), KeyError> {
        let (journal, moved) = (self.folder.journal()?, Spans::from_iter([span]));
        if moved.is_empty() || journal.check_active().is_err() || !journal.free()?.covers(&moved) {
            // The transfer refuses this, or finishes one that was interrupted.
            return Ok(());
        }
        let others = self.folder.scheme.whole().without(&moved);
        let is_cut = |slot: &u32| others.meets(&Spans::of(Track::Xmss, slots_of(slot >> SPLIT)));
        for end in [span.first, span.last].into_iter().filter(is_cut) {
            if let Some(root) = self.secret.bottom_root(end)? {
                self.journal()?.commit_rows(|rows| pledges::record_root(rows, &root))?;
            }
        }
        Ok(())
    }

    fn transfer(&self, destination: &Path, what: Move) -> Result<(), KeyError> {
        // Read again, since another process may have changed the password.
        let source = KeyFolder::open(&self.folder.path)?;
        transfer::transfer(self.folder.site(), destination, what, |new, state, free| {
            source.write_key_files(new, state, free)?;
            cache::copy(&source.path, new)
        })
    }

    /// What may sign `request`. All that can be refused without the journal is refused here.
    fn tracks(&self, request: &Request) -> Result<Vec<Track>, KeyError> {
        let (scheme, key) = (&self.folder.scheme, self.folder.public_key());
        if scheme.kind() != Kind::Bpqs && (request.checkpoint.is_some() || request.any_slot) {
            return usage("only a bpqs key takes a checkpoint, or signs twice at a slot");
        }
        if request.checkpoint.as_ref().is_some_and(|known| !known.is_for(scheme.suite, key)) {
            return usage("the checkpoint is for another key");
        }
        match request.fallback {
            None => Ok(scheme.tracks()),
            Some(named) if scheme.fallback != Some(named) => {
                usage(format!("the key has no {named} fallback"))
            }
            Some(Fallback::Xmss) => Ok(vec![Track::Xmss]),
            Some(Fallback::SlhDsa) => Ok(vec![Track::SlhDsa]),
        }
    }

    pub(super) fn check_slot(&self, slot: u32) -> Result<(), KeyError> {
        match &self.folder.scheme.slots {
            Some(all) if all.contains(&slot) => Ok(()),
            Some(all) => usage(format!("the key's slots are {}-{}", all.start(), all.end())),
            None => usage("the key holds no XMSS key, and so no tree"),
        }
    }
}
