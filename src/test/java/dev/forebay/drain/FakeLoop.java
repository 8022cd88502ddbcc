package dev.forebay.drain;

import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Stands in for an event loop, whose tasks and timers run only when a test says so. */
final class FakeLoop {
    private final Deque<Handler<?>> tasks = new ArrayDeque<>();
    private final Map<Long, Handler<?>> timers = new HashMap<>();
    private long lastTimer;

    final Vertx vertx = (Vertx) Proxy.newProxyInstance(
            Vertx.class.getClassLoader(),
            new Class<?>[] {Vertx.class},
            (proxy, method, arguments) -> switch (method.getName()) {
                case "runOnContext" -> tasks.add((Handler<?>) arguments[0]);
                case "setPeriodic" -> {
                    timers.put(++lastTimer, (Handler<?>) arguments[1]);
                    yield lastTimer;
                }
                case "cancelTimer" -> timers.remove((Long) arguments[0]) != null;
                default -> throw new UnsupportedOperationException(method.getName());
            });

    /** Runs the tasks that wait, and any that they add. */
    void runTasks() {
        while (!tasks.isEmpty()) {
            tasks.remove().handle(null);
        }
    }

    void fireTimers() {
        List.copyOf(timers.values()).forEach(timer -> timer.handle(null));
    }
}
