-- Forgets the split $1.
DELETE FROM forebay.splits WHERE id = $1
