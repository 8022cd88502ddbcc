-- Gives the backlogs that have had news since the place $1, or with $2 all. With $3 it has their first pending rows,
-- and otherwise their first scheduled ones.
SELECT * FROM forebay.read_backlogs($1, $2, $3)
