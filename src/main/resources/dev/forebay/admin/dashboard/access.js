// Who has signed in, and what their role lets them do. The gateway decides; this only spares them its refusals.
import { find, html, update } from "./dom.js";

const ROLES = ["viewer", "operator", "admin"];

let role = null;

/** Whether the user has this role or a higher one. */
export const may = (needed) => ROLES.indexOf(role) >= ROLES.indexOf(needed);

/** Stands where a reply has `withheld` something. */
export const withheld = (what) => html("p", { class: "muted withheld" }, `${what}: shown to operators and admins.`);

/** An earlier release names no user, and has only the admin's token. */
export function noteUser({ user = { name: "admin.token", role: "admin" } }) {
  // What is on the page was read and drawn for the other role.
  if (role !== null && role !== user.role) location.reload();
  role = user.role;
  update(find("#user"), user.name, " ", html("span", { class: "badge muted" }, role));
  for (const part of document.querySelectorAll("[data-role]")) part.hidden = !may(part.dataset.role);
}
