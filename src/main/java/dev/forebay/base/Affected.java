package dev.forebay.base;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects the queues and the ids that a change reaches, up to a bound. It is for one event loop. */
public final class Affected {
    public static final int MOST_IDS = 1000;
    private static final int MOST_QUEUES = 100;
    private static final int LONGEST = 256;

    private final Set<String> queues = new LinkedHashSet<>();
    private @Nullable Set<String> ids;
    private boolean isCut;

    public void addQueue(String name) {
        add(name, queues, MOST_QUEUES);
    }

    public void addIds(Collection<String> more) {
        if (ids == null) {
            ids = new LinkedHashSet<>();
        }
        for (String id : more) {
            add(id, ids, MOST_IDS);
        }
    }

    public void add(Progress progress) {
        addIds(progress.ids());
        isCut |= progress.changed() > progress.ids().size();
    }

    public List<String> queues() {
        return List.copyOf(queues);
    }

    /** Null if the change has not said, which differs from its having reached none. */
    public @Nullable List<String> ids() {
        return ids == null ? null : List.copyOf(ids);
    }

    /** Whether it has reached more than is listed. */
    public boolean isCut() {
        return isCut;
    }

    private void add(String given, Set<String> to, int most) {
        String name = Texts.mend(given, LONGEST);
        if (to.size() < most) {
            to.add(name);
        } else {
            isCut |= !to.contains(name);
        }
    }
}
