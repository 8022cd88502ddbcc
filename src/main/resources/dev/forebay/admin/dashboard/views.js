// Which view the URL names. It is all in the fragment, which outlasts signing in and is sent to no server.
import { find } from "./dom.js";

const scrolls = new Map();
let shown = "overview";

function urlOf(view, filter) {
  const query = new URLSearchParams(Object.entries(filter).filter(([, value]) => value));
  return query.size > 0 ? `#/${view}?${query}` : `#/${view}`;
}

export const urlOfEvents = (filter) => urlOf("events", filter);

export const urlOfTenants = (filter) => urlOf("tenants", filter);
export const urlOfAudit = (filter) => urlOf("audit", filter);

export const urlOfEvent = (ref) => `#/events/${ref}`;

function place(hasHistory) {
  const [isTenants, search] = location.hash.match(/^#\/tenants\/?(?:\?(.*))?$/) ?? [];
  if (isTenants) return { view: "tenants", tenants: new URLSearchParams(search) };
  const [isAudit, changes] = location.hash.match(/^#\/audit\/?(?:\?(.*))?$/) ?? [];
  if (isAudit) return { view: "audit", audit: new URLSearchParams(changes) };
  const [named, ref, query] = location.hash.match(/^#\/events(?:\/([^?]+)|\/?(?:\?(.*))?)$/) ?? [];
  if (!named) return { view: "overview" };
  if (!hasHistory) return { view: "off" };
  return ref ? { view: "event", ref } : { view: "events", filter: new URLSearchParams(query) };
}

function turnTo(view) {
  if (view === shown) return;
  if (shown !== "event") scrolls.set(shown, scrollY);
  shown = view;
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  scrollTo(0, scrolls.get(view) ?? 0);
}

/** Gives the `filter` of the list of events, the `ref` of one, or the search for `tenants` or of the `audit`, if that is now shown. */
export function showView(hasHistory) {
  const { view, ...details } = place(hasHistory);
  turnTo(view);
  const current = { overview: "#/", tenants: "#/tenants", audit: "#/audit" }[view] ?? "#/events";
  for (const link of find("nav").children) link.ariaCurrent = link.hash === current ? "page" : null;
  return details;
}

/** Shows it at once, so that the caller can scroll to a part of it. */
export function goToOverview() {
  location.hash = "#/";
  turnTo("overview");
}

// The browser would scroll before the view has changed.
history.scrollRestoration = "manual";
