package dev.forebay.body;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.james.mime4j.MimeException;
import org.apache.james.mime4j.stream.EntityState;
import org.apache.james.mime4j.stream.MimeConfig;
import org.apache.james.mime4j.stream.MimeTokenStream;
import org.apache.james.mime4j.stream.RecursionMode;
import org.jspecify.annotations.Nullable;

/** Reads {@code multipart/form-data} as a form, in which a file's value is its name. */
final class Multipart {
    private static final MimeConfig LIMITS = MimeConfig.custom()
            .setMaxContentLen(-1)
            .setMaxLineLen(10_000)
            .setMaxPartCount(Form.MAX_FIELDS)
            .setMaxTotalHeaderCount(10 * Form.MAX_FIELDS)
            .setMaxTotalHeaderLen(200L * Form.MAX_FIELDS)
            .build();

    private Multipart() {}

    /** Null for a body that is broken, beyond a limit, or without fields. The charset is that of parts that name none. */
    static @Nullable Form read(ContentType type, byte[] body, Charset charset) {
        Form form = new Form(new LinkedHashMap<>());
        Map<String, String> headers = new HashMap<>();
        int room = Body.MAX_DECODED;
        MimeTokenStream stream = new MimeTokenStream(LIMITS);
        try {
            stream.parseHeadless(new ByteArrayInputStream(body), type.header());
            for (EntityState state = stream.getState(); state != EntityState.T_END_OF_STREAM; state = stream.next()) {
                switch (state) {
                    // A part is not looked into, whatever its type.
                    case T_START_MULTIPART -> stream.setRecursionMode(RecursionMode.M_FLAT);
                    case T_START_BODYPART -> headers.clear();
                    case T_FIELD ->
                        headers.put(
                                stream.getField().getNameLowerCase(),
                                stream.getField().getBody());
                    case T_BODY -> room -= addPart(headers, stream.getDecodedInputStream(), room, charset, form);
                    default -> {}
                }
            }
        } catch (IOException | MimeException | IllegalArgumentException broken) {
            return null;
        }
        return form.fields().isEmpty() ? null : form;
    }

    /** Gives the bytes of text that the part has. */
    private static int addPart(Map<String, String> headers, InputStream content, int room, Charset charset, Form form)
            throws IOException {
        String disposition = headers.getOrDefault("content-disposition", "");
        String name = ContentType.parameter(disposition, "name");
        String file = ContentType.parameter(disposition, "filename");
        byte[] text = name == null || file != null ? new byte[0] : content.readNBytes(room + 1);
        if (text.length > room) {
            throw new IOException("Too much text");
        }
        if (name != null) {
            form.add(
                    name,
                    file != null
                            ? file
                            : new String(
                                    text,
                                    ContentType.of(headers.get("content-type")).charsetOr(charset)));
        }
        return text.length;
    }
}
