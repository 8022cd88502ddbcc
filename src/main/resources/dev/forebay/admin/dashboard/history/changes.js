// Replaying and erasing. Each counts in a dry run, asks, and then acts on the filter that it counted.
import { call } from "../api.js";
import { closeDialog, confirmed, facts, notify, present, progress } from "../dialogs.js";
import { code, html } from "../dom.js";
import { addUp, count, counts, number, shortened } from "../format.js";
import { conditions, pinned } from "./filter.js";
import { gapsNote, whySkipped, whyUnreached } from "./words.js";

const MOST_UNREACHED = 100;

const REPLAY = {
  verb: "Replay",
  path: "replay",
  done: "Replayed",
  field: "replayed",
  consequenceFor: (outcome) =>
    ["refused", "failed", "unmatched"].includes(outcome)
      ? "A request that was refused is checked again. Today's routes then make its jobs, unless dedup still knows another delivery of it."
      : "Today's routes make new jobs, which workers run even if they have run the earlier ones.",
  repeating: "Try again makes no job twice. A new replay would repeat the jobs that this one has made.",
  gaps: "What it lacks is not replayed.",
};

const ERASE = {
  verb: "Erase",
  path: "erase",
  done: "Erased",
  field: "erased",
  consequenceFor: () =>
    "This cannot be undone. It also removes the jobs from the outbox and from Redis, so one that still waits never runs.",
  repeating: "Trying again is safe.",
  gaps: "The jobs of an event that it lacks are not erased.",
};

let isAtWork = false;

/** `crypto.randomUUID` is missing over plain HTTP. */
const newKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

const sumOf = (byName) => Object.values(byName).reduce((total, value) => total + value, 0);

/** Adds up the pages that `ask(after)` gives, until the last or a stop. `ask` gives nothing to give up. */
async function throughPages(ask, progressOf) {
  const total = { matched: 0, replayed: 0, erased: 0, removedJobs: 0, unreachedJobs: 0, more: true };
  const parts = { skipped: {}, jobs: {}, unreached: [], gaps: new Map() };
  const shown = progress();
  try {
    for (let after; total.more && !shown.isStopped(); ) {
      const page = await ask(after, total);
      if (!page) break;
      const { matched, replayed = 0, erased = 0, removedJobs = 0, unreached = [] } = page;
      addUp(total, { matched, replayed, erased, removedJobs, unreachedJobs: unreached.length });
      addUp(parts.skipped, page.skipped);
      addUp(parts.jobs, page.jobs);
      parts.unreached = [...parts.unreached, ...unreached].slice(0, MOST_UNREACHED);
      for (const gap of page.gaps) parts.gaps.set(JSON.stringify([gap.source, gap.reason, gap.since]), gap);
      total.more = page.more;
      after = page.next;
      shown.show(progressOf(total));
    }
  } finally {
    shown.end();
  }
  return { ...total, ...parts, gaps: [...parts.gaps.values()], isStopped: shown.isStopped() };
}

const bullets = (lines) =>
  html(
    "ul",
    {},
    lines.map((line) => html("li", {}, line)),
  );

const skips = (term, { skipped }) =>
  sumOf(skipped) > 0 && [
    term,
    bullets(Object.entries(skipped).map(([why, events]) => `${count(events, "event")}: ${whySkipped(why)}`)),
  ];

function unreachedJobs({ unreached, unreachedJobs: jobs }) {
  const lines = unreached.map(({ queue, id, reason }) => [code(id), ` in ${queue}: ${whyUnreached(reason)}`]);
  const rest = jobs > lines.length ? [`And ${number(jobs - lines.length)} more`] : [];
  const hope = `${count(jobs, "job")}, which the gateways keep trying to remove:`;
  return jobs > 0 && ["Not reached", html("div", {}, hope, bullets([...lines, ...rest]))];
}

/** Gives a sentence if that says it all, and otherwise shows the details. */
function report(kind, total, counted) {
  const done = `${kind.done} ${count(total[kind.field], "event")}`;
  const jobs = kind === ERASE ? `${number(total.removedJobs)} removed` : counts(total.jobs) || "none";
  const remarks = [
    total.matched !== counted.matched && [
      "Matched",
      `${number(total.matched)} of the ${number(counted.matched)} that were counted`,
    ],
    skips("Skipped", total),
    unreachedJobs(total),
    total.isInDoubt && ["In doubt", "These figures lack whatever the interrupted call did."],
  ];
  const allAreOnTheirWay = ["parked", "expired", "dropped"].every((status) => !total.jobs[status]);
  if (!total.more && allAreOnTheirWay && !remarks.some(Boolean)) return `${done}. Jobs: ${jobs}.`;
  const title = total.more ? `${done}, and stopped` : done;
  // The result must not be lost to a dialog that someone has opened meanwhile.
  closeDialog();
  present(title, facts(["Jobs", jobs], ...remarks), gapsNote(total.gaps, kind.gaps));
}

