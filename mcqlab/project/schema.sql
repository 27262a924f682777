-- Format version 1.

-- Small records as JSON: the project's name, thresholds, the last receipt and so on.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- A token that changes with each write to a topic, so that derived results can be cached.
CREATE TABLE revisions (topic TEXT PRIMARY KEY, token TEXT NOT NULL);

-- The last uploaded bank file, kept so that its columns can be corrected.
CREATE TABLE upload (only_row INTEGER PRIMARY KEY CHECK (only_row = 1), name TEXT NOT NULL, data BLOB NOT NULL);

-- Every item ever uploaded. Those not in the current bank have no position, and keep their uid.
CREATE TABLE items (uid INTEGER PRIMARY KEY, position INTEGER, data TEXT NOT NULL);

-- `inputs` is a hash of all that a model reads of an item.
CREATE TABLE predictions (model TEXT NOT NULL, inputs TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (model, inputs));

CREATE TABLE models (id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL);
CREATE TABLE model_files (
    model TEXT NOT NULL REFERENCES models ON DELETE CASCADE,
    name TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (model, name)
);

-- The last job of each kind.
CREATE TABLE jobs (kind TEXT PRIMARY KEY, status TEXT NOT NULL, done REAL NOT NULL, message TEXT NOT NULL);

-- `request` is a hash of the item, the test takers and the prompt's version. Without `data`, `error` says why.
CREATE TABLE annotations (request TEXT NOT NULL, model TEXT NOT NULL, data TEXT, error TEXT, PRIMARY KEY (request, model));

-- `about` and `options` are JSON; `choices` is NumPy's npz and `people` is Parquet. No names or addresses.
CREATE TABLE administrations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    options TEXT NOT NULL,
    about TEXT NOT NULL,
    choices BLOB NOT NULL,
    people BLOB NOT NULL
);

-- `subject` is a bank item's uid, or 'administration/item id' for an item that only responses name.
CREATE TABLE decisions (id INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT NOT NULL, data TEXT NOT NULL);

-- By an item's fingerprint, as float16.
CREATE TABLE embeddings (fingerprint TEXT PRIMARY KEY, vector BLOB NOT NULL);
