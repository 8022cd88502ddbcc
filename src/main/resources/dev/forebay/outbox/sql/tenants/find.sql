SELECT source, name, secrets, created_at, updated_at FROM forebay.tenants WHERE source = $1 AND name = $2
