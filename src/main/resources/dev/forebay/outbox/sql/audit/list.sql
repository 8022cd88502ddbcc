-- Gives up to $8 records between $6 and $7, newest first, that meet those of the conditions $1 to $5 that are not null.
-- Those after the first $9 bytes come without their content.
SELECT ref, CASE WHEN sum(size) OVER (ORDER BY ref DESC) - size < $9::bigint THEN record::text END AS record
FROM (
    SELECT * FROM forebay.audit
    WHERE ref > $6::uuid AND ref < $7::uuid
      AND record @> jsonb_strip_nulls(jsonb_build_object(
          'ref', $1::text, 'who', $2::text, 'action', $3::text,
          'queues', nullif(ARRAY[$4::text], '{NULL}'), 'ids', nullif(ARRAY[$5::text], '{NULL}')))
    ORDER BY ref DESC LIMIT $8::integer) found
ORDER BY ref DESC
