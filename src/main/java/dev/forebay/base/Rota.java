package dev.forebay.base;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Hands out a changing collection a few items at a time, so that periodic work on it has a bound. For one thread. */
public final class Rota<T> {
    private final Supplier<Collection<T>> all;
    private final Deque<T> round = new ArrayDeque<>();

    /** Each round has the items that are there when it begins, so one of them may be gone by its turn. */
    public Rota(Supplier<Collection<T>> all) {
        this.all = all;
    }

    public List<T> next(int most) {
        return next(most, item -> 1);
    }

    /** Gives items until their costs have reached the budget, or the round is over. */
    public List<T> next(long budget, ToLongFunction<T> cost) {
        if (round.isEmpty()) {
            round.addAll(all.get());
        }
        List<T> taken = new ArrayList<>();
        for (long spent = 0; spent < budget && !round.isEmpty(); ) {
            T item = round.remove();
            taken.add(item);
            spent += cost.applyAsLong(item);
        }
        return taken;
    }
}
