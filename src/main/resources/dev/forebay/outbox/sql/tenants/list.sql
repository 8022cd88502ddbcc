-- Gives the first $4 tenants of the source $1 after the name $2, of those whose names have the text $3 in any letter case.
SELECT source, name, secrets, created_at, updated_at FROM forebay.tenants
WHERE source = $1 AND name > $2 AND strpos(lower(name COLLATE "default"), lower($3::text)) > 0
ORDER BY name LIMIT $4::integer
