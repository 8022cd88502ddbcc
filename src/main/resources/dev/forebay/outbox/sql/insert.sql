-- Stores a batch. Each array has one element per row.
SELECT * FROM forebay.store_jobs(
    into_queue => $1, twin => $2, max_backlog => $3, states => $4, reasons => $5, job_ids => $6, names => $7,
    bodies => $8, options => $9, priorities => $10, releases => $11, arrivals => $12, events => $13, tokens => $14,
    token_indexes => $15, dedup_keys => $16, dedup_ends => $17, splits => $18, errors => $19, groups => $20,
    group_priorities => $21, skews => $22)
