// A filter of events: as the API takes it, pinned to fixed times, and in words.
import { call } from "../api.js";
import { dateAndTime } from "../format.js";

const UNIT_MS = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const AGE = /^(\d+(?:\.\d+)?) ?(ms|[smhdw])(?: ago)?$/;
const TIME =
  /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))? ?(?:(Z|GMT|UTC)?(?:([-−+])(\d\d?):?(\d\d)?)?)$/;

/** A time without a zone is in the browser's, like all that the page shows. One that is copied from the page works too. */
function instant(typed) {
  const [, amount, unit] = typed.match(AGE) ?? [];
  if (unit) return new Date(Date.now() - amount * UNIT_MS[unit]);
  const [, date, time = "00:00", utc, sign, hours, minutes = "00"] = typed.match(TIME) ?? [];
  const zone = sign ? `${sign === "+" ? "+" : "-"}${hours.padStart(2, "0")}:${minutes}` : utc ? "Z" : "";
  // A browser would take February 30 for a day in March.
  return new Date(new Date(date).toJSON()?.startsWith(date) ? `${date}T${time}${zone}` : Number.NaN);
}

function isoTime(typed) {
  const time = instant(typed).toJSON();
  if (!time) throw new Error(`"${typed}" is neither an age such as 2h nor a time such as 2026-01-31 14:00.`);
  return time;
}

/** The fields of the form that are filled in. */
export const typedIn = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value));

/** Gives the filter with its ages and times as ISO times. */
export const resolved = ({ since, until, ...others }) => ({
  ...others,
  ...(since && { since: isoTime(since) }),
  ...(until && { until: isoTime(until) }),
});

/** Ends the filter at the newest event, whose time is on a gateway's clock, so that later ones are spared. */
export async function pinned(typed) {
  const filter = resolved(typed);
  const [newest] = (await call("GET", ["events"], { limit: 1 })).events;
  if (!newest) throw new Error("History has no events any more.");
  const end = new Date(Date.parse(newest.receivedAt) + 1).toJSON();
  return { ...filter, until: [filter.until ?? end, end].sort()[0] };
}

export const conditions = ({ id, ref, source, tenant, type, outcome, since, until, text }) => [
  id && ["Event id", id],
  ref && ["Request id", ref],
  ["Source", source ?? "Every source and topic"],
  tenant && ["Tenant", tenant],
  type && ["Type", type],
  ["Outcome", outcome ?? "Any"],
  text && ["Text in the body", `"${text}"`],
  ["Arrived", `${since ? `From ${dateAndTime(since)}` : "From the start of history"} to ${dateAndTime(until)}`],
];
