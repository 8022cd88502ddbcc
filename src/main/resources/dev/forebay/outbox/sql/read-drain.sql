-- Says where the replay of the backlog $1 stands, as the owner $2 sees it.
SELECT revision, owner IS DISTINCT FROM $2 AND lease_until > clock_timestamp() AS locked_by_another,
       batch_number, batch_record, batch_rows, paused_after
FROM forebay.drains WHERE queue = $1
