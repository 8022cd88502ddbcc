package dev.forebay.http.admission;

import dev.forebay.base.Deadline;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Cost;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;

/** What one request holds of the budgets. It lives on the request's event loop. */
public final class Ticket {
    /** How long a request may wait before its body is read, and again before it is parsed. */
    private static final long PATIENCE_MILLIS = 1000;

    /** A refusal wastes a body's transfer, so a large one waits a second for each megabyte, up to this long. */
    private static final long MOST_UPLOAD_PATIENCE_MILLIS = 5000;

    // Each step has a share of its own, so that requests at one step leave room for those that are further on.
    private static final String ARRIVING = "arriving";
    private static final String UPLOADING = "uploading";
    private static final String STORING = "storing";

    private final Admission admission;
    private final FairBudget.Claim memory;
    private final FairBudget.Claim turn;
    private final String target;
    private final Context loop = Vertx.currentContext();
    private long arrived;
    private long upload;
    private boolean hasTurn;
    private boolean hasMemory;

    Ticket(Admission admission, String party, String target) {
        this.admission = admission;
        this.memory = admission.memory.claim(party);
        this.turn = admission.turns.claim(party);
        this.target = target;
    }

    /** Counts bytes that have arrived. Returns false if there is no room for them. */
    public boolean holdInTransit(long bytes) {
        if (bytes == arrived || (upload > 0 && bytes <= upload)) {
            return true;
        }
        if (!memory.tryToHold(ARRIVING, bytes)) {
            admission.noteFlood();
            return false;
        }
        arrived = bytes;
        hasMemory = true;
        return true;
    }

    /** Counts a reply that has been made, and so cannot be refused. Its party's further requests wait behind it. */
    public void holdReply(long bytes) {
        arrived = bytes;
        hasMemory = true;
        memory.hold(STORING, bytes);
    }

    /** Waits for room for the whole of an upload. Fails with a {@link Problem}. */
    public Future<Void> awaitUpload(long bytes) {
        hasMemory = true;
        long patience = Math.min(MOST_UPLOAD_PATIENCE_MILLIS, Math.max(PATIENCE_MILLIS, bytes / 1000));
        return await(memory, UPLOADING, bytes, Deadline.now() + patience).onSuccess(granted -> {
            upload = bytes;
            // A read between the grant and this moment has put its own size in the grant's place.
            if (hasMemory) {
                memory.hold(UPLOADING, bytes);
            }
        });
    }

    /** Waits until the request can be stored, at the most that it can cost. Fails with a {@link Problem}. */
    public Future<Void> awaitTurn(long received, Cost most) {
        long deadline = Deadline.now() + PATIENCE_MILLIS + admission.furtherPatience;
        arrived = received;
        hasMemory = true;
        Future<Void> counted = await(memory, STORING, received + most.bytes(), deadline);
        return most.work() == 0
                ? counted
                : counted.compose(granted -> {
                    hasTurn = true;
                    return await(turn, useOf(most), most.turn(), deadline);
                });
    }

    /** Takes what the jobs have turned out to cost. Throws a {@link Problem} if that is more than there is room for. */
    public void settle(Cost real) {
        if (!memory.tryToHold(STORING, arrived + real.bytes())) {
            throw noRoom();
        }
        turn.hold(useOf(real), real.turn());
    }

    /** The stores have answered. */
    public void endTurn() {
        if (hasTurn) {
            hasTurn = false;
            turn.release();
        }
    }

    public void release() {
        endTurn();
        if (hasMemory) {
            hasMemory = false;
            memory.release();
        }
    }

    /** Whether it holds memory that others would need. */
    public boolean crowdsOthers() {
        return hasMemory && (memory.crowdsOthers() || (admission.isHeapFull() && arrived + upload > 0));
    }

    public static Problem noRoom() {
        return new Problem(Problem.Code.OVERLOADED, "Other requests take all the memory that this one may use");
    }

    /** Large requests have a share per target, so that one whose store is slow holds up no other. */
    private String useOf(Cost cost) {
        return admission.turns.isSmall(cost.turn()) ? "" : target;
    }

    private Future<Void> await(FairBudget.Claim claim, String use, long size, long deadline) {
        if (claim.tryToHold(use, size)) {
            return Future.succeededFuture();
        }

        Promise<Void> granted = Promise.promise();
        if (claim.ask(use, size, () -> loop.runOnContext(granted::complete))) {
            return Future.succeededFuture();
        }
        long timer = loop.owner().setTimer(Math.max(1, deadline - Deadline.now()), id -> {
            if (claim.stopWaiting()) {
                granted.fail(
                        claim.equals(memory)
                                ? noRoom()
                                : new Problem(Problem.Code.OVERLOADED, "Earlier requests are keeping the stores busy"));
            }
        });
        return granted.future().andThen(over -> loop.owner().cancelTimer(timer));
    }
}
