-- What serve has read from Kafka. A file that was made with another schema is filled anew, so nothing is migrated.

-- The offsets from low up to high have been read. The record at low was published at low_time.
CREATE TABLE lanes (lane TEXT PRIMARY KEY, low INT, high INT, low_time REAL);

CREATE TABLE articles (
  event_id TEXT UNIQUE,
  position INT,   -- Rises in the order of judging. It is also the article's number in article_texts.
  shelf TEXT,     -- 'article', 'recrawl', or 'found' for one that a search found beyond the reach of the lists
  lane TEXT, offset INT, time REAL,
  id TEXT, link BLOB, original TEXT, match TEXT, compared TEXT,
  story TEXT, cluster TEXT,   -- As they are now, after merges, moves and folds
  verdict TEXT, reason TEXT, flaw TEXT, source TEXT, category TEXT COLLATE NOCASE, language TEXT, date INT,
  doubt REAL,     -- 1 less its score
  withdrawn INT DEFAULT 0,
  preview BLOB
);
-- Some indexes end in columns that a filter needs, so that it can pass over rows without reading them.
CREATE INDEX articles_newest ON articles (position, time, story);
CREATE INDEX articles_by_shelf ON articles (shelf, position, time);
CREATE INDEX articles_by_verdict ON articles (verdict, position, time);
CREATE INDEX articles_by_source ON articles (source, position, time);
CREATE INDEX articles_closest ON articles (doubt, position)
  WHERE verdict = 'duplicate' AND reason NOT IN ('recrawl', 'exact_copy') AND NOT withdrawn;
CREATE INDEX articles_by_offset ON articles (lane, offset);
CREATE INDEX articles_by_id ON articles (id);
CREATE INDEX articles_by_link ON articles (link);
CREATE INDEX articles_by_original ON articles (original) WHERE original IS NOT NULL;
CREATE INDEX articles_by_match ON articles (match) WHERE match IS NOT NULL;
CREATE INDEX articles_by_compared ON articles (compared) WHERE compared IS NOT NULL;
CREATE INDEX articles_by_story ON articles (story, position);
CREATE INDEX articles_by_cluster ON articles (cluster);
CREATE INDEX articles_by_date ON articles (date, story);
CREATE INDEX articles_by_category ON articles (category, date, story);
CREATE INDEX articles_by_language ON articles (language, date, story);

CREATE TABLE stories (
  story_id TEXT PRIMARY KEY, version INT, time REAL, merged_into TEXT,
  is_shown INT, source_count INT, article_count INT, first_seen REAL, last_seen REAL,
  tie INT,   -- A hash of its id, so that equal stories have one order on every server
  weight REAL, state BLOB
);
CREATE INDEX stories_top ON stories (weight, article_count, last_seen, first_seen, tie, story_id) WHERE is_shown;
CREATE INDEX stories_biggest ON stories (source_count, article_count, last_seen, first_seen, tie, story_id) WHERE is_shown;
CREATE INDEX stories_newest ON stories (last_seen, first_seen, tie, story_id) WHERE is_shown;
CREATE INDEX stories_by_time ON stories (time);
CREATE INDEX stories_by_merge ON stories (merged_into) WHERE merged_into IS NOT NULL;

CREATE TABLE clusters (cluster_id TEXT PRIMARY KEY, story_id TEXT, version INT, time REAL);
CREATE INDEX clusters_by_time ON clusters (time);
CREATE TABLE folds (event_id TEXT PRIMARY KEY, folded_into TEXT);

CREATE TABLE letters (
  position INTEGER PRIMARY KEY, lane TEXT, offset INT, time REAL, cause TEXT, preview BLOB, UNIQUE (lane, offset)
);
CREATE INDEX letters_newest ON letters (time, offset);
CREATE INDEX letters_by_cause ON letters (cause, time, offset);
CREATE TABLE letter_pages (page BLOB, position INT REFERENCES letters ON DELETE CASCADE, PRIMARY KEY (position, page));
CREATE INDEX letters_by_page ON letter_pages (page);

CREATE TABLE withdrawn_events (event_id TEXT PRIMARY KEY);
CREATE TABLE withdrawn_pages (page BLOB PRIMARY KEY);

-- A search finds candidates by their terms, and then checks their words. A headline includes the source and the URL.
CREATE TABLE headline_texts (position INTEGER PRIMARY KEY, opening TEXT, words TEXT);
CREATE TABLE article_texts (position INTEGER PRIMARY KEY, opening TEXT, words TEXT);
CREATE TABLE letter_texts (position INTEGER PRIMARY KEY, opening TEXT, words TEXT);
CREATE VIRTUAL TABLE headline_terms USING fts5 (terms, content='', detail=none, columnsize=0, tokenize=ascii);
CREATE VIRTUAL TABLE article_terms USING fts5 (terms, content='', detail=none, columnsize=0, tokenize=ascii);
CREATE VIRTUAL TABLE letter_terms USING fts5 (terms, content='', detail=none, columnsize=0, tokenize=ascii);

-- The verdicts that were published in each five seconds, and when the first of their inputs came.
CREATE TABLE slots (time INT, verdict TEXT, articles INT, arrived REAL, published REAL, PRIMARY KEY (time, verdict));

-- Counting half a million rows for each request would take too long.
CREATE TABLE shelves (shelf TEXT PRIMARY KEY, size INT);
INSERT INTO shelves VALUES ('article', 0), ('recrawl', 0), ('letter', 0);
CREATE TRIGGER article_added AFTER INSERT ON articles BEGIN UPDATE shelves SET size = size + 1 WHERE shelf = new.shelf; END;
CREATE TRIGGER article_removed AFTER DELETE ON articles BEGIN UPDATE shelves SET size = size - 1 WHERE shelf = old.shelf; END;
CREATE TRIGGER letter_added AFTER INSERT ON letters BEGIN UPDATE shelves SET size = size + 1 WHERE shelf = 'letter'; END;
CREATE TRIGGER letter_removed AFTER DELETE ON letters BEGIN UPDATE shelves SET size = size - 1 WHERE shelf = 'letter'; END;
