// Runs luacheck on Redis's scripts. Their files share top-level locals, so each file is checked together with those
// that it includes, put together as Script.java does, and every finding is traced back to its own file and line.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const ROOT = "src/main/resources/dev/forebay/redis";
// These codes say that a name or a value is never used, which it may well be in another script.
const UNUSED = /^W[23]/;
const BY_POSITION = /\b(KEYS|ARGV)\[(\d|\w+ \+ \d)/;

function namesIn(folder) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? namesIn(`${folder}${entry.name}/`) : [folder + entry.name.replace(/\.lua$/, "")],
  );
}

const pathOf = (name) => join(ROOT, `${name}.lua`);
const names = namesIn("");
const linesOf = new Map(names.map((name) => [name, readFileSync(pathOf(name), "utf8").trimEnd().split("\n")]));
const problems = new Set();

// Adds the file to the set, after those that it includes.
function include(files, name) {
  for (const line of linesOf.get(name)) {
    for (const needed of line.match(/^-- @include (.+)/)?.[1].split(", ") ?? []) {
      if (linesOf.has(needed)) include(files, needed);
      else problems.add(`${pathOf(name)}: includes ${needed}, which does not exist`);
    }
  }
  return files.add(name);
}

// A file in any-type/ runs after the queue.lua of each type.
const queues = names.filter((name) => name.endsWith("/queue"));
const scripts = names
  .flatMap((name) => (name.startsWith("any-type/") ? queues.map((queue) => [queue, name]) : [[name]]))
  .map((roots) => [...roots.reduce(include, new Set())])
  .map((files) => ({
    files,
    lines: files.flatMap((name) => linesOf.get(name).map((text, at) => ({ name, number: at + 1, text }))),
  }));

function luacheck() {
  const directory = mkdtempSync(join(tmpdir(), "forebay-lua-"));
  try {
    for (const [at, script] of scripts.entries()) {
      writeFileSync(join(directory, `${at}.lua`), script.lines.map((line) => `${line.text}\n`).join(""));
    }
    const run = spawnSync("luacheck", ["--formatter=plain", "--codes", directory], { encoding: "utf8" });
    // 1 and 2 stand for warnings and syntax errors, and anything else for a failure of luacheck itself.
    if (![0, 1, 2].includes(run.status) || run.stderr) throw new Error(`luacheck failed: ${run.error ?? run.stderr}`);
    return run.stdout.split("\n").filter(Boolean);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

const unusedIn = new Map();
for (const finding of luacheck()) {
  const [, at, number, column, code, message] = finding.match(/(\d+)\.lua:(\d+):(\d+): \((\w+)\) (.*)/);
  const { lines } = scripts[at];
  const lineAt = (n) => lines[Math.min(n, lines.length) - 1];
  const placeOf = (n) => `${pathOf(lineAt(n).name)}:${lineAt(n).number}`;
  const problem = `${placeOf(number)}:${column}: ${message.replace(/on line (\d+)/, (_, n) => `at ${placeOf(n)}`)}`;
  if (!UNUSED.test(code)) {
    problems.add(problem);
    continue;
  }
  // The same local can be unused in one script, and set but never read in another.
  const place = `${placeOf(number)}:${column}`;
  unusedIn.set(place, (unusedIn.get(place) ?? new Set()).add(at));
  if (unusedIn.get(place).size === scripts.filter(({ files }) => files.includes(lineAt(number).name)).length) {
    problems.add(problem);
  }
}

for (const [name, lines] of linesOf) {
  for (const [at, text] of lines.entries()) {
    if (BY_POSITION.test(text)) problems.add(`${pathOf(name)}:${at + 1}: a key or an argument is read by position`);
  }
}

for (const problem of problems) console.error(problem);
process.exitCode = problems.size > 0 ? 1 : 0;
