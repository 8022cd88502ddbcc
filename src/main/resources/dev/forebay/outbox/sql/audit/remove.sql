-- Deletes the records of the requests $1.
DELETE FROM forebay.audit WHERE ref = ANY ($1::uuid[])
