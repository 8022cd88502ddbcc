// Runs the named scenario, prints its Markdown table, and fails if it falls short.
import { markdownTable } from "../markdown.mjs";
import { shutDownServices } from "../service.mjs";

const scenario = await import(`./scenarios/${process.argv[2]}.mjs`);
const { heading, rows, isMet } = await scenario.default();
console.log(`${markdownTable(heading, rows)}\n${isMet ? "" : "\nThis falls short.\n"}`);
await shutDownServices();
process.exit(isMet ? 0 : 1);
