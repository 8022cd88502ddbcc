-- Sparing the idempotency records that an earlier release left under a row's former key, which is the second digest of
-- its key. An operator may have built the index beforehand.
CREATE INDEX IF NOT EXISTS outbox_former_keys_out_of_turn ON forebay.outbox (substr(dedup_key, 23, 12))
    WHERE length(dedup_key) = 44 AND (state <> 'pending' OR release_at <> arrived_at);
