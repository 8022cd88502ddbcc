SELECT count(*) AS jobs FROM forebay.history_erasures
