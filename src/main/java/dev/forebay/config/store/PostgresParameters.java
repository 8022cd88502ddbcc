package dev.forebay.config.store;

import dev.forebay.base.Labelled;
import dev.forebay.base.Texts;
import dev.forebay.config.yaml.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parameters of a Postgres URL. Clients spell them differently, so case and underscores in a name do not count. */
final class PostgresParameters {
    private static final List<String> HONOURED = Texts.words("""
            channel_binding dbname host options password port requiressl ssl sslaccept sslcert sslkey sslmode
            sslnegotiation sslrootcert user""");

    /** Consoles and ORMs add these for other clients. None bears on security, and Forebay has its own or needs none. */
    private static final List<String> IGNORED = Texts.words("""
            connect_timeout connection_timeout login_timeout socket_timeout timeout command_timeout query_timeout
            statement_timeout lock_timeout idle_in_transaction_session_timeout idle_timeout tcp_user_timeout
            keepalives keepalives_idle keepalives_interval keepalives_count tcp_keep_alive reconnect
            pool pool_size pool_timeout pool_mode pooling connection_limit max_lifetime conn_max_age
            max_connection_lifetime max_idle_connection_lifetime pool_max_conns pool_min_conns pool_max_conn_lifetime
            pool_max_conn_idle_time pool_health_check_period
            pgbouncer prepare prepared_statements prepare_threshold statement_cache_size statement_cache_capacity
            prepared_statement_cache_size default_query_exec_mode binary_parameters rewrite_batched_inserts
            application_name fallback_application_name client_encoding encoding charset timezone server_version
            schema current_schema search_path
            target_session_attrs target_server_type load_balance_hosts
            supa workaround uselibpqcompat sslsni sslcompression krbsrvname gsslib""");

    /** Any other value asks for a protection that Forebay would not give. */
    private static final Map<String, List<String>> IGNORED_VALUES = Map.of(
            "gssencmode", List.of("disable", "prefer"),
            "sslcertmode", List.of("allow"),
            "ssl_min_protocol_version", List.of("TLSv1", "TLSv1.1", "TLSv1.2"),
            "ssl_max_protocol_version", List.of("TLSv1.3"),
            "sslfactory", List.of("org.postgresql.ssl.NonValidatingFactory"));

    private final Setting at;
    private final Map<String, String> byKey = new HashMap<>();

    PostgresParameters(Setting at, Map<String, String> query) {
        this.at = at;
        query.forEach((name, value) -> {
            if (byKey.put(key(name), value) != null) {
                at.reject("has one parameter in two spellings");
            }
        });
        List<String> known = Stream.of(HONOURED, IGNORED, IGNORED_VALUES.keySet())
                .flatMap(names -> names.stream().map(PostgresParameters::key))
                .toList();
        // The URL's own parser reads the host and the port, and under these names only.
        boolean misspelt = Stream.of("host", "port").anyMatch(name -> has(name) && !query.containsKey(name));
        if (misspelt || !known.containsAll(byKey.keySet())) {
            // The parameter is not named, since it may be the tail of a password.
            at.reject("has a parameter that Forebay cannot honour; it takes " + String.join(", ", HONOURED));
        }
        IGNORED_VALUES.forEach(this::oneOf);
    }

    boolean has(String name) {
        return byKey.containsKey(key(name));
    }

    @Nullable
    String get(String name) {
        return byKey.get(key(name));
    }

    String get(String name, String fallback) {
        return byKey.getOrDefault(key(name), fallback);
    }

    /** Null if the parameter is absent, or has been rejected. */
    @Nullable
    String oneOf(String name, List<String> values) {
        String given = get(name);
        String found = values.stream()
                .filter(value -> value.equalsIgnoreCase(given))
                .findFirst()
                .orElse(null);
        if (given != null && found == null) {
            at.reject("must have as its " + name + " one of " + String.join(", ", values));
        }
        return found;
    }

    <E extends Enum<E> & Labelled> E choice(String name, E fallback) {
        List<E> choices = List.of(fallback.getDeclaringClass().getEnumConstants());
        List<String> labels = choices.stream().map(Labelled::label).toList();
        String found = oneOf(name, labels);
        return found == null ? fallback : choices.get(labels.indexOf(found));
    }

    private static String key(String name) {
        return name.toLowerCase(Locale.ROOT).replace("_", "");
    }
}
