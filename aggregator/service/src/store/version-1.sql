-- Version 1. Weights are decimal text, since they exceed 64 bits. Times are Unix milliseconds.

CREATE TABLE committees (
    first_slot INTEGER PRIMARY KEY,
    id         BLOB NOT NULL,
    json       TEXT NOT NULL
) STRICT;

CREATE TABLE slots (
    slot         INTEGER PRIMARY KEY,
    last_vote_at INTEGER NOT NULL
) STRICT;
CREATE INDEX slots_by_age ON slots (last_vote_at);

CREATE TABLE votes (
    slot      INTEGER NOT NULL REFERENCES slots ON DELETE CASCADE,
    member    INTEGER NOT NULL,
    message   BLOB NOT NULL,
    -- NULL: the signer is known from a proof, in `children` or in `proofs`.
    signature BLOB,
    UNIQUE (slot, member, message)
) STRICT;

-- The sums of `votes`, kept in the same transactions.
CREATE TABLE claims (
    slot    INTEGER NOT NULL REFERENCES slots ON DELETE CASCADE,
    message BLOB NOT NULL,
    signers INTEGER NOT NULL,
    weight  TEXT NOT NULL,
    PRIMARY KEY (slot, message)
) STRICT, WITHOUT ROWID;

-- The best proof of each claim. An empty message stands for the whole slot.
CREATE TABLE proofs (
    slot          INTEGER NOT NULL REFERENCES slots ON DELETE CASCADE,
    message       BLOB NOT NULL,
    -- How many votes there were to choose from, which is more than `signers` past a proof's limits.
    votes_seen    INTEGER NOT NULL,
    signers       INTEGER NOT NULL,
    weight        TEXT NOT NULL,
    profile       TEXT NOT NULL,
    security_bits REAL NOT NULL,
    seconds       REAL NOT NULL,
    -- When the first proof of this subject was stored; a better one does not change it.
    first_at      INTEGER NOT NULL,
    file          BLOB NOT NULL,
    UNIQUE (slot, message)
) STRICT;

-- Other aggregators' proofs, once for each slot that they add a signer to. The file is `head`,
-- which has the claims, followed by `stark`.
CREATE TABLE children (
    id    INTEGER PRIMARY KEY,
    slot  INTEGER NOT NULL REFERENCES slots ON DELETE CASCADE,
    head  BLOB NOT NULL,
    stark BLOB NOT NULL
) STRICT;
CREATE INDEX children_by_slot ON children (slot);

PRAGMA user_version = 1;
