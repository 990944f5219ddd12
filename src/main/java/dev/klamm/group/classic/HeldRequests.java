package dev.klamm.group.classic;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;

/** The JoinGroup or SyncGroup requests that await a response: at most one per member, each completed once. */
final class HeldRequests<R> {
    private final Map<ClassicMember, Consumer<R>> replies = new LinkedHashMap<>();
    private final BiFunction<ClassicMember, Errors, R> refusal;

    HeldRequests(BiFunction<ClassicMember, Errors, R> refusal) {
        this.refusal = refusal;
    }

    /** A member that retries has abandoned its earlier request, whose connection still needs a response. */
    void hold(ClassicMember member, Consumer<R> reply) {
        refuse(member, Errors.REBALANCE_IN_PROGRESS);
        replies.put(member, reply);
    }

    boolean holds(ClassicMember member) {
        return replies.containsKey(member);
    }

    int size() {
        return replies.size();
    }

    List<ClassicMember> members() {
        return List.copyOf(replies.keySet());
    }

    void respond(ClassicMember member, R response) {
        Consumer<R> reply = replies.remove(member);
        if (reply != null) {
            reply.accept(response);
        }
    }

    void refuse(ClassicMember member, Errors error) {
        respond(member, refusal.apply(member, error));
    }
}
