-- Sparing the idempotency records of the rows that do not wait in the order of their arrival. Redis keeps only the first
-- 12 characters of a packed record's key. An operator may have built the index beforehand.
CREATE INDEX IF NOT EXISTS outbox_short_keys_out_of_turn ON forebay.outbox (left(dedup_key, 12))
    WHERE dedup_key IS NOT NULL AND (state <> 'pending' OR release_at <> arrived_at);
DROP INDEX forebay.outbox_marks_out_of_turn;
