-- Deletes up to $2 rows of the news from before the place $1, and gives the present place. It also forgets the witnesses
-- that have long been silent. Their backlogs keep the time of the last confirmation.
WITH old_news AS (
    DELETE FROM forebay.news WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM forebay.news
        WHERE xid < (SELECT pg_snapshot_xmax(forebay.snapshot_at($1)))
          AND pg_visible_in_snapshot(xid, (SELECT forebay.snapshot_at($1)))
        LIMIT $2::integer FOR UPDATE SKIP LOCKED))
    RETURNING xid
), silent AS (
    DELETE FROM forebay.witnesses WHERE id = ANY (ARRAY(
        SELECT id FROM forebay.witnesses WHERE confirmed_at < now() - interval '1 minute' FOR UPDATE SKIP LOCKED))
    RETURNING *
), unwitnessed AS (
    UPDATE forebay.drains SET witness = NULL, held_at = greatest(held_at, (SELECT confirmed_at FROM silent WHERE id = witness))
    WHERE queue = ANY (ARRAY(
        SELECT queue FROM forebay.drains
        WHERE EXISTS (SELECT FROM silent) AND witness = ANY (ARRAY(SELECT id FROM silent)) FOR UPDATE SKIP LOCKED))
)
SELECT count(*) AS deleted, forebay.place_in_news() AS place FROM old_news
