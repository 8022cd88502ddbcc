-- Gives when the first pending row of the backlog $1 arrived, on Redis's clock, or null. A row whose gateway did not
-- know its skew gets $2.
SELECT forebay.first_arrival($1, $2) AS first_arrival
