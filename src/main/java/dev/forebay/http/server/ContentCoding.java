package dev.forebay.http.server;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** The compressions that a request's body may have. */
enum ContentCoding {
    GZIP,
    DEFLATE;

    /** Null if there is no coding or an unknown one, because some senders put a charset in this header. */
    static @Nullable ContentCoding of(HttpServerRequest request) {
        String name = request.getHeader(HttpHeaders.CONTENT_ENCODING);
        return switch (name == null ? "" : name.toLowerCase(Locale.ROOT)) {
            case "gzip", "x-gzip" -> GZIP;
            case "deflate" -> DEFLATE;
            default -> null;
        };
    }

    /** The buffer limits the size. A body that does not decode is returned as sent, since it may still verify. */
    byte[] decode(byte[] sent, BodyBuffer into) {
        InputStream bytes = new ByteArrayInputStream(sent);
        try (InputStream decoded = this == GZIP ? new GZIPInputStream(bytes) : new InflaterInputStream(bytes)) {
            for (byte[] chunk = decoded.readNBytes(1 << 16); chunk.length > 0; chunk = decoded.readNBytes(1 << 16)) {
                into.append(Buffer.buffer(chunk));
            }
            return into.take();
        } catch (IOException corrupt) {
            return sent;
        }
    }
}
