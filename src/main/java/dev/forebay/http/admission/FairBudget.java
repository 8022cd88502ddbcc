package dev.forebay.http.admission;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An amount that the parties, which are the sources and the clients, share fairly. It is safe on any thread.
 *
 * <p>A party has a share for each use. No share grows beyond what it leaves free, so there is always room for a
 * newcomer, however many others are greedy. Small claims have shares of their own, which may grow further. One large
 * claim at a time may overdraw the budget, so that even one that is larger than all of it gets its turn.
 */
final class FairBudget {
    /** A share of small claims may be this many times what it leaves free. */
    private static final int SMALL_FACTOR = 4;

    private record Key(String party, String use, boolean isSmall) {}

    private static final class Share {
        final Key key;
        final Set<Claim> waiting = new LinkedHashSet<>();
        long used;

        Share(Key key) {
            this.key = key;
        }
    }

    private final long limit;
    private final long small;
    private final BooleanSupplier isOpen;
    private final Map<Key, Share> shares = new HashMap<>();
    private final Map<String, Long> usedByParty = new HashMap<>();
    private final Set<Share> withWaiters = new LinkedHashSet<>();
    private @Nullable Claim overdrawn;

    /** Without the overdraft. */
    private long used;

    private long shortages;

    /** Claims of up to {@code small} are small. No other claim grows while {@code isOpen} is false. */
    FairBudget(long limit, long small, BooleanSupplier isOpen) {
        this.limit = limit;
        this.small = small;
        this.isOpen = isOpen;
    }

    /** A claim of nothing, so far. */
    Claim claim(String party) {
        return new Claim(party);
    }

    boolean isSmall(long size) {
        return size <= small;
    }

    synchronized long used() {
        return used + (overdrawn == null ? 0 : overdrawn.size);
    }

    synchronized int waiting() {
        return withWaiters.stream().mapToInt(share -> share.waiting.size()).sum();
    }

    /** A count that rises for as long as any claim finds no room, or the caller knows of a shortage. */
    synchronized long shortages(boolean isShort) {
        return isShort || !withWaiters.isEmpty() ? ++shortages : shortages;
    }

    /** Grants what has come to fit: to the party that has least, and within a share in the order of asking. */
    synchronized void grantWaiting() {
        for (Claim next = nextToGrant(); next != null; next = nextToGrant()) {
            Wish wish = requireNonNull(next.wish);
            next.stopWaiting();
            next.move(wish.key(), wish.size(), !next.fits(wish.key(), wish.size()));
            wish.onGranted().run();
        }
    }

    private @Nullable Claim nextToGrant() {
        Claim best = null;
        for (Share share : withWaiters) {
            Claim first = share.waiting.iterator().next();
            if ((best == null || first.goesBefore(best))
                    && first.mayHave(share.key, requireNonNull(first.wish).size())) {
                best = first;
            }
        }
        return best;
    }

    private void forgetIfUnused(Share share) {
        if (share.used == 0 && share.waiting.isEmpty()) {
            shares.remove(share.key);
        }
    }

    /** The number orders wishes by age. */
    private record Wish(Key key, long size, long number, Runnable onGranted) {}

    /** What one request or connection holds. A new use and size replace the old. */
    final class Claim {
        private final String party;
        private @Nullable Share share;
        private @Nullable Wish wish;
        private long size;

        private Claim(String party) {
            this.party = party;
        }

        /** Changes nothing if there is no room. */
        boolean tryToHold(String use, long wanted) {
            synchronized (FairBudget.this) {
                Key key = new Key(party, use, isSmall(wanted));
                if (wanted > size && !mayHave(key, wanted)) {
                    shortages++;
                    return false;
                }
                hold(use, wanted);
                return true;
            }
        }

        /** Returns false if the claim has to wait. Then {@code onGranted} runs later, on any thread, and must not block. */
        boolean ask(String use, long wanted, Runnable onGranted) {
            synchronized (FairBudget.this) {
                if (tryToHold(use, wanted)) {
                    return true;
                }
                wish = new Wish(new Key(party, use, isSmall(wanted)), wanted, shortages, onGranted);
                Share of = shares.computeIfAbsent(wish.key(), Share::new);
                of.waiting.add(this);
                withWaiters.add(of);
                return false;
            }
        }

        /** For what exists already, and so has to be counted whether or not it fits. */
        void hold(String use, long held) {
            synchronized (FairBudget.this) {
                Key key = new Key(party, use, isSmall(held));
                move(key, held, held > 0 && !fits(key, held) && mayOverdraw(key));
                grantWaiting();
            }
        }

        /** Returns false if the claim was not waiting, as when it has just been granted. */
        boolean stopWaiting() {
            synchronized (FairBudget.this) {
                if (wish == null) {
                    return false;
                }
                Share of = requireNonNull(shares.get(wish.key()));
                wish = null;
                of.waiting.remove(this);
                if (of.waiting.isEmpty()) {
                    withWaiters.remove(of);
                    forgetIfUnused(of);
                }
                return true;
            }
        }

        void release() {
            synchronized (FairBudget.this) {
                stopWaiting();
                leave();
                grantWaiting();
            }
        }

        /** Whether it is the overdraft, or its party holds a good part of what others could have. */
        boolean crowdsOthers() {
            synchronized (FairBudget.this) {
                return size > 0 && (equals(overdrawn) || 2 * usedByParty.getOrDefault(party, 0L) > limit - used);
            }
        }

        private boolean mayHave(Key key, long wanted) {
            return (key.isSmall() || isOpen.getAsBoolean()) && (fits(key, wanted) || mayOverdraw(key));
        }

        private boolean mayOverdraw(Key key) {
            return !key.isSmall() && (overdrawn == null || equals(overdrawn));
        }

        private boolean fits(Key key, long wanted) {
            Share into = shares.get(key);
            long ofOthers = into == null ? 0 : into.used - (into.equals(share) ? size : 0);
            long free = limit - used + (share == null ? 0 : size) - wanted;
            return free >= 0 && (ofOthers + wanted) / (key.isSmall() ? SMALL_FACTOR : 1) <= free;
        }

        private boolean goesBefore(Claim other) {
            int byUse = Long.compare(usedByParty.getOrDefault(party, 0L), usedByParty.getOrDefault(other.party, 0L));
            return byUse == 0
                    ? requireNonNull(wish).number() < requireNonNull(other.wish).number()
                    : byUse < 0;
        }

        private void move(Key key, long held, boolean overdraws) {
            leave();
            if (held == 0) {
                return;
            }
            size = held;
            usedByParty.merge(party, held, Long::sum);
            if (overdraws) {
                overdrawn = this;
            } else {
                share = shares.computeIfAbsent(key, Share::new);
                share.used += held;
                used += held;
            }
        }

        private void leave() {
            if (size > 0) {
                usedByParty.compute(party, (name, held) -> held == size ? null : held - size);
            }
            if (share != null) {
                share.used -= size;
                used -= size;
                forgetIfUnused(share);
            } else if (equals(overdrawn)) {
                overdrawn = null;
            }
            share = null;
            size = 0;
        }
    }
}
