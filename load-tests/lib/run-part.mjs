import { markdownTable } from "./markdown.mjs";
import { shutDownServices } from "./service.mjs";

/** Runs a module that exports `FULL`, `QUICK` and a measurement, prints its table, and fails if it misses a target. */
export async function runPart(part) {
  const isQuick = process.env.QUICK === "true";
  // `targets` and `timingTargets` say, by the wording of each, whether it was met.
  const { heading, rows, note, targets, timingTargets } = await part.default(isQuick ? part.QUICK : part.FULL);
  const missed = Object.entries({ ...targets, ...(isQuick ? {} : timingTargets) }).filter(([, isMet]) => !isMet);

  console.log(`${markdownTable(heading, rows)}\n\n${note}${isQuick ? " A quick run judges no timing." : ""}\n`);
  for (const [target] of missed) {
    console.log(`MISSED: ${target}.\n`);
  }
  await shutDownServices();
  process.exit(missed.length === 0 ? 0 : 1);
}
