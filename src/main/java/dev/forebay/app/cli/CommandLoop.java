package dev.forebay.app.cli;

import dev.forebay.base.VertxSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.dns.AddressResolverOptions;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An event loop of a command's own, for a thread that may block. */
public final class CommandLoop implements AutoCloseable {
    private final Context loop =
            Vertx.vertx(VertxSettings.of(1, new AddressResolverOptions())).getOrCreateContext();

    public Vertx vertx() {
        return loop.owner();
    }

    /** What the call throws fails the result. */
    public <T extends @Nullable Object> Future<T> run(Supplier<Future<T>> call) {
        Promise<T> result = Promise.promise();
        loop.runOnContext(
                now -> Future.succeededFuture().compose(begun -> call.get()).onComplete(result));
        return result.future();
    }

    @Override
    public void close() {
        vertx().close();
    }
}
