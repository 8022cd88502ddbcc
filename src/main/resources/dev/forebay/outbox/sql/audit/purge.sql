-- Deletes up to $2 of the records before $1. Another gateway may be deleting some.
DELETE FROM forebay.audit
WHERE ref IN (SELECT ref FROM forebay.audit WHERE ref < $1::uuid ORDER BY ref LIMIT $2::integer FOR UPDATE SKIP LOCKED)
