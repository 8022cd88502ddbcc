-- Says that the gateway $1 has the keys $2, and forgets the gateways that are long gone.
WITH gone AS (
    DELETE FROM forebay.tenant_readers WHERE id IN (
        SELECT id FROM forebay.tenant_readers WHERE heard_at < now() - interval '1 hour' AND id <> $1 FOR UPDATE SKIP LOCKED)
)
INSERT INTO forebay.tenant_readers VALUES ($1::uuid, $2::integer[], now())
ON CONFLICT (id) DO UPDATE SET key_ids = excluded.key_ids, heard_at = excluded.heard_at
