-- Format version 2. Lists and small records are JSON.

-- The project's name, its thresholds, what sets its scale, and so on.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- A token that changes with each write to a topic, so that derived results can be cached.
CREATE TABLE revisions (topic TEXT PRIMARY KEY, token TEXT NOT NULL);

-- The last uploaded bank file, kept so that its columns can be corrected.
CREATE TABLE upload (only_row INTEGER PRIMARY KEY CHECK (only_row = 1), name TEXT NOT NULL, data BLOB NOT NULL);

-- An identity, in the bank or only in an administration.
CREATE TABLE items (uid INTEGER PRIMARY KEY, first_id TEXT NOT NULL);

CREATE TABLE versions (
    uid INTEGER NOT NULL REFERENCES items,
    number INTEGER NOT NULL,
    parent INTEGER,
    is_cosmetic INTEGER NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (uid, number)
);

-- The bank is the sum of its changes. In the three tables that follow, an item's row from the latest change holds,
-- so deleting a change undoes it. An upload also has the order of its items' uids, and its receipt.
CREATE TABLE bank_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    time TEXT NOT NULL,
    summary TEXT NOT NULL,
    item_order TEXT,
    receipt TEXT,
    decision INTEGER REFERENCES decisions ON DELETE CASCADE
);
CREATE TABLE bank_versions (
    change INTEGER NOT NULL REFERENCES bank_changes ON DELETE CASCADE,
    uid INTEGER NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (uid, change),
    FOREIGN KEY (uid, version) REFERENCES versions
);
CREATE TABLE tags (
    change INTEGER NOT NULL REFERENCES bank_changes ON DELETE CASCADE,
    uid INTEGER NOT NULL REFERENCES items,
    data TEXT NOT NULL,
    PRIMARY KEY (uid, change)
);
-- The statistics, rationales and estimates that came in a file.
CREATE TABLE supplied (
    change INTEGER NOT NULL REFERENCES bank_changes ON DELETE CASCADE,
    uid INTEGER NOT NULL,
    version INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (uid, version, change),
    FOREIGN KEY (uid, version) REFERENCES versions ON DELETE CASCADE
);

CREATE TABLE administrations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    settings TEXT NOT NULL,
    cut REAL
);
-- Written once. `choices` is NumPy's npz; `people` and `forms` are Parquet, and hold no names or addresses.
CREATE TABLE answers (
    administration INTEGER PRIMARY KEY REFERENCES administrations ON DELETE CASCADE,
    is_scored INTEGER NOT NULL,
    is_sparse INTEGER NOT NULL,
    blank_reading TEXT NOT NULL,
    notes TEXT NOT NULL,
    choices BLOB NOT NULL,
    people BLOB NOT NULL,
    forms BLOB
);
-- A row per column of `choices`, as it was uploaded. `is_anchor` is NULL unless the user has chosen.
CREATE TABLE administered_items (
    administration INTEGER NOT NULL REFERENCES administrations ON DELETE CASCADE,
    position INTEGER NOT NULL,
    uid INTEGER NOT NULL REFERENCES items,
    item_id TEXT NOT NULL,
    options TEXT NOT NULL,
    keys TEXT NOT NULL,
    select_all INTEGER NOT NULL,
    option_count INTEGER,
    scoring TEXT NOT NULL,
    is_anchor INTEGER,
    PRIMARY KEY (administration, position)
);
-- The version that was sat. `change` is the upload that made the tie, where the bank came after the answers.
CREATE TABLE ties (
    administration INTEGER NOT NULL REFERENCES administrations ON DELETE CASCADE,
    position INTEGER NOT NULL,
    change INTEGER REFERENCES bank_changes ON DELETE CASCADE,
    uid INTEGER NOT NULL,
    version INTEGER NOT NULL,
    letters TEXT NOT NULL,
    keys TEXT,
    scoring TEXT,
    PRIMARY KEY (administration, position),
    FOREIGN KEY (uid, version) REFERENCES versions
);
CREATE INDEX ties_by_version ON ties (uid, version);

-- `change` is the upload that brought the decision in, from an exported bank.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid INTEGER NOT NULL REFERENCES items,
    action TEXT NOT NULL,
    note TEXT NOT NULL,
    time TEXT NOT NULL,
    detail TEXT NOT NULL,
    earlier TEXT NOT NULL,
    change INTEGER REFERENCES bank_changes ON DELETE CASCADE
);
-- Laid over an administered item in the order of their decisions. NULL leaves the keys, or the scoring, as it was.
CREATE TABLE rescorings (
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    administration INTEGER NOT NULL REFERENCES administrations ON DELETE CASCADE,
    position INTEGER NOT NULL,
    keys TEXT,
    scoring TEXT,
    PRIMARY KEY (decision, administration, position)
);

-- `inputs` is a hash of all that a model reads of an item.
CREATE TABLE predictions (model TEXT NOT NULL, inputs TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (model, inputs));

CREATE TABLE models (id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL);
-- A file is kept in parts, since SQLite holds no blob over 1 GB.
CREATE TABLE model_parts (
    model TEXT NOT NULL REFERENCES models ON DELETE CASCADE,
    name TEXT NOT NULL,
    part INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (model, name, part)
);

-- The last job of each kind.
CREATE TABLE jobs (kind TEXT PRIMARY KEY, status TEXT NOT NULL, done REAL NOT NULL, message TEXT NOT NULL);

-- `request` is a hash of the item, the test takers and the prompt's version. Without `data`, `error` says why.
CREATE TABLE annotations (request TEXT NOT NULL, model TEXT NOT NULL, data TEXT, error TEXT, PRIMARY KEY (request, model));

-- By an item's fingerprint, as float16.
CREATE TABLE embeddings (fingerprint TEXT PRIMARY KEY, vector BLOB NOT NULL);
