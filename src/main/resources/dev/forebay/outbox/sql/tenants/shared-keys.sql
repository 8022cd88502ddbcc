-- Gives those of the keys $1 that no gateway lacks which was heard in the last $2 milliseconds.
SELECT key_id FROM unnest($1::integer[]) key_id
WHERE NOT EXISTS (SELECT FROM forebay.tenant_readers
                  WHERE heard_at > now() - $2::bigint * interval '1 millisecond' AND key_id <> ALL (key_ids))
