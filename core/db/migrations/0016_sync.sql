-- One row for each thing that forget removed, here or on a machine that shares this history.
CREATE TABLE forgotten (
    kind VARCHAR NOT NULL,  -- What it was, such as report or review.
    id VARCHAR NOT NULL  -- Which one. It holds none of the removed text.
);

-- One row for each entry of each file of a shared history that sync has read or written.
CREATE TABLE synced (
    remote VARCHAR NOT NULL,  -- Digest of the history's address.
    file VARCHAR NOT NULL,  -- The file's name there.
    version VARCHAR NOT NULL,  -- Digest of one state of a report, review or other item.
    is_held BOOLEAN  -- The store has had it. NULL if the file holds only what has replaced it.
);
