// What can be done to the outbox's rows. Each request says how the page saw them, and the gateway spares any other.
import { withheld } from "./access.js";
import { call } from "./api.js";
import { confirmed, facts, notify, payload, present } from "./dialogs.js";
import { html } from "./dom.js";
import { addUp, bytes, count, dateAndTime, explained, number } from "./format.js";
import { priorityForm, stateBadge } from "./jobs.js";

const FOR_GOOD = "A discarded job is never delivered, and cannot be brought back.";
const TOO_OLD = "older than the queue's maxAge. Workers will run what you retry, however old it is.";
const RAW =
  "Workers get the whole event, with any field that the route's data would have left out, and perhaps in a shape that they do not expect. The route's optsFrom is not applied.";

/** The ways in which running a row's route again can be refused. */
const ROUTE_REFUSALS = new Map([
  ["expression_failed", "Retry runs the row's route again, and its expression has failed again."],
  ["route_declined", "Retry runs the row's route again, and its conditions no longer take this event."],
  ["route_gone", "Retry runs the row's route again, and that route, or what it needs, is no longer there."],
  ["job_too_large", "Retry runs the row's route again, and the job that it makes is too large."],
]);

const WHY_SKIPPED = {
  row_expired: "older than maxAge",
  row_in_doubt: "perhaps in Redis already",
  unknown_group: "of a consumer group that no longer exists",
  expression_failed: "on which the route's expression failed again",
  route_declined: "that the route no longer takes",
  route_gone: "whose route is no longer there",
  unavailable: "whose job history cannot record just now",
  job_too_large: "of which the route makes too large a job",
};

/** Of a row, or of all rows of a filter. */
export const hasFailedRoute = ({ state, reason }) =>
  state === "parked" && ["expression_failed", "unreadable"].includes(reason);

const pathOf = ({ queue, seq }) => ["outbox", queue, seq];

export async function inspect(listed) {
  const row = await call("GET", pathOf(listed));
  present(
    row.name,
    facts(
      ["Id", row.id],
      ["Queue", `${row.queue}, row ${row.seq}`],
      row.tenant && ["Tenant", row.tenant],
      row.group && row.group !== "default" && ["Group", row.group],
      ["State", stateBadge(row.state)],
      row.expiry && ["Why it expired", row.expiry],
      row.reason && [row.expiry ? "Why it waited" : "Reason", explained(row.reason)],
      row.route && ["Route", `${row.route}, of the ${row.topic ? `topic ${row.topic}` : `source ${row.source}`}`],
      row.error && ["Error", row.error],
      !row.withheld &&
        hasFailedRoute(row) && ["What to do", "Mend the route. Retry then runs it again on the event below."],
      ["Arrived", dateAndTime(row.arrivedAt)],
      row.opts && ["Options", html("code", {}, JSON.stringify(row.opts))],
      row.inDoubt && ["In doubt", "Redis may have taken this job already. The replay checks before it adds it."],
    ),
    priorityForm(row, row.opts?.priority ?? 0),
    row.withheld
      ? withheld(`Options, errors and ${bytes(row.bytes)} of data`)
      : payload(`Data as stored: ${bytes(row.bytes)}`, row.data),
  );
}

function explainRoute(row, error) {
  if (!ROUTE_REFUSALS.has(error.code)) throw error;
  present(
    `Job ${row.id} was not retried`,
    html("p", {}, `${ROUTE_REFUSALS.get(error.code)} The row stays ${row.state}.`),
    html("p", { class: "fault" }, error.message),
  );
  return false;
}

/** Gives whether it was done, as do `deliverRaw` and `discard`. */
export const retry = (row) => requeue(row, false).catch((error) => explainRoute(row, error));

export const deliverRaw = async (row) =>
  (await confirmed(`Deliver job ${row.id} raw?`, RAW, "Deliver raw")) && requeue(row, true);

