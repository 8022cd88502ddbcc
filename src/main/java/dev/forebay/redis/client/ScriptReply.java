package dev.forebay.redis.client;

import static java.util.Objects.requireNonNull;

import io.vertx.redis.client.Response;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A script's reply that lists names and values in turn. To ask for a name that it lacks is an error. */
public record ScriptReply(Response response) {
    /** Reads a reply that is a list of such replies. */
    public static <T> List<T> each(Response list, Function<ScriptReply, T> read) {
        return list.stream().map(ScriptReply::new).map(read).toList();
    }

    public Response get(String name) {
        return requireNonNull(find(name), name);
    }

    public String text(String name) {
        return get(name).toString();
    }

    /** Null where the script gave {@code false}. */
    public @Nullable String textOrNull(String name) {
        return Objects.toString(find(name), null);
    }

    public long number(String name) {
        return get(name).toLong();
    }

    public boolean isTrue(String name) {
        return find(name) != null;
    }

    public <T> List<T> records(String name, Function<ScriptReply, T> read) {
        return each(get(name), read);
    }

    public List<String> texts(String name) {
        return get(name).stream().map(Response::toString).toList();
    }

    /** Leaves out the names for which the script gave {@code false}. */
    public void forEach(BiConsumer<String, Response> action) {
        for (int i = 0; i < response.size(); i += 2) {
            if (response.get(i + 1) != null) {
                action.accept(response.get(i).toString(), response.get(i + 1));
            }
        }
    }

    private @Nullable Response find(String name) {
        for (int i = 0; i < response.size(); i += 2) {
            if (response.get(i).toString().equals(name)) {
                return response.get(i + 1);
            }
        }
        throw new IllegalArgumentException("The script's reply has no " + name);
    }
}
