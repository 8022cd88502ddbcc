// Which view the URL names. It is all in the fragment, which outlasts signing in and is sent to no server.
import { find } from "./dom.js";

const scrolls = new Map();
let shown = "overview";

export function urlOfEvents(filter) {
  const query = new URLSearchParams(Object.entries(filter).filter(([, value]) => value));
  return query.size > 0 ? `#/events?${query}` : "#/events";
}

export const urlOfEvent = (ref) => `#/events/${ref}`;

function place(hasHistory) {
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

/** Gives the `filter` of the list of events, or the `ref` of one, if that is what is now shown. */
export function showView(hasHistory) {
  const { view, ...details } = place(hasHistory);
  turnTo(view);
  find("nav :first-child").ariaCurrent = view === "overview" ? "page" : null;
  find("nav :last-child").ariaCurrent = view === "overview" ? null : "page";
  return details;
}

/** Shows it at once, so that the caller can scroll to a part of it. */
export function goToOverview() {
  location.hash = "#/";
  turnTo("overview");
}

// The browser would scroll before the view has changed.
history.scrollRestoration = "manual";
