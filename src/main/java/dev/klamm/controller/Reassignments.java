package dev.klamm.controller;

import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;

/** A round's work on moves: those that operators ask for by znode or by request, and the growth of topics. */
final class Reassignments {
    private final Term term;
    private final Announcer announcer;
    private final Moves moves;
    private final MovePlan plan;
    private final FactorGrowth growth;

    Reassignments(Term term, Moves moves, Announcer announcer) {
        this.term = term;
        this.announcer = announcer;
        this.moves = moves;
        this.plan = new MovePlan(term, moves);
        this.growth = new FactorGrowth(term);
    }

    AdminZnode znode() {
        return plan.znode;
    }

    /** After the round's states are stored, since those say which moves may finish. */
    Future<Void> advance() {
        return plan.begin().compose(begun -> serveRequests());
    }

    private Future<Void> serveRequests() {
        var alters = term.inboxes().of(ControllerApi.ALTER_REASSIGNMENTS);
        var lists = term.inboxes().of(ControllerApi.LIST_REASSIGNMENTS);
        var requests = new MoveRequests(term.cluster(), moves, new LinkedHashMap<>());
        List<Runnable> answers = new ArrayList<>();
        for (var call : alters.admit()) {
            var response = requests.alter(call.request());
            answers.add(() -> announcer.answerOnceHeard(call, response));
        }
        // The plan is pruned before any answer, or the next controller could revive a move that was cancelled.
        return moves.advance(requests.targets(), growth.targets())
                .compose(stored -> plan.prune())
                .map(pruned -> {
                    announcer.announce();
                    alters.release();
                    answers.forEach(Runnable::run);
                    // Tools that find a move gone from the list expect to find its outcome in any broker's metadata.
                    lists.admit().forEach(call -> announcer.answerOnceHeard(call, requests.list(call.request())));
                    lists.release();
                    return null;
                });
    }
}
