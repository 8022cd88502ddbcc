import { readFileSync } from "node:fs";
import pg from "pg";
import { lastingPort } from "../lib/ports.mjs";
import { Service } from "../lib/service.mjs";
import { Link } from "./link.mjs";

const { RUN_DIR } = process.env;
const EXEC_POSTGRES =
  'source scripts/lib/common.sh; source scripts/lib/postgres.sh; exec_postgres_program postgres "$@"';
const SETTINGS = ["unix_socket_directories=", "fsync=on", "synchronous_commit=on", "max_wal_size=64MB"];

/** Runs the cluster in `RUN_DIR`. The gateways reach it through `link`. */
export async function startPostgres() {
  const port = await lastingPort();
  const password = readFileSync(`${RUN_DIR}/postgres/password`, "utf8").trim();
  const urlAt = (somePort) => `postgres://forebay:${password}@127.0.0.1:${somePort}/postgres`;
  const pool = new pg.Pool({ connectionString: urlAt(port), max: 1 }).on("error", () => {});
  const select = async (expression) => (await pool.query(`select ${expression} as value`)).rows[0].value;

  const options = ["-h", "127.0.0.1", "-p", `${port}`, ...SETTINGS.flatMap((setting) => ["-c", setting])];
  const service = new Service("postgres", {
    command: ["bash", "-c", EXEC_POSTGRES, "postgres", ...options],
    isReady: () => select("true"),
    // Unlike a kill, this frees its shared memory.
    lastSignal: "SIGQUIT",
  });
  await service.start();
  const link = await new Link().open(port);
  return { link, select, service, url: urlAt(link.port) };
}
