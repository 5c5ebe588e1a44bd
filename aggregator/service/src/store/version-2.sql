-- From version 1 to 2. Uptimes are the milliseconds that the service has run on this folder.

-- One row. The first three columns are NULL until the first start, and the clock is without a chain.
CREATE TABLE folder (
    retain_ms    INTEGER,
    genesis_time INTEGER,
    slot_ms      INTEGER,
    uptime       INTEGER NOT NULL,
    -- The highest slot that has had a backed claim.
    backed_slot  INTEGER NOT NULL,
    -- Whether slots have been pruned or a committee seated, so that having no votes proves nothing.
    has_history  INTEGER NOT NULL
) STRICT;
INSERT INTO folder VALUES (NULL, NULL, NULL, 0, 0, EXISTS (SELECT 1 FROM committees));

-- NULL: the slot is from version 1, whose retention is unknown, and is not pruned.
ALTER TABLE slots ADD COLUMN last_vote_uptime INTEGER;
CREATE INDEX slots_by_uptime ON slots (last_vote_uptime);

-- The messages, end to end, that a received proof added a signer to. NULL: any of its claims.
ALTER TABLE children ADD COLUMN adds_to BLOB;

-- The bytes that each vote for an open claim counts against its member's shares.
CREATE TABLE holds (
    slot    INTEGER NOT NULL REFERENCES slots ON DELETE CASCADE,
    message BLOB NOT NULL,
    member  INTEGER NOT NULL,
    -- The member's public key, which is the same in each committee.
    holder  BLOB NOT NULL,
    loose   INTEGER NOT NULL,
    proved  INTEGER NOT NULL,
    PRIMARY KEY (slot, message, member)
) STRICT, WITHOUT ROWID;

-- The sums of `holds`.
CREATE TABLE holders (
    holder BLOB PRIMARY KEY,
    loose  INTEGER NOT NULL,
    proved INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TRIGGER hold_added AFTER INSERT ON holds BEGIN
    INSERT INTO holders VALUES (new.holder, new.loose, new.proved)
    ON CONFLICT DO UPDATE SET loose = loose + new.loose, proved = proved + new.proved;
END;
CREATE TRIGGER hold_changed AFTER UPDATE ON holds BEGIN
    UPDATE holders SET loose = loose + new.loose - old.loose, proved = proved + new.proved - old.proved
    WHERE holder = new.holder;
END;
CREATE TRIGGER hold_ended AFTER DELETE ON holds BEGIN
    UPDATE holders SET loose = loose - old.loose, proved = proved - old.proved WHERE holder = old.holder;
    DELETE FROM holders WHERE holder = old.holder AND loose = 0 AND proved = 0;
END;

-- The job under way, and each that was under way when the service died. `message` is as in `proofs`.
CREATE TABLE suspects (
    slot       INTEGER NOT NULL REFERENCES slots ON DELETE CASCADE,
    message    BLOB NOT NULL,
    crashes    INTEGER NOT NULL,
    -- Jobs of this size or more are suspect too. NULL once this one has been proved unharmed.
    signatures INTEGER,
    PRIMARY KEY (slot, message)
) STRICT, WITHOUT ROWID;

PRAGMA user_version = 2;
