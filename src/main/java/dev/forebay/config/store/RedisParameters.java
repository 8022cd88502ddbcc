package dev.forebay.config.store;

import dev.forebay.base.Texts;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a Redis URL says once its parameters are counted in. Each client library has its own, and one URL often serves
 * several. No mistake quotes the URL, since any part of it may be a piece of a password.
 *
 * @param asksToSkipVerification which is never done
 */
record RedisParameters(String user, Secret password, int database, boolean tls, boolean asksToSkipVerification) {
    private static final Set<String> TLS_SCHEMES = Set.of("rediss", "valkeys");
    private static final Set<String> YES = Set.of("true", "1", "yes");
    private static final Set<String> NO = Set.of("false", "0", "no");

    /** Names are compared in lower case, without '_' and '-'. */
    private static final Map<String, String> SYNONYMS = Map.of("database", "db", "user", "username", "ssl", "tls");

    /** They tune another client's sockets, pool, retries or replies, and change neither the data nor its safety. */
    private static final List<String> IGNORED = Texts.words("""
            family protocol client clientname connectionname name libname libver libraryname libraryversion
            timeout connecttimeout commandtimeout dialtimeout readtimeout writetimeout readwritetimeout synctimeout
            sockettimeout socketconnecttimeout keepalive socketkeepalive nodelay tcpnodelay healthcheckinterval
            maxconnections poolsize poolfifo pooltimeout minidleconns maxidleconns maxactiveconns
            idletimeout connmaxidletime connmaxlifetime persistent
            maxretries maxretriesperrequest minretrybackoff maxretrybackoff retryontimeout maxredirects
            lazyconnect enablereadycheck enableofflinequeue enableautopipelining abortconnect
            decoderesponses encoding encodingerrors""");

    /** Each with the values by which it asks for the whole verification. */
    private static final Map<String, Set<String>> VERIFICATION = Map.of(
            "sslcertreqs", Set.of("required", "cert_required", "2"),
            "sslcheckhostname", YES,
            "verifypeer", Set.of("full", "true"),
            "rejectunauthorized", YES,
            "skipverify", NO,
            "insecure", NO);

    private static final Map<String, String> SET_ELSEWHERE = Map.of(
            "sslcacerts", "tls.ca",
            "sslcertfile", "tls.cert",
            "sslkeyfile", "tls.key",
            "servername", "tls.serverName",
            "sentinelmasterid", "sentinel.master",
            "mastername", "sentinel.master",
            "addr", "seeds",
            "keyprefix", "each queue's prefix or name");

    static RedisParameters read(Setting at, StoreUrl url) {
        Map<String, String> given = byPlainName(at, url.query());
        String user = login(at, url.user(), given.remove("username"));
        String password = login(at, url.password().value(), given.remove("password"));
        int database = database(at, given.remove("db"), url.path());
        boolean tls = usesTls(at, url.scheme(), given.remove("tls"));
        boolean skips = false;
        for (Map.Entry<String, String> parameter : given.entrySet()) {
            String name = parameter.getKey();
            Set<String> verifying = VERIFICATION.get(name);
            if (verifying != null) {
                boolean verifies = verifying.contains(parameter.getValue().toLowerCase(Locale.ROOT));
                if (verifies && !tls) {
                    at.reject("asks for a certificate to be verified, so it must start with rediss://");
                }
                skips |= tls && !verifies;
            } else if (SET_ELSEWHERE.containsKey(name)) {
                at.reject("has a parameter whose value belongs in " + SET_ELSEWHERE.get(name));
            } else if (!IGNORED.contains(name)) {
                at.reject("has an unknown parameter; it takes db, username, password, tls, and common client tuning");
            }
        }
        return new RedisParameters(user, new Secret(password), database, tls, skips);
    }

    private static Map<String, String> byPlainName(Setting at, Map<String, String> query) {
        Map<String, String> given = new HashMap<>();
        query.forEach((spelling, value) -> {
            String name = spelling.toLowerCase(Locale.ROOT).replaceAll("[_-]", "");
            String earlier = given.put(SYNONYMS.getOrDefault(name, name), value);
            if (earlier != null && !earlier.equals(value)) {
                at.reject("has two parameters that contradict each other");
            }
        });
        // A stray '&' leaves this.
        given.remove("", "");
        return given;
    }

    private static String login(Setting at, String beforeHost, @Nullable String parameter) {
        if (parameter != null && !List.of("", parameter).contains(beforeHost)) {
            at.reject("has one login before its host, and another in its parameters");
        }
        return parameter == null ? beforeHost : parameter;
    }

    private static int database(Setting at, @Nullable String parameter, String path) {
        String database = parameter != null ? parameter : path.isEmpty() ? "0" : path;
        if (!database.matches("[0-9]{1,5}")) {
            at.reject("must name its database by number");
            return 0;
        }
        return Integer.parseInt(database);
    }

    private static boolean usesTls(Setting at, String scheme, @Nullable String parameter) {
        boolean byScheme = TLS_SCHEMES.contains(scheme);
        if (parameter == null) {
            return byScheme;
        }
        String value = parameter.toLowerCase(Locale.ROOT);
        if (!YES.contains(value) && !NO.contains(value)) {
            at.reject("must give tls or ssl as true or false");
        } else if (byScheme && NO.contains(value)) {
            at.reject("asks for TLS by its scheme, and for none by a parameter");
        }
        return byScheme || YES.contains(value);
    }
}
