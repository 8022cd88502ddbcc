package dev.forebay.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Resources;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Lua script whose inputs have names. It reads {@code KEYS.name} and {@code ARGV.name}, and from each row of a list
 * {@code ARGV[row + COLUMN.name]}. The names are turned into positions here, so they cost Redis nothing.
 */
public final class Script {
    /** Redis 6.2 keeps a script of this size in the buffer that it was read into, which can have megabytes, for good. */
    private static final int TOO_MANY_BYTES = 32 << 10;

    private static final Pattern INCLUDE = Pattern.compile("(?m)^-- @include (.+)");

    private static final String STRING = "'(?:\\\\.|[^'\\\\\n])*+'|\"[^\"\n]*\"";
    private static final String MARK = "[=~<>]=|[=,<>+*/{}()#\\]]|(?<![0-9] )\\.\\.(?! [0-9])";

    /** Indentation, lines of comment, and the space around strings and most marks. The lines keep their numbers. */
    private static final Pattern NEEDLESS = Pattern.compile("(?m)^ +(?:--.*)?|^--.*| ?(" + STRING + "|" + MARK + ") ?");

    /** A row without a policy has that of the row before. */
    private static final String FOR_EACH_QUEUE = """
            local function answer(row) %s end
            local answers = {}
            for row = FIRST_ROW, #ARGV, ROW_WIDTH do
              local own_policy = ARGV[row + COLUMN.policy]
              policy = own_policy == '' and policy or cjson.decode(own_policy)
              local has_answer, text = pcall(answer, row)
              answers[#answers + 1] = has_answer and text or ''
            end
            return answers
            """;

    private final List<String> keyNames = new ArrayList<>();
    private final List<String> argumentNames = new ArrayList<>();
    private final List<String> columnNames = new ArrayList<>();
    private final String source;
    private final String digest;

    Script(String lua) {
        // The alias is shorter, and saves a lookup in each call.
        String code = NEEDLESS.matcher(lua).replaceAll("$1").replace("redis.call(", "_c(");
        code = toPositions(code, "KEYS", keyNames, "KEYS[%s]", 1);
        code = toPositions(code, "ARGV", argumentNames, "ARGV[%s]", 1);
        code = toPositions(code, "COLUMN", columnNames, "%s", 0);
        source = "local _c, FIRST_ROW, ROW_WIDTH = redis.call, " + (argumentNames.size() + 1) + ", "
                + columnNames.size() + " " + code;
        byte[] bytes = source.getBytes(UTF_8);
        if (bytes.length >= TOO_MANY_BYTES) {
            throw new IllegalArgumentException("A script has " + bytes.length + " bytes");
        }
        try {
            digest = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Joins files under {@code dev/forebay/redis}. Each comes once, after those that its {@code @include} line names. */
    public static Script of(String... files) {
        return new Script(String.join("", include(new LinkedHashMap<>(), files).values()));
    }

    /**
     * As {@link #of}, but runs the files once for each row, whose columns are the queue's key, its policy, and their
     * arguments. They must only read, and return text. A row that meets an error gets empty text.
     *
     * <p>The script declares no key, so in a cluster it can read all the slots of its node.
     */
    public static Script forEachQueue(String... files) {
        Map<String, String> texts = include(new LinkedHashMap<>(), "prelude");
        String once = String.join("", texts.values());
        String each = String.join("", include(texts, files).values())
                .substring(once.length())
                .replaceAll("\\b(?:KEYS|ARGV)\\.(\\w+)", "ARGV[row + COLUMN.$1]");
        return new Script(once + FOR_EACH_QUEUE.formatted(each));
    }

    public Call call() {
        return new Call();
    }

    /** Starts a call with its first argument. */
    public Call with(String name, @Nullable Object value) {
        return call().with(name, value);
    }

    private static Map<String, String> include(Map<String, String> texts, String... files) {
        for (String file : files) {
            String text = Resources.text(Script.class, "/dev/forebay/redis/" + file + ".lua");
            INCLUDE.matcher(text)
                    .results()
                    .forEach(line -> include(texts, line.group(1).split(", ", -1)));
            texts.putIfAbsent(file, text);
        }
        return texts;
    }

    private static String toPositions(String code, String table, List<String> names, String form, int first) {
        return Pattern.compile("\\b" + table + "\\.(\\w+)").matcher(code).replaceAll(use -> {
            if (!names.contains(use.group(1))) {
                names.add(use.group(1));
            }
            return form.formatted(first + names.indexOf(use.group(1)));
        });
    }

    /** One run's inputs. Bytes go as they are, null as empty text, and any other value as its text. */
    public final class Call {
        private final List<byte @Nullable []> keys = new ArrayList<>(Collections.nCopies(keyNames.size(), null));
        private final List<byte @Nullable []> values = new ArrayList<>(Collections.nCopies(argumentNames.size(), null));

        /** A key that the script does not read is sent all the same, since a cluster routes by it. */
        public Call key(String name, String key) {
            if (keyNames.contains(name)) {
                return set(keys, 0, keyNames, name, key);
            }
            keys.add(key.getBytes(UTF_8));
            return this;
        }

        /** For a key that all scripts are offered, and that is sent only to those that read it. */
        public Call offerKey(String name, String key) {
            return keyNames.contains(name) ? key(name, key) : this;
        }

        public Call with(String name, @Nullable Object value) {
            return set(values, 0, argumentNames, name, value);
        }

        /** For an argument that all scripts are offered, and only some read. */
        public Call offer(String name, Object value) {
            return argumentNames.contains(name) ? with(name, value) : this;
        }

        /** Starts the next row, which {@link #column} fills. */
        public Call row() {
            columnNames.forEach(name -> values.add(null));
            return this;
        }

        public Call column(String name, @Nullable Object value) {
            int start = Math.max(argumentNames.size(), values.size() - columnNames.size());
            return set(values, start, columnNames, name, value);
        }

        public Call offerColumn(String name, Object value) {
            return columnNames.contains(name) ? column(name, value) : this;
        }

        /** Sends the source only to a server that has forgotten it, and nothing if an input is missing. */
        public Future<Response> run(CommandSender connection) {
            if (keys.contains(null) || values.contains(null)) {
                String inputs = "the keys " + keyNames + ", the arguments " + argumentNames + " or " + columnNames;
                return new RedisFault("ERR", "a script's call lacks one of " + inputs).asFailure();
            }
            return connection
                    .send(request(Command.EVALSHA, digest))
                    .recover(failure -> RedisFault.of(failure).is("NOSCRIPT")
                            ? connection.send(request(Command.EVAL, source))
                            : Future.failedFuture(failure));
        }

        private Call set(
                List<byte @Nullable []> in, int start, List<String> names, String name, @Nullable Object value) {
            int at = names.indexOf(name);
            if (at < 0 || in.get(start + at) != null) {
                throw new IllegalArgumentException(name + " is given twice, or is not one of " + names);
            }
            Object given = value == null ? "" : value;
            byte[] bytes = given instanceof byte[] raw ? raw : given.toString().getBytes(UTF_8);
            in.set(start + at, bytes);
            return this;
        }

        private Request request(Command command, String script) {
            Request request = Request.cmd(command).arg(script).arg(keys.size());
            keys.forEach(request::arg);
            values.forEach(request::arg);
            return request;
        }
    }
}
