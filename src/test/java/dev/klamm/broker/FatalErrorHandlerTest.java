package dev.klamm.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.dir.StoredLog;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.zookeeper.SessionFaults;
import dev.klamm.zookeeper.server.ServerThreads;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.zookeeper.util.ServiceUtils;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A broker inside another program closes itself. What a process does is in {@code faults.ExhaustedHeapIT}. */
class FatalErrorHandlerTest {
    private static final String MESSAGE = "planted by the test";

    static Stream<Named<Consumer<BrokerServices>>> failuresWithNoOwner() {
        return Stream.of(
                Named.of("a loop's task", base -> base.loop().execute(FatalErrorHandlerTest::throwException)),
                Named.of(
                        "a timer",
                        base -> base.context()
                                .runOnContext(ignored -> base.vertx().setTimer(1, timer -> throwException()))),
                Named.of(
                        "the callback of a future with no context",
                        base -> base.loop()
                                .execute(() -> Future.succeededFuture().map(1).onComplete(done -> throwException()))),
                Named.of(
                        "a thread that the broker starts",
                        base -> base.loop().execute(() -> new Thread(FatalErrorHandlerTest::throwError).start())),
                Named.of(
                        "ZooKeeper's event thread",
                        base -> SessionFaults.runOnEventThread(
                                base.brokerZooKeeper().session(), FatalErrorHandlerTest::throwError)));
    }

    @ParameterizedTest
    @MethodSource("failuresWithNoOwner")
    void brokerClosesItselfWithoutACleanStopAndLosesNothing(Consumer<BrokerServices> fail) {
        Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
        try (var cluster = LocalCluster.start(1)) {
            Broker broker = cluster.broker(1);
            cluster.clients().createTopic("kept", 1, 1);
            cluster.clients().write("kept", 0, List.of("one"));

            fail.accept(broker.base());

            assertThat(broker.gaveUp())
                    .succeedsWithin(Clients.TIMEOUT)
                    .asString()
                    .contains(MESSAGE)
                    .containsIgnoringCase("start the broker again");
            assertThat(cluster.plan().logDir(1).resolve(".kafka_cleanshutdown")).doesNotExist();
            assertThat(Thread.getDefaultUncaughtExceptionHandler()).isSameAs(before);
            cluster.restart(1);
            assertThat(cluster.clients().read("kept", 0)).containsExactly("one");
        }
    }

    @Test
    void plainThreadOfTheEmbeddedZooKeeperFailsOnlyItsServer() throws Exception {
        try (var cluster = LocalCluster.start(1)) {
            BrokerServices base = cluster.broker(1).base();
            for (Runnable task : List.<Runnable>of(
                    () -> ServiceUtils.requestSystemExit(12), FatalErrorHandlerTest::throwException)) {
                var serverFailed = new AtomicBoolean();
                Thread thread = CompletableFuture.supplyAsync(
                                () -> ServerThreads.newServerThread(task, () -> serverFailed.set(true)),
                                base.loop()::execute)
                        .get();

                thread.start();
                thread.join();

                assertThat(base.fatalErrors().isAborted()).isFalse();
                assertThat(serverFailed).isTrue();
            }
        }
    }

    @Test
    void stopIsNotMarkedCleanAfterAReplicaHasFailedUnexpectedly() {
        try (var cluster = LocalCluster.start(1)) {
            cluster.clients().createTopic("kept", 1, 1);
            cluster.clients().write("kept", 0, List.of("one"));

            cluster.broker(1).base().logs().logs().forEach(StoredLog::requireRecovery);
            cluster.stopBroker(1);

            assertThat(cluster.plan().logDir(1).resolve(".kafka_cleanshutdown")).doesNotExist();
            cluster.startBroker(1);
            assertThat(cluster.clients().read("kept", 0)).containsExactly("one");
        }
    }

    private static void throwException() {
        throw new IllegalStateException(MESSAGE);
    }

    private static void throwError() {
        throw new OutOfMemoryError(MESSAGE);
    }
}
