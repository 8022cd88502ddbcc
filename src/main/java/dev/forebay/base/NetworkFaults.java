package dev.forebay.base;

import java.util.Objects;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Says what has gone wrong with a connection, without the libraries' own jargon. */
public final class NetworkFaults {
    /** Netty's native transport puts the name of the system call first. */
    private static final Pattern SYSTEM_CALL = Pattern.compile("\\w+\\(\\.\\.\\) failed(?: with error\\(-?\\d+\\))?: ");

    /** Java writes an address as its name, which may be empty, a slash, and its number. */
    private static final Pattern NAMELESS_ADDRESS = Pattern.compile("(?<=: )/(?=[\\d\\[])");

    /** What the Redis and the Postgres client say. */
    private static final Pattern CLOSED = Pattern.compile(
            "^(?:CONNECTION_CLOSED|Failed to read any response from the server|\\w*ClosedChannelException).*");

    private NetworkFaults() {}

    public static String describe(Throwable failure) {
        String text = Objects.requireNonNullElse(
                failure.getMessage(), failure.getClass().getSimpleName());
        // Netty's message goes on with all that has come, in hex.
        if (text.contains("not an SSL/TLS record")) {
            return "the server does not speak TLS";
        }
        return CLOSED.matcher(text).matches()
                ? "the connection was closed"
                : NAMELESS_ADDRESS
                                .matcher(SYSTEM_CALL.matcher(text).replaceAll(""))
                                .replaceAll("")
                        + reasonBehind(failure);
    }

    /** A failed handshake says what is wrong with the certificate only in its cause. */
    private static String reasonBehind(Throwable failure) {
        return failure instanceof SSLException && failure.getCause() != null
                ? ": " + failure.getCause().getMessage()
                : "";
    }
}
