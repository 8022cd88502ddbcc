-- It lies behind the data, but a null is known from the row's header alone.
ALTER TABLE outbox ADD COLUMN tenant TEXT;
