package dev.klamm.dashboard.live;

import dev.klamm.dashboard.LocalBroker;
import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.json.RecordJson;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.function.Function;

/** One kind of question that every broker answers over the bus. This broker answers its own directly. */
public final class Question<Q extends Record, A extends Record> {
    /** For a question with no parameters. */
    public record Plain() {}

    private final Context context;
    private final LocalBroker local;
    private final Workers workers;
    private final String subject;
    private final Class<A> answerType;
    private final Function<Q, Future<A>> answerer;

    Question(
            Context context,
            LocalBroker local,
            Workers workers,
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
                                .compose(question -> answerer.apply(RecordJson.read(question, questionType)))
                                .compose(workers.then(RecordJson::write)));
    }

    public Future<A> ask(int brokerId, Q question) {
        return brokerId == local.id()
                ? answerer.apply(question)
                : local.bus()
                        .request(brokerId, subject, RecordJson.write(question), context)
                        .compose(workers.then(json -> RecordJson.read(json, answerType)));
    }
}
