-- Gives the groups with slots that follow the group $2 of the backlog $1: up to $3, with about twice as many slots, of up
-- to 100 backlogs. A row's address changes with the row.
SELECT * FROM (
    SELECT *, sum(unfinished) OVER (ORDER BY queue, group_id) - unfinished AS slots_before,
           dense_rank() OVER (ORDER BY queue) AS backlogs, count(*) OVER () AS found
    FROM (SELECT ctid::text AS address, * FROM forebay.group_slots WHERE (queue, group_id) > ($1, $2)
          ORDER BY queue, group_id LIMIT $3::integer) next_groups
) measured
WHERE slots_before < 2 * $3::integer AND backlogs <= 100
ORDER BY queue, group_id
