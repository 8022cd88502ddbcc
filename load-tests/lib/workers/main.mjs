import { runPart } from "../run-part.mjs";

await runPart(await import(`./parts/${process.argv[2]}.mjs`));
