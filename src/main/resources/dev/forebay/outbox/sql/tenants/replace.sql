-- Gives tenants the same secrets under another key. One whose secrets have changed since they were read keeps the new ones.
UPDATE forebay.tenants SET secrets = given.fresh
FROM unnest($1::text[], $2::text[], $3::bytea[], $4::bytea[]) given (source, name, former, fresh)
WHERE tenants.source = given.source AND tenants.name = given.name AND secrets = given.former
