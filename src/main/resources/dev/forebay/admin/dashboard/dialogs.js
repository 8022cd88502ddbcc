// What lies over the page: one dialog, and one notice of how an action ended.
import { find, html } from "./dom.js";
import { number } from "./format.js";

const NOTICE_MS = 8_000;
const MOST_CHARACTERS = 100_000;

let noticeTimer;

/** Good news fades. Anything else stays until it is clicked or replaced. */
export function notify(level, text) {
  const notice = find("#notice");
  const clear = () => notice.replaceChildren();
  clearTimeout(noticeTimer);
  Object.assign(notice, { className: level, textContent: text, onclick: clear });
  if (level === "good") noticeTimer = setTimeout(clear, NOTICE_MS);
}

/** `work` gives the sentence that reports its success, or nothing if it was called off. */
export async function attempt(work) {
  notify("muted", "Working…");
  try {
    notify("good", (await work()) ?? "");
  } catch (error) {
    notify(error.inDoubt ? "warn" : "bad", error.message);
  }
}

/** Gives the value of the button that closes it. Each has its own element, so that none gets another's answer. */
function open(title, content, buttons) {
  closeDialog();
  const dialog = html(
    "dialog",
    { "aria-label": title },
    // The title takes the focus, so that a long dialog opens at its top and a phone shows no keyboard.
    html("h2", { tabindex: -1 }, title),
    ...content.flat().filter(Boolean),
    html("form", { method: "dialog", class: "controls footer" }, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    }),
  );
}

export const closeDialog = () => find("dialog[open]")?.close();

export const present = (title, ...content) => open(title, content, [html("button", {}, "Close")]);

/** Each is a term and its value, or falsy to be left out. */
export const facts = (...all) =>
  html("dl", {}, ...all.filter(Boolean).map(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]));

export function payload(caption, text) {
  const part = text.length > MOST_CHARACTERS ? `, of which the first ${number(MOST_CHARACTERS)} characters` : "";
  return [html("p", { class: "muted" }, caption + part), html("pre", {}, text.slice(0, MOST_CHARACTERS))];
}

/** A question that comes late is not asked: it would appear under a pointer that is about to answer another. */
export async function confirmed(title, consequence, verb) {
  if (find("dialog[open]")) return false;
  const buttons = [
    html("button", { autofocus: "" }, "Cancel"),
    html("button", { value: "yes", class: "danger" }, verb),
  ];
  return (await open(title, [html("p", {}, consequence)], buttons)) === "yes";
}
