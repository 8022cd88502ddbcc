package dev.forebay.outbox.disk.file;

import dev.forebay.base.Deadline;
import dev.forebay.base.Resources;
import java.util.List;

/** Opens the database, checks it, and brings it up to date. It changes nothing in one that it refuses. */
final class Schema {
    /** The files are {@code migrations/1.sql} up to this. A released one is never edited. */
    private static final int LATEST = 4;
    /** "Fore" in ASCII. */
    private static final int APPLICATION_ID = 0x466f7265;
    /** A large file would keep the gateway from starting. Damage that lies further in shows when it is read. */
    private static final long CHECK_MILLIS = 500;

    private Schema() {}

    static Sql open(DiskFolder folder) {
        SqliteLibrary.load(folder.path);
        check(folder);
        Sql sql = Sql.open(folder.database, false);
        try {
            long version = sql.number("PRAGMA user_version");
            if (version == 0) {
                sql.script("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
            }
            sql.script(
                    "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -8192");
            for (long next = version + 1; next <= LATEST; next++) {
                String migration = Resources.text(Schema.class, "migrations/" + next + ".sql");
                sql.script("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT"
                        .formatted(migration, APPLICATION_ID, next));
            }
            return sql;
        } catch (DiskFault fault) {
            sql.close();
            throw fault;
        }
    }

    /** A connection that can write would fold the log into a damaged file as it closes, and delete it. */
    private static void check(DiskFolder folder) {
        long commits = 0;
        if (folder.database.toFile().length() > 0) {
            try (Sql sql = Sql.open(folder.database, true)) {
                commits = commitsIn(sql);
            } catch (DiskFault fault) {
                throw fault.isDamage() ? damaged(String.valueOf(fault.getMessage()), "") : fault;
            }
        }
        if (commits < folder.commitsNoted()) {
            throw damaged(
                    DiskFault.DAMAGED + ": outbox.db and outbox.db-wal lack changes that were confirmed",
                    commits == 0 ? "" : " To go on with what is left, delete " + DiskFolder.LOCK + ".");
        }
    }

    private static long commitsIn(Sql sql) {
        if (sql.number("SELECT count(*) FROM sqlite_schema") == 0) {
            return 0;
        }
        if (sql.number("PRAGMA application_id") != APPLICATION_ID) {
            throw new DiskFault("its outbox.db is another program's database. Set another disk.path");
        }
        if (sql.number("PRAGMA user_version") > LATEST) {
            throw new DiskFault("a later release has written it. Run that release until it is empty");
        }
        long commits = sql.number("SELECT commits FROM disk");
        sql.interruptAt(Deadline.now() + CHECK_MILLIS);
        try {
            if (!sql.texts("PRAGMA quick_check(1)").equals(List.of("ok"))) {
                throw new DiskFault(DiskFault.DAMAGED + " (outbox.db fails SQLite's check)");
            }
        } catch (DiskFault fault) {
            if (!fault.isInterrupt()) {
                throw fault;
            }
        }
        return commits;
    }

    private static DiskFault damaged(String finding, String otherWayOut) {
        return new DiskFault(
                finding + ". Nothing has been deleted. Move the folder aside to start with an empty outbox,"
                        + " and see docs/disk.md for recovering its rows." + otherWayOut);
    }
}
