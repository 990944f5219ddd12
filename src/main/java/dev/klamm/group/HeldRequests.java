package dev.klamm.group;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;

/** The joins, or the syncs, that a group has yet to answer: at most one a member, and each is answered once. */
final class HeldRequests<R> {
    private final Map<Member, Consumer<R>> replies = new LinkedHashMap<>();
    private final BiFunction<Member, Errors, R> refusal;

    HeldRequests(BiFunction<Member, Errors, R> refusal) {
        this.refusal = refusal;
    }

    /** A member that asks again has given up on its earlier request, whose connection still needs an answer. */
    void hold(Member member, Consumer<R> reply) {
        refuse(member, Errors.REBALANCE_IN_PROGRESS);
        replies.put(member, reply);
    }

    boolean holds(Member member) {
        return replies.containsKey(member);
    }

    int size() {
        return replies.size();
    }

    List<Member> members() {
        return List.copyOf(replies.keySet());
    }

    void answer(Member member, R response) {
        Consumer<R> reply = replies.remove(member);
        if (reply != null) {
            reply.accept(response);
        }
    }

    void refuse(Member member, Errors error) {
        answer(member, refusal.apply(member, error));
    }

    void refuseAll(Errors error) {
        members().forEach(member -> refuse(member, error));
    }
}
