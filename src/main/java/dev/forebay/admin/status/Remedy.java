package dev.forebay.admin.status;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a store's error calls for. The title says what the store does, after its name. */
record Remedy(String title, String advice) {
    private record Rule(Pattern fault, Remedy remedy) {
        Rule(String fault, String title, String advice) {
            this(Pattern.compile(fault), new Remedy(title, advice));
        }
    }

    private static final Rule NAME = new Rule(
            "Failed to resolve|UnknownHost",
            "cannot be found",
            "Correct its host name in the configuration, or mend the DNS.");

    private static final List<Rule> OF_REDIS = List.of(
            new Rule(
                    "WRONGPASS|NOAUTH|ERR AUTH",
                    "refuses the password",
                    "Give the gateway the right user and password for Redis, and restart it."),
            new Rule("NOPERM", "denies a command", "Give Forebay's user the ACL in docs/redis.md."),
            new Rule("READONLY|MASTERDOWN", "is a replica", "Promote it, or give the gateway the primary's address."),
            new Rule("LOADING", "is loading its data", "Wait until it has loaded."),
            new Rule("BUSY", "is busy with a script", "Wait for the script, or end it with SCRIPT KILL."),
            new Rule("MISCONF", "cannot write to its disk", "Make room on Redis's disk, or mend its permissions."),
            new Rule("NOREPLICAS", "lacks replicas", "Restore its replicas, or lower min-replicas-to-write."),
            new Rule("CLUSTERDOWN", "has a broken cluster", "Restore the failed primary, or promote its replica."),
            new Rule("max number of clients", "has too many clients", "Raise maxclients, or close other clients."),
            new Rule(
                    "DB index|SELECT is not allowed|cluster support disabled|MOVED",
                    "does not fit the configuration",
                    "Correct redis.mode, or the database's number in the URL, and restart the gateway."),
            new Rule("SSL|TLS", "fails the TLS handshake", "Check its certificate, the URL's scheme and redis.tls."),
            NAME);

    /** A server's error ends in its SQL state. */
    private static final List<Rule> OF_POSTGRES = List.of(
            new Rule(
                    "\\(28...\\)",
                    "refuses the login",
                    "Give the gateway the right user and password for Postgres, and restart it."
                            + " Or mend the role or pg_hba.conf."),
            new Rule(
                    "read-only",
                    "is read-only",
                    "Promote it, give the gateway the primary's address, or turn default_transaction_read_only off."
                            + " A managed server also turns read-only when its disk is full."),
            new Rule(
                    "\\(3D000\\)",
                    "lacks the database",
                    "Create the database, or correct postgres.url and restart the gateway."),
            new Rule("\\(42501\\)", "denies a statement", "Give Forebay's role the rights in docs/postgres.md."),
            new Rule(
                    "\\((42P01|42883|3F000)\\)",
                    "lacks the outbox's tables",
                    "Restore the schema, or run forebay migrate."),
            new Rule("\\(53100\\)", "has a full disk", "Make room on Postgres's disk."),
            new Rule("\\(53300\\)", "has too many connections", "Raise max_connections, or close other clients."),
            new Rule("SSL|TLS", "fails the TLS handshake", "Check its certificate, and sslmode in postgres.url."),
            new Rule(
                    "no reply",
                    "does not answer",
                    "Check that Postgres runs and can be reached, that its synchronous standby is up,"
                            + " and that nothing locks the outbox."),
            NAME);

    /** Empty if the server seems simply to be gone. */
    static Optional<Remedy> ofRedis(String fault) {
        return first(OF_REDIS, fault);
    }

    /** For a fault of one queue in a Redis that is up. */
    static String forQueue(String fault) {
        return fault.contains("WRONGTYPE")
                ? "Rename or delete the key that is in the way, or give the queue another name in Redis."
                : ofRedis(fault).map(Remedy::advice).orElse("Mend that fault.");
    }

    static Optional<Remedy> ofPostgres(String fault) {
        return first(OF_POSTGRES, fault);
    }

    private static Optional<Remedy> first(List<Rule> rules, String fault) {
        return rules.stream()
                .filter(rule -> rule.fault().matcher(fault).find())
                .map(Rule::remedy)
                .findFirst();
    }
}
