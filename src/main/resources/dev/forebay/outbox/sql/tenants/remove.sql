DELETE FROM forebay.tenants WHERE source = $1 AND name = $2
