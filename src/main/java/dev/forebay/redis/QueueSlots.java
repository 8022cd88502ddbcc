package dev.forebay.redis;

import dev.forebay.queue.GroupSlots;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;
import java.util.List;

/** The slots of one queue's groups. Only a BullMQ queue has groups. */
public record QueueSlots(RedisLinks links, Queue queue) {
    /** {@code anyTaken} says whether any job of the queue has a slot, and {@code hasMore} whether to call again. */
    public record Changes(List<GroupSlots> groups, boolean anyTaken, boolean hasMore) {}

    private static final Script FOLLOW = Script.of("bullmq/slots/follow");
    private static final Script CHECK = Script.of("bullmq/slots/check");

    /** Frees the slots of the jobs that events say have ended, and gives the groups that have changed, each once. */
    public Future<Changes> follow() {
        return links.ask(queue, FOLLOW.call())
                .map(reply -> new Changes(
                        reply.records("groups", QueueSlots::read),
                        reply.isTrue("any_taken"),
                        reply.isTrue("has_more")));
    }

    /** Frees the slots of all these groups' jobs that have ended or are gone, and gives the groups in that order. */
    public Future<List<GroupSlots>> check(List<String> groups) {
        return check(groups, false);
    }

    /** Lets the group go on, although jobs of its have failed. */
    public Future<List<GroupSlots>> endHold(String group) {
        return check(List.of(group), true);
    }

    private Future<List<GroupSlots>> check(List<String> groups, boolean endsHold) {
        Script.Call call = CHECK.with("ends_hold", endsHold);
        groups.forEach(group -> call.row().column("group", group));
        return links.run(queue, call).map(reply -> ScriptReply.each(reply, QueueSlots::read));
    }

    private static GroupSlots read(ScriptReply slots) {
        return new GroupSlots(
                slots.text("group"),
                (int) slots.number("unfinished"),
                slots.textOrNull("job"),
                slots.isTrue("has_failed"));
    }
}
