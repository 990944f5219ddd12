package dev.klamm.group.classic;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;

/** The joins, or the syncs, that a group has yet to answer: at most one a member, and each is answered once. */
final class HeldRequests<R> {
    private final Map<ClassicMember, Consumer<R>> replies = new LinkedHashMap<>();
    private final BiFunction<ClassicMember, Errors, R> refusal;

    HeldRequests(BiFunction<ClassicMember, Errors, R> refusal) {
        this.refusal = refusal;
    }

    /** A member that asks again has given up on its earlier request, whose connection still needs an answer. */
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

    void answer(ClassicMember member, R response) {
        Consumer<R> reply = replies.remove(member);
        if (reply != null) {
            reply.accept(response);
        }
    }

    void refuse(ClassicMember member, Errors error) {
        answer(member, refusal.apply(member, error));
    }

    void refuseAll(Errors error) {
        members().forEach(member -> refuse(member, error));
    }
}
