-- Stores the batches of several backlogs. The first four arrays have one element per batch, and the others one per row.
SELECT stored, last_seq, error_state, error_message FROM forebay.store_parts(
    queues => $1, twins => $2, max_backlogs => $3, sizes => $4, states => $5, reasons => $6, job_ids => $7, names => $8,
    bodies => $9, options => $10, priorities => $11, releases => $12, arrivals => $13, events => $14, tokens => $15,
    token_indexes => $16, dedup_keys => $17, dedup_ends => $18, splits => $19, errors => $20, groups => $21,
    group_priorities => $22, skews => $23, tenants => $24)
