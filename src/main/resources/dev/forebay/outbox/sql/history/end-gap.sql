DELETE FROM forebay.history_gaps WHERE id = $1::uuid
