SELECT to_regclass('forebay.migrations') IS NOT NULL AS has_migrations
