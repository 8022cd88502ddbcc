-- Says what housekeeping the backlogs $1 need. $2 has an assumed skew for each one whose rows can expire.
SELECT * FROM forebay.chores($1, $2)
