-- As insert.sql, and leaves a receipt under the token $25. It also deletes the receipts $26.
WITH parts AS MATERIALIZED (
    SELECT * FROM forebay.store_parts(
        $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24) WITH ORDINALITY
), receipt AS (
    INSERT INTO forebay.insert_receipts (token, stored, last_seq)
    SELECT $25, array_agg(stored ORDER BY ordinality), max(last_seq) FROM parts
), released AS (
    DELETE FROM forebay.insert_receipts WHERE token = ANY ($26::text[])
)
SELECT stored, last_seq, error_state, error_message FROM parts ORDER BY ordinality
