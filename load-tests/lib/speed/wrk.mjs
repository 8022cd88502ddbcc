import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const SCRIPT = fileURLToPath(new URL("post.lua", import.meta.url));

/** Posts as fast as the replies come. Resolves to { acknowledged, failed, seconds, p99Ms }. */
export function postFlatOut(port, { path, headers, body, uniqueHeader }, connections, seconds) {
  const bodyFile = `${process.env.RUN_DIR}/body`;
  writeFileSync(bodyFile, body);
  return runWrk(connections, seconds, [
    ...Object.entries(headers).flatMap(([name, value]) => ["--header", `${name}: ${value}`]),
    ...["--script", SCRIPT, `http://127.0.0.1:${port}${path}`, "--", bodyFile, ...(uniqueHeader ? [uniqueHeader] : [])],
  ]);
}

/** Resolves to the line of JSON with which the script ends. */
export async function runWrk(connections, seconds, moreArguments) {
  const { stdout } = await promisify(execFile)("wrk", [
    ...["--threads", "1", "--connections", `${connections}`, "--duration", `${seconds}s`, "--timeout", "10s"],
    ...moreArguments,
  ]);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}