/** One key serves all pages and retries, so that a call whose answer was lost can be made again. */
async function act(kind, filter, counted) {
  const headers = { "Idempotency-Key": newKey() };
  let isInDoubt = false;
  async function ask(after, sofar) {
    for (;;) {
      try {
        return await call("POST", ["events", kind.path], {}, { body: { ...filter, after }, headers });
      } catch (error) {
        if (error.status < 500 && sofar.matched === 0 && !isInDoubt) throw error;
        isInDoubt = true;
        const title = `Interrupted after ${count(sofar[kind.field], "event")}`;
        closeDialog();
        if (!(await confirmed(title, error.message, "Try again", html("p", {}, kind.repeating)))) return null;
      }
    }
  }
  const total = await throughPages(
    ask,
    (sofar) => `${kind.done} ${number(sofar[kind.field])} of ${count(counted.matched, "event")}. Keep this tab open…`,
  );
  return report(kind, { ...total, isInDoubt }, counted);
}

/** `subject(events)` names what is asked about, `scope` has the facts that say which those are, and `outcome` is theirs. */
async function countAndAct(kind, filter, { subject, scope, outcome, laterGaps = [], isStillMeant, onChange }) {
  const counted = await throughPages(
    (after) => call("POST", ["events", kind.path], {}, { body: { ...filter, after, dryRun: true } }),
    ({ matched }) => `Counted ${count(matched, "event")} so far…`,
  );
  if (counted.isStopped) return;
  if (!isStillMeant()) throw new Error("The page has changed, so nothing was done.");
  const events = counted.matched - sumOf(counted.skipped);
  const details = [facts(...scope, skips("Skipped", counted)), gapsNote([...laterGaps, ...counted.gaps], kind.gaps)];
  if (events === 0) {
    present(`Nothing to ${kind.path}`, counted.matched === 0 && html("p", {}, "No event matches."), ...details);
    return;
  }
  if (!(await confirmed(`${kind.verb} ${subject(events)}?`, kind.consequenceFor(outcome), kind.verb, ...details)))
    return;
  notify("muted", "Working…");
  return act(kind, filter, counted).finally(onChange);
}

/** They share the line that shows progress. */
async function alone(work) {
  if (isAtWork) throw new Error("Another replay or erasure is still at work in this tab.");
  isAtWork = true;
  try {
    return await work();
  } finally {
    isAtWork = false;
  }
}

const changeAll = (kind, typed, caller) =>
  alone(async () => {
    const filter = await pinned(typed);
    const takesAccepted = kind === REPLAY && !filter.outcome && !filter.ref;
    const scope = conditions(
      takesAccepted ? { ...filter, outcome: "accepted. To replay others, search for their outcome" } : filter,
    );
    // Pinning cuts off a gap that began after the newest event.
    const laterGaps = caller.gaps.filter(({ since }) => since >= filter.until);
    const subject = (events) => count(events, "event");
    return countAndAct(kind, filter, { ...caller, scope, subject, laterGaps, outcome: filter.outcome });
  });

function changeOne(kind, { ref, id, source, tenant, outcome }, route, caller) {
  const scope = [
    ["Event id", id === null ? "None" : `${shortened(id)}, in this delivery alone`],
    ["Source", source],
    tenant && ["Tenant", tenant],
    route && ["Only the route", route],
  ];
  return alone(() => countAndAct(kind, { ref, route }, { ...caller, scope, outcome, subject: () => "this event" }));
}

/**
 * Each gives a report, or nothing if it was called off or has shown its own. The caller says whether the action
 * `isStillMeant` once it has been counted, and hears `onChange` if it has begun. A list also gives its `gaps`.
 */
export const replayAll = (filter, caller) => changeAll(REPLAY, filter, caller);
export const eraseAll = (filter, caller) => changeAll(ERASE, filter, caller);
export const replay = (event, route, caller) => changeOne(REPLAY, event, route, caller);
export const erase = (event, caller) => changeOne(ERASE, event, undefined, caller);
