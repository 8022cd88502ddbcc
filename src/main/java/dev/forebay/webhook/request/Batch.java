package dev.forebay.webhook.request;

import dev.forebay.base.JsonSpan;
import dev.forebay.config.sender.BatchLevel;
import dev.forebay.config.sender.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The events in a request of a sender that batches. */
public final class Batch {
    public static final int MAX_EVENTS = JsonSpan.MAX_MEMBERS;

    /**
     * One event of a request.
     *
     * @param body makes the request's body, pruned to this event
     */
    public record Item(RequestValues values, Shape shape, Supplier<byte[]> body) {}

    private final List<Item> items = new ArrayList<>();
    private boolean isBeyondReach;

    public Batch(List<BatchLevel> levels, RequestValues request) {
        // A job's body is cut from the request's own bytes, so one that had to be decoded stays whole.
        isBeyondReach = request.body().json() == null && request.delivery().body().length > 0;
        if (request.body().json() != null) {
            find(levels, request, only -> only);
        }
    }

    /** Empty if the body is no batch, or is beyond reach. */
    public List<Item> items() {
        return isBeyondReach ? List.of() : items;
    }

    /** Whether it may have events that cannot be told apart, since they are too many or were not plain JSON. */
    public boolean isBeyondReach() {
        return isBeyondReach;
    }

    /** {@code around} makes the whole body of the bytes that stand for the object or array of these values. */
    private void find(List<BatchLevel> levels, RequestValues values, UnaryOperator<byte[]> around) {
        JsonSpan node = values.fields();
        List<BatchLevel> applying = levels.stream()
                .filter(level -> values.meets(level.shape().when()))
                .toList();
        List<BatchLevel> filled = applying.stream()
                .filter(level -> !node.at(level.path()).items().isEmpty())
                .toList();
        isBeyondReach |=
                applying.stream().anyMatch(level -> node.at(level.path()).isTooWide());
        for (BatchLevel level : filled) {
            Pruning pruning = new Pruning(node, level, filled);
            for (JsonSpan item : node.at(level.path()).items()) {
                UnaryOperator<byte[]> aroundItem = only -> around.apply(pruning.keeping(item, only));
                int before = items.size();
                find(level.below(), values.within(item), aroundItem);
                if (items.size() == before) {
                    items.add(new Item(
                            values.within(item.at(level.inner())),
                            level.shape(),
                            () -> aroundItem.apply(item.bytes())));
                }
                isBeyondReach |= items.size() > MAX_EVENTS;
                if (isBeyondReach) {
                    return;
                }
            }
        }
    }

    /** Cuts one array down to an item, and leaves out the arrays beside it that are split too. */
    private static final class Pruning {
        private final JsonSpan node;
        private final BatchLevel level;
        private final List<String> parentPath;
        private final Set<String> splitLists;
        private final Map<String, JsonSpan> companions = new HashMap<>();

        Pruning(JsonSpan node, BatchLevel level, List<BatchLevel> split) {
            this.node = node;
            this.level = level;
            this.parentPath = parentOf(level);
            this.splitLists = split.stream()
                    .filter(other -> !other.path().isEmpty() && parentOf(other).equals(parentPath))
                    .map(Pruning::nameOf)
                    .collect(Collectors.toSet());
            BatchLevel.Companion companion = level.companion();
            if (companion != null) {
                node.at(parentPath)
                        .get(companion.list())
                        .items()
                        .forEach(item -> companions.put(item.at(companion.key()).text(), item));
            }
        }

        byte[] keeping(JsonSpan item, byte[] bytes) {
            BatchLevel.Companion companion = level.companion();
            JsonSpan parent = node.at(parentPath);
            if (!parent.isObject() || (companion == null && splitLists.size() == 1)) {
                return node.replacing(node.at(level.path()), JsonSpan.arrayOf(bytes));
            }
            Map<String, byte[]> only = new HashMap<>(Map.of(nameOf(level), bytes));
            String reference = companion == null
                    ? null
                    : item.at(level.inner()).at(companion.reference()).text();
            if (companion != null && reference != null && companions.containsKey(reference)) {
                only.put(companion.list(), companions.get(reference).bytes());
            }
            return node.replacing(parent, parent.pruned(only, splitLists));
        }

        private static List<String> parentOf(BatchLevel level) {
            return level.path().subList(0, Math.max(0, level.path().size() - 1));
        }

        private static String nameOf(BatchLevel level) {
            return level.path().get(level.path().size() - 1);
        }
    }
}
