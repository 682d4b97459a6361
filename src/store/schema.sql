-- Schema 1, described in docs/database.md. Every later release must open it.
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE lessons (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    device TEXT NOT NULL,
    revision INTEGER NOT NULL,
    state TEXT NOT NULL,
    title TEXT NOT NULL,
    date TEXT,
    duration REAL NOT NULL,
    sections TEXT NOT NULL
);

-- Kept in lesson order with no further index, so that a new message touches one page.
CREATE TABLE messages (
    lesson INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    id TEXT NOT NULL,
    change INTEGER NOT NULL,
    time REAL,
    author TEXT,
    text TEXT NOT NULL,
    model TEXT NOT NULL,
    label TEXT NOT NULL,
    scores TEXT NOT NULL,
    signals TEXT NOT NULL,
    emotion TEXT NOT NULL,
    emotions TEXT NOT NULL,
    corrected_label TEXT,
    corrected_signals TEXT,
    tap INTEGER NOT NULL,
    late INTEGER NOT NULL,
    hidden INTEGER NOT NULL,
    held INTEGER NOT NULL,
    answered INTEGER NOT NULL,
    PRIMARY KEY (lesson, sequence, id)
) WITHOUT ROWID;

CREATE INDEX edits ON messages (lesson, change, id) WHERE change > sequence;

-- Emptied when the lesson ends, and never merged.
CREATE TABLE seats (
    ticket TEXT PRIMARY KEY,
    author TEXT NOT NULL,
    joined REAL NOT NULL
) WITHOUT ROWID;
