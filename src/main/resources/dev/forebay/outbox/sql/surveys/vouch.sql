-- Confirms what the witness $1 has vouched for, with the backlogs $2 added and the backlogs $3 withdrawn. It passes over
-- those that another statement is changing.
WITH confirmed AS (
    INSERT INTO forebay.witnesses VALUES ($1, now()) ON CONFLICT (id) DO UPDATE SET confirmed_at = excluded.confirmed_at
), begun AS (
    INSERT INTO forebay.drains (queue, witness, held_at)
    SELECT key, $1, now() FROM unnest($2::text[]) key
    WHERE (SELECT queue FROM forebay.drains WHERE queue = key) IS NULL ORDER BY key
    ON CONFLICT DO NOTHING
)
UPDATE forebay.drains
SET witness = CASE WHEN queue = ANY ($2) THEN $1 END,
    held_at = CASE WHEN queue = ANY ($2) THEN now()
                   ELSE greatest(held_at, (SELECT confirmed_at FROM forebay.witnesses WHERE id = $1)) END
WHERE queue = ANY (ARRAY(
    SELECT queue FROM forebay.drains
    WHERE queue = ANY ($2 || $3::text[]) AND (witness = $1 OR queue = ANY ($2)) FOR UPDATE SKIP LOCKED))