async function requeue(row, raw) {
  const send = (force) => call("POST", [...pathOf(row), "retry"], { state: row.state, force, raw });
  try {
    await send(false);
  } catch (error) {
    if (error.code !== "row_expired") throw error;
    if (!(await confirmed(`Retry job ${row.id}?`, `It is ${TOO_OLD}`, "Retry anyway"))) return false;
    await send(true);
  }
  return true;
}

export async function discard(row) {
  const what = `The job is ${row.state} in ${row.queue}.`;
  if (!(await confirmed(`Discard job ${row.id}?`, `${what} ${FOR_GOOD}`, "Discard"))) return false;
  await call("DELETE", pathOf(row), { state: row.state });
  return true;
}

function scopeOf({ state, queue, ...others }) {
  const conditions = Object.entries(others).map(([key, value]) => ` with the ${key} ${value}`);
  return `That is every ${state} job of ${queue ?? "every queue"}${conditions.join(" and")}, on all pages.`;
}

async function changeAll(verb, done, query, before = 0) {
  const total = { changed: before, skipped: 0, refused: {} };
  for (let page = { more: true }; page.more; ) {
    page = await call("POST", ["outbox", verb], { ...query, after: page.next }).catch((error) => {
      error.message = `Stopped after ${count(total.changed, "job")}. ${error.message}`;
      throw error;
    });
    total.changed += page.changed;
    total.skipped += page.skipped;
    addUp(total.refused, page.refused);
    notify("muted", `${done} ${count(total.changed, "job")} so far…`);
  }
  return total;
}

/** Gives the query for the rows that were counted. Adopted rows keep their times, so only a second count shows them. */
async function queryFor(filter, counted) {
  const query = { ...filter, asOf: counted.asOf };
  const again = await call("GET", ["outbox", "count"], query);
  if (again.count > counted.count) throw new Error("More rows match than were counted, so nothing was done.");
  return query;
}

function report(done, { changed, skipped, refused }) {
  const sentence = `${done} ${count(changed, "job")}.`;
  if (skipped === 0) return sentence;
  const causes = Object.entries(refused).map(([code, rows]) => `${number(rows)} ${WHY_SKIPPED[code] ?? code}`);
  throw new Error(`${sentence} Left ${number(skipped)} alone${causes.length > 0 ? `: ${causes.join(", ")}` : ""}.`);
}

/** `counted` is the gateway's count of the filter's rows. Gives a report, or nothing if called off, as do the next two. */
export async function retryAll(filter, counted) {
  const force = filter.state === "expired";
  const jobs = count(counted.count, `${filter.state} job`);
  const consequence = `${scopeOf(filter)} ${force ? `Each is ${TOO_OLD}` : "Workers will run them."}`;
  if (!(await confirmed(`Retry ${jobs}?`, consequence, force ? "Retry anyway" : "Retry"))) return;
  return requeueAll({ ...(await queryFor(filter, counted)), force });
}

export async function deliverAllRaw(filter, counted) {
  const jobs = count(counted.count, "parked job");
  if (!(await confirmed(`Deliver ${jobs} raw?`, `${scopeOf(filter)} ${RAW}`, "Deliver raw"))) return;
  return requeueAll({ ...(await queryFor(filter, counted)), raw: true });
}

async function requeueAll(query) {
  const total = await changeAll("retry", "Retried", query);
  const tooOld = total.refused.row_expired;
  const takesThem =
    tooOld > 0 && (await confirmed(`Retry ${count(tooOld, "old job")} as well?`, `Each is ${TOO_OLD}`, "Retry anyway"));
  return report(
    "Retried",
    takesThem ? await changeAll("retry", "Retried", { ...query, force: true }, total.changed) : total,
  );
}

export async function discardAll(filter, counted) {
  const jobs = count(counted.count, `${filter.state} job`);
  if (!(await confirmed(`Discard ${jobs}?`, `${scopeOf(filter)} ${FOR_GOOD}`, "Discard"))) return;
  return report("Discarded", await changeAll("discard", "Discarded", await queryFor(filter, counted)));
}
