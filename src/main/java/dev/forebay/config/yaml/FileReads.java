package dev.forebay.config.yaml;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The files that one reading of the configuration used, and what each contained. Each is read once. */
public final class FileReads {
    /** A file that could not be read has an entry too, since its arrival is a change. */
    private final Map<Path, Optional<ByteBuffer>> contents = new HashMap<>();

    private final Map<Path, Optional<ByteBuffer>> readAhead = new HashMap<>();

    public byte[] read(Path file) throws IOException {
        Optional<ByteBuffer> known =
                contents.computeIfAbsent(file, first -> readAhead.getOrDefault(first, Optional.empty()));
        byte[] bytes = known.isPresent() ? known.get().array() : Files.readAllBytes(file);
        contents.put(file, Optional.of(ByteBuffer.wrap(bytes)));
        return bytes;
    }

    /** False if one of them is a pipe or a device, which gives its text only once. */
    public boolean areRepeatable() {
        return contents.keySet().stream().allMatch(file -> Files.isRegularFile(file) || !Files.exists(file));
    }

    /** The same paths as they are now. Contents count, since a swapped link or a copy may keep every timestamp. */
    public FileReads again() {
        FileReads now = new FileReads();
        contents.keySet().forEach(file -> now.contents.put(file, contentOf(file)));
        return now;
    }

    /** Gives these very contents to a reading, whatever has happened to the files since. */
    public FileReads forAnotherReading() {
        FileReads next = new FileReads();
        next.readAhead.putAll(contents);
        return next;
    }

    public boolean sameAs(FileReads other) {
        return contents.equals(other.contents);
    }

    private static Optional<ByteBuffer> contentOf(Path file) {
        try {
            return Optional.of(ByteBuffer.wrap(Files.readAllBytes(file)));
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }
}
