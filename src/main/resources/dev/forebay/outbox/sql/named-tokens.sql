-- Gives those of the tokens $1 that a row in doubt names.
SELECT DISTINCT token FROM forebay.outbox WHERE token = ANY ($1::text[])
