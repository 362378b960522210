-- Version 1. Times are in seconds, dates in UTC, and columns marked JSON answer to json_extract.
-- Ids are never used again, so rows deleted by hand cannot leave their children to a newcomer.

CREATE TABLE runs (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  uid        TEXT NOT NULL UNIQUE, -- unlike the id, the same in every file that holds the run
  label      TEXT,
  started_at TEXT NOT NULL,
  finished   INTEGER NOT NULL,     -- 0 while it runs, and for good if it was interrupted
  command    TEXT NOT NULL,
  shard      TEXT,                 -- I/N
  git_commit TEXT,
  git_dirty  INTEGER NOT NULL,
  machine    TEXT NOT NULL,        -- JSON object
  build      TEXT NOT NULL         -- JSON object
);
CREATE INDEX runs_by_start ON runs (started_at);
CREATE INDEX runs_by_label ON runs (label, started_at);

CREATE TABLE results (
  id               INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id           INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position         INTEGER NOT NULL, -- within the run, from 0
  workload         TEXT NOT NULL,
  impl             TEXT NOT NULL,
  device           TEXT NOT NULL,
  preset           TEXT NOT NULL,
  precision        TEXT,
  params           TEXT NOT NULL,    -- JSON object
  threads          INTEGER NOT NULL,
  tolerance        REAL NOT NULL,
  status           TEXT NOT NULL,
  message          TEXT NOT NULL,
  warnings         TEXT NOT NULL,    -- JSON array
  median_s         REAL,             -- NULL unless the status is ok
  low_s            REAL,             -- the median's 95% interval
  high_s           REAL,
  setup_s          REAL,
  first_call_s     REAL,
  upload_s         REAL,
  download_s       REAL,
  bytes            REAL NOT NULL,    -- the declared work of one call
  flops            REAL NOT NULL,
  max_error        REAL,
  error_ratio      REAL,             -- of what tolerance 1 allows; may be Inf
  checked_fraction REAL,
  build            TEXT NOT NULL,    -- JSON object: a plug-in's compiler, a peer's versions
  command          TEXT NOT NULL,    -- repeats this result alone
  -- The rest are NULL in results that bench 0.1 stored.
  cache             TEXT,            -- cold or warm, where that is not the device's default
  host_s            REAL,            -- the host's time inside a GPU call
  gpu_clock_hz      REAL,
  throttle_reasons  TEXT,            -- JSON array
  peak_memory_bytes REAL,            -- beyond the inputs and outputs
  calls             INTEGER,         -- those that were checked
  judged_calls      INTEGER,         -- fewer only where outputs vary and are slow to judge
  error_multiple    REAL,            -- of the reference's own error, where bench derived the tolerance
  knobs             TEXT,            -- JSON object
  placing           TEXT,            -- only from bench tune: tried, tied or best
  path              TEXT,            -- the algorithm that the implementation says it chose
  UNIQUE (run_id, position)
);
CREATE INDEX results_by_workload ON results (workload);

CREATE TABLE samples (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  seconds   REAL NOT NULL,
  PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE inputs (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  name      TEXT NOT NULL,
  file      TEXT,          -- NULL if generated
  spec      TEXT NOT NULL, -- type and shape
  hash      TEXT NOT NULL, -- XXH3-64 of the elements
  PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE comparisons (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position    INTEGER NOT NULL, -- within the run, from 0
  workload    TEXT NOT NULL,
  impl        TEXT NOT NULL,
  device      TEXT NOT NULL,
  preset      TEXT NOT NULL,
  precision   TEXT,
  params      TEXT NOT NULL,    -- JSON object
  threads     INTEGER NOT NULL,
  tolerance   REAL NOT NULL,
  baseline    TEXT NOT NULL,    -- what --baseline named
  verdict     TEXT NOT NULL,
  message     TEXT NOT NULL,
  threshold   REAL NOT NULL,    -- 0.03 is 3%
  ratio       REAL,             -- candidate time over baseline time
  ratio_low   REAL,
  ratio_high  REAL,
  baseline_s  REAL,
  candidate_s REAL,
  elapsed_s   REAL NOT NULL,    -- what the verdict cost
  command     TEXT NOT NULL,    -- repeats this comparison alone
  cache       TEXT,             -- as in results
  baseline_commit TEXT,         -- of a ref or a checkout
  UNIQUE (run_id, position)
);

CREATE TABLE pair_ratios (
  comparison_id INTEGER NOT NULL REFERENCES comparisons ON DELETE CASCADE,
  position      INTEGER NOT NULL,
  ratio         REAL NOT NULL,
  PRIMARY KEY (comparison_id, position)
) WITHOUT ROWID;

CREATE TABLE ceilings (
  id                 INTEGER PRIMARY KEY,
  device             TEXT NOT NULL,
  host               TEXT NOT NULL,
  hardware           TEXT NOT NULL,
  threads            INTEGER NOT NULL, -- 0 for a GPU
  measured_at        TEXT NOT NULL,
  memory_bytes_per_s REAL NOT NULL,
  cache_bytes        REAL NOT NULL,
  f64_flops_per_s    REAL NOT NULL,
  f32_flops_per_s    REAL NOT NULL,
  half_flops_per_s   REAL NOT NULL,    -- 0 without products of 16-bit floats
  int8_ops_per_s     REAL NOT NULL     -- 0 without a CPU's dot products of bytes
);

CREATE VIEW timings AS
SELECT run_id, label, started_at, git_commit,
       json_extract(machine, iif(device = 'cpu', '$.cpu', '$.gpu')) AS hardware,
       workload, preset, precision, params, threads, tolerance, impl, median_s, low_s, high_s,
       upload_s + download_s AS transfer_s,
       bytes / median_s AS bytes_per_s,
       flops / median_s AS flops_per_s,
       results.id AS result_id
FROM results JOIN runs ON runs.id = run_id
WHERE status = 'ok';

CREATE VIEW latest AS
SELECT * FROM timings
WHERE run_id = (SELECT id FROM runs ORDER BY started_at DESC, id DESC LIMIT 1);

CREATE VIEW failures AS
SELECT run_id, label, started_at, git_commit, workload, preset, precision, params, impl, status,
       message, results.command, results.id AS result_id
FROM results JOIN runs ON runs.id = run_id
WHERE status IN ('wrong', 'crashed', 'timeout');

CREATE VIEW verdicts AS
SELECT run_id, label, started_at, git_commit, workload, preset, precision, params, threads, impl,
       baseline, verdict, ratio, ratio_low, ratio_high, message, comparisons.id AS comparison_id
FROM comparisons JOIN runs ON runs.id = run_id;
