package dev.forebay.app.cli.split;

import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Leases a split's jobs over HTTP, and keeps each lease until its job is settled. */
final class Puller {
    interface Handler {
        /** Returns whether the job has been settled. One that has not stays leased, and returns when the split ends. */
        boolean handle(LeasedLine job, BooleanSupplier isStillLeased) throws InterruptedException;
    }

    private static final int MOST_HELD = 10_000;

    /** So many receipts fit into a request to either port. */
    private static final int RECEIPTS_PER_REQUEST = 50;

    private static final int EXTENSIONS_PER_LEASE = 3;

    private final SplitCalls calls;
    private final boolean showsData;
    private final Set<String> held = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Long> leaseMillis = new CompletableFuture<>();
    private final Lock working = new ReentrantLock(true);
    private volatile boolean isStopping;

    Puller(SplitCalls calls, boolean showsData) {
        this.calls = calls;
        this.showsData = showsData;
    }

    /** Hands over one job at a time, in order. */
    void pull(int perLease, Handler handler) throws InterruptedException {
        while (!isStopping && held.size() < MOST_HELD) {
            JsonSpan lease =
                    calls.insist("lease", Json.object().put("max", perLease).put("wait", "20s"));
            leaseMillis.complete(
                    (long) (1000 * Double.parseDouble(lease.get("leaseSeconds").wholeText())));
            List<LeasedLine> jobs = lease.get("jobs").items().stream()
                    .map(job -> new LeasedLine(job, showsData))
                    .toList();
            jobs.forEach(job -> held.add(job.receipt()));
            for (LeasedLine job : jobs) {
                working.lock();
                try {
                    if (!isStopping && handler.handle(job, () -> held.contains(job.receipt()))) {
                        held.remove(job.receipt());
                    }
                } finally {
                    working.unlock();
                }
            }
        }
        if (!isStopping) {
            calls.output()
                    .remark("No more are printed, since " + MOST_HELD + " jobs wait for the split's end already.");
        }
    }

    void extendLeases() throws InterruptedException {
        while (true) {
            Thread.sleep(leaseMillis.join() / EXTENSIONS_PER_LEASE);
            List<String> receipts = List.copyOf(held);
            for (int from = 0; from < receipts.size(); from += RECEIPTS_PER_REQUEST) {
                List<String> some = receipts.subList(from, Math.min(from + RECEIPTS_PER_REQUEST, receipts.size()));
                calls.settle("extend", some, Json.object()).forEach(held::remove);
            }
        }
    }

    /** Starts no further job, and gives the one under way this long to be settled, so that it does not run twice. */
    void stop(Duration grace) throws InterruptedException {
        isStopping = true;
        if (working.tryLock(grace.toMillis(), TimeUnit.MILLISECONDS)) {
            working.unlock();
        } else {
            calls.output().remark("A job is still under way. It runs again, in the queue or once its lease is over.");
        }
    }
}
