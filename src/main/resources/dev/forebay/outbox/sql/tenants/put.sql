-- Adds the tenants $2 of the source $1, or gives them the secrets $3.
INSERT INTO forebay.tenants (source, name, secrets) SELECT $1::text, unnest($2::text[]), unnest($3::bytea[])
ON CONFLICT (source, name) DO UPDATE SET secrets = excluded.secrets, updated_at = now()
RETURNING source, name, secrets, created_at, updated_at
