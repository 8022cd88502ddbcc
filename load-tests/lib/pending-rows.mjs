/** Where each contender keeps the jobs that wait for its replay, as the SQL that follows `from`. */
export const PENDING_ROWS = {
  baseline: "bullmq_outbox where status = 'pending'",
  forebay: "forebay.outbox where state = 'pending'",
};
