package dev.klamm.monitor;

import dev.klamm.json.JsonMapper;
import dev.klamm.loop.WorkerPool;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.function.Function;

/** One kind of question that every broker answers over the bus. This broker answers its own directly. */
public final class BusQuery<Q extends Record, A extends Record> {
    /** For a question with no parameters. */
    public record NoParameters() {}

    private final Context context;
    private final LocalBroker local;
    private final WorkerPool workers;
    private final String subject;
    private final Class<A> answerType;
    private final Function<Q, Future<A>> answerer;

    BusQuery(
            Context context,
            LocalBroker local,
            WorkerPool workers,
            String subject,
            Class<Q> questionType,
            Class<A> answerType,
            Function<Q, Future<A>> answerer) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        this.subject = subject;
        this.answerType = answerType;
        this.answerer = answerer;
        local.bus()
                .answer(
                        subject,
                        context,
                        json -> Future.succeededFuture(json)
                                .compose(question -> answerer.apply(JsonMapper.read(question, questionType)))
                                .compose(workers.then(JsonMapper::write)));
    }

    public Future<A> ask(int brokerId, Q question) {
        return brokerId == local.id()
                ? answerer.apply(question)
                : local.bus()
                        .request(brokerId, subject, JsonMapper.write(question), context)
                        .compose(workers.then(json -> JsonMapper.read(json, answerType)));
    }
}
