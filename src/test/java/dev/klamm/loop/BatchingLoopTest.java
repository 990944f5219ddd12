package dev.klamm.loop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.internal.VertxInternal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The rule of {@link Loop}: a future completes on the caller's loop. */
@Timeout(30)
class BatchingLoopTest {
    private final VertxInternal vertx = (VertxInternal) Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    private final Context callerContext = vertx.createEventLoopContext();
    private final Loop caller = BatchingLoop.of(callerContext);
    private final Loop owner = BatchingLoop.of(vertx.createEventLoopContext());

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void workRunsOnTheOwnerAndItsFutureCompletesOnTheCaller() {
        var worker = new CompletableFuture<Thread>();
        Supplier<Future<Boolean>> work = () -> Future.succeededFuture(worker.complete(Thread.currentThread()));

        assertThat(completingThread(caller, () -> owner.call(work))).isSameAs(threadOf(caller));
        assertThat(worker.join()).isSameAs(threadOf(owner)).isNotSameAs(threadOf(caller));
        assertThat(completingThread(caller, () -> caller.ask(owner, work))).isSameAs(threadOf(caller));
    }

    @Test
    void failuresAndTimeoutsCompleteOnTheCallerEvenIfItHasNoContext() {
        Loop bare = caller.call(() -> Future.succeededFuture(BatchingLoop.current()))
                .await();

        for (Loop loop : new Loop[] {caller, bare}) {
            assertThat(completingThread(loop, () -> owner.call(BatchingLoopTest::overflow)))
                    .isSameAs(threadOf(caller));
            assertThat(completingThread(
                            loop,
                            () -> owner.call(() -> Promise.promise().future()).timeout(1, MILLISECONDS)))
                    .isSameAs(threadOf(caller));
        }
    }

    @Test
    void forACallerOnNoLoopTheFutureCompletesOnTheOwner() {
        Promise<Void> work = Promise.promise();
        Future<Thread> completing = owner.call(work::future).map(done -> Thread.currentThread());
        work.complete();

        assertThat(completing.await()).isSameAs(threadOf(owner));
    }

    @Test
    void whatACallThrowsFailsItsFutureAndWhatATaskThrowsGoesToTheContext() {
        assertThatThrownBy(() -> owner.call(BatchingLoopTest::overflow).await()).isInstanceOf(StackOverflowError.class);

        var reported = new CompletableFuture<Throwable>();
        callerContext.exceptionHandler(reported::complete);
        caller.execute(BatchingLoopTest::overflow);
        assertThat(reported.join()).isInstanceOf(StackOverflowError.class);
    }

    private static Future<Void> overflow() {
        throw new StackOverflowError();
    }

    private static Thread completingThread(Loop loop, Supplier<Future<?>> call) {
        var thread = new CompletableFuture<Thread>();
        loop.execute(() -> call.get().onComplete(outcome -> thread.complete(Thread.currentThread())));
        return thread.join();
    }

    private static Thread threadOf(Loop loop) {
        return CompletableFuture.supplyAsync(Thread::currentThread, loop::execute)
                .join();
    }
}
