package dev.forebay.redis.client;

import dev.forebay.base.NetworkFaults;
import dev.forebay.base.Texts;
import dev.forebay.job.Reason;
import io.vertx.core.Future;
import io.vertx.redis.client.impl.types.ErrorType;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Why a call to Redis failed.
 *
 * @param code Redis's code word, or one of this class's own
 * @param detail safe to log
 */
public record RedisFault(String code, String detail) {
    public static final String TIMEOUT = "TIMEOUT";

    /** The primary took a write, but a wait for its replicas or its append-only file failed. */
    public static final String UNCONFIRMED = "UNCONFIRMED";

    /** The call ran out of time before anything was sent, which says nothing about the server. */
    public static final String LATE = "LATE";

    private static final String CONNECTION = "CONNECTION";

    /** Faults that every queue on the server shares. */
    private static final List<String> OF_THE_SERVER = Texts.words(TIMEOUT + " " + CONNECTION
            + " READONLY LOADING BUSY MASTERDOWN MISCONF NOREPLICAS CLUSTERDOWN NOAUTH WRONGPASS");

    /** A cluster turns a command away with these before it runs. */
    private static final Set<String> REDIRECTIONS = Set.of("MOVED", "ASK", "TRYAGAIN");

    /** Redis 6.2 buries the code word of an error inside a script. */
    private static final Pattern BURIED_CODE = Pattern.compile("(?:@user_script: ?\\d+: )+-([A-Z]{3,}) ");

    private static final class Raised extends RuntimeException {
        private final transient RedisFault fault;

        Raised(RedisFault fault) {
            super(fault.detail(), null, false, false);
            this.fault = fault;
        }
    }

    public static RedisFault of(Throwable failure) {
        if (failure instanceof Raised raised) {
            return raised.fault;
        }
        if (failure instanceof TimeoutException) {
            return new RedisFault(TIMEOUT, String.valueOf(failure.getMessage()));
        }
        String text = String.valueOf(failure.getMessage());
        return failure instanceof ErrorType && !text.startsWith("CONNECTION_CLOSED")
                ? parse(text)
                : new RedisFault(CONNECTION, NetworkFaults.describe(failure));
    }

    public static RedisFault parse(String text) {
        // An unknown command's error quotes its arguments, which are payloads.
        int arguments = text.indexOf(", with args");
        String detail = arguments < 0 ? text : text.substring(0, arguments);
        Matcher buried = BURIED_CODE.matcher(detail);
        String code = buried.find() ? buried.group(1) : detail.split(" ", 2)[0];
        String slot = code.equals("MOVED") ? "its hash slot has moved" : "its hash slot is being migrated";
        return new RedisFault(code, REDIRECTIONS.contains(code) ? slot + " (" + detail + ")" : detail);
    }

    public <T> Future<T> asFailure() {
        return Future.failedFuture(new Raised(this));
    }

    public boolean isRedirection() {
        return REDIRECTIONS.contains(code);
    }

    /** Says what has failed, in words that are safe to log. */
    public static String describe(Throwable failure) {
        return of(failure).detail();
    }

    public boolean is(String codeWord) {
        return code.equals(codeWord);
    }

    public boolean isOfTheServer() {
        return OF_THE_SERVER.contains(code);
    }

    /** Whether the call or its reply did not get through, for which its size may be to blame. */
    public boolean isOfTheTransfer() {
        return is(TIMEOUT) || is(CONNECTION) || detail.startsWith("ERR Protocol error");
    }

    /** Whether this says something about one queue, which the server's own state does not already say. */
    public boolean isOfTheQueue() {
        return !isOfTheServer() && !is("OOM") && !is(LATE) && !is(UNCONFIRMED);
    }

    public Reason reason() {
        return switch (code) {
            case "OOM" -> Reason.REDIS_OOM;
            case TIMEOUT, UNCONFIRMED, LATE -> Reason.REDIS_TIMEOUT;
            default -> Reason.REDIS_UNAVAILABLE;
        };
    }
}
