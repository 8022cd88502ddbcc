// Runs the named part, prints its Markdown table, and fails if it misses a target.
import { markdownTable } from "../markdown.mjs";
import { shutDownServices } from "../service.mjs";

const isQuick = process.env.QUICK === "true";
const part = await import(`./parts/${process.argv[2]}.mjs`);
// `targets` and `timingTargets` say, by the wording of each, whether it was met.
const { heading, rows, note, targets, timingTargets } = await part.default(isQuick ? part.QUICK : part.FULL);
const missed = Object.entries({ ...targets, ...(isQuick ? {} : timingTargets) }).filter(([, isMet]) => !isMet);

console.log(`${markdownTable(heading, rows)}\n\n${note}${isQuick ? " A quick run judges no timing." : ""}\n`);
for (const [target] of missed) {
  console.log(`MISSED: ${target}.\n`);
}
await shutDownServices();
process.exit(missed.length === 0 ? 0 : 1);
