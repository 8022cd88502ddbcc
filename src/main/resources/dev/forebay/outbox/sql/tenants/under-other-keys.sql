-- Gives the first $4 tenants after the source $1 and the name $2 whose secrets are not under the key $3.
SELECT source, name, secrets FROM forebay.tenants
WHERE (source, name) > ($1::text, $2::text) AND substring(secrets FROM 2 FOR 4) <> int4send($3::integer)
ORDER BY source, name LIMIT $4::integer
