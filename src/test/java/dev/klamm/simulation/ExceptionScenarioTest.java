package dev.klamm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.controller.term.ClusterEvent;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.protocol.Apis;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An unexpected exception takes only the component that threw it out of service. Broker 1 is the controller. */
class ExceptionScenarioTest {
    private final SimulatedCluster cluster = SimulatedCluster.of(3, Map.of());
    private final TopicPartition partition = cluster.createPartition("t", List.of(2, 3, 1), Map.of());
    private final AtomicBoolean thrown = new AtomicBoolean();

    @ParameterizedTest
    @CsvSource({
        "LOG_WRITE, LeaderWriter$Write.appendToLog",
        "LOG_WRITE, LeaderWriter.writeToLog",
        "LOG_WRITE, HighWatermarkUpdater.advanceHighWatermark",
        "CLOCK, HighWatermarkUpdater.onAppended",
        "CLOCK, HighWatermarkUpdater.onTick",
        "CLOCK, HighWatermarkUpdater.onFollowerFetch"
    })
    void leaderGoesOfflineAloneAndAnotherReplicaTakesTheWrites(InjectedException.Site site, String place) {
        TopicPartition neighbour = cluster.createPartition("neighbour", List.of(2), Map.of());
        cluster.world.runFor(2000); // Only the partition that is written to has work from here on.
        inject(2, site, place);

        cluster.write(partition);
        cluster.awaitLeader(partition, 3);
        cluster.write(partition);

        assertThat(cluster.state(partition).isr()).doesNotContain(2);
        assertThat(cluster.broker(2).disk.hasAbandonedLog).isTrue();
        cluster.write(neighbour);
        restartAndAudit(2);
    }

    @Test
    void followerGoesOfflineAndIsKnownToBe() {
        inject(3, InjectedException.Site.LOG_WRITE, "FollowerWriter.append");

        cluster.write(partition);

        cluster.await(
                "clients are told",
                () -> cluster.broker(2)
                        .image()
                        .partition("t", 0)
                        .offlineReplicas()
                        .contains(3));
        restartAndAudit(3);
    }

    @Test
    void failedReadLeavesTheReplicaInService() {
        inject(2, InjectedException.Site.LOG_READ, "ReplicaReader.");

        cluster.write(partition);

        cluster.settleAndAudit();
        assertThat(thrown).isTrue();
        assertThat(cluster.state(partition).leader()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"ZOOKEEPER, TopicReader.", "ZOOKEEPER, FencedWriter."})
    void controllerResignsAndItsSuccessorFinishesTheWork(InjectedException.Site site, String place) {
        inject(1, site, place);

        cluster.createPartition("new", List.of(1, 2, 3), Map.of());

        assertThat(cluster.events).contains(new ClusterEvent.ControllerResigned(1, 1));
        assertThat(cluster.controllerId()).isNotEqualTo(1);
        assertThat(cluster.broker(1).isUp()).isTrue();
        cluster.settleAndAudit();
    }

    @Test
    void controllersThatAlwaysFailAreElectedEverMoreRarely() {
        cluster.brokers()
                .forEach(each -> each.inject(InjectedException.Site.ZOOKEEPER, injectedException -> {
                    if (injectedException.place.startsWith("TopicReader.")) {
                        throw injectedException; // Thrown from here, the injection stays active.
                    }
                    return false;
                }));
        cluster.createTopic("new", List.of(List.of(1, 2, 3)), Map.of());
        cluster.world.runFor(20_000);
        int epoch = cluster.controllerEpoch();

        cluster.world.runFor(20_000);

        assertThat(cluster.controllerEpoch() - epoch).isBetween(1, 9);
        cluster.brokers().forEach(SimulatedBroker::removeInjection);
        cluster.settleAndAudit();
    }

    @Test
    void channelSendsItsRequestsAgain() {
        inject(1, InjectedException.Site.PEER, "BrokerChannel.");

        cluster.createPartition("new", List.of(1, 2, 3), Map.of());

        cluster.settleAndAudit();
        assertThat(thrown).isTrue();
        assertThat(cluster.controllerEpoch()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"PEER, ReplicaFetcher.startRound", "CLOCK, ReplicaFetcher.resumeDuePartitions"})
    void fetcherStartsAgain(InjectedException.Site site, String place) {
        inject(3, site, place);

        cluster.write(partition);
        cluster.await("it throws", thrown::get);
        cluster.write(partition);

        assertThat(cluster.broker(3).isUp()).isTrue();
        cluster.settleAndAudit();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CoordinatorPartition.lambda$run",
                "BatchingCoordinatorWriter.withTimestamps",
                "BatchingCoordinatorWriter.lambda$complete"
            })
    void coordinatorRefusesWhatWaitsAndLoadsItsPartitionAgain(String place) {
        cluster.createTopic(InternalTopic.TRANSACTION_STATE, List.of(List.of(2, 3, 1)), Map.of());
        cluster.settle();
        InitProducerIdResponseData first = initProducerId();
        inject(2, InjectedException.Site.TIME_OF_DAY, place);

        assertThat(Errors.forCode(initProducerId().errorCode())).isEqualTo(Errors.NOT_COORDINATOR);

        cluster.world.runFor(100);
        InitProducerIdResponseData last = initProducerId();
        assertThat(last.producerId()).isEqualTo(first.producerId());
        assertThat(last.producerEpoch()).isGreaterThan(first.producerEpoch());
        cluster.settleAndAudit();
    }

    @Test
    void exceptionWithNoOwnerEndsTheProcess() {
        inject(2, InjectedException.Site.CLOCK, "BrokerPinger.tick");

        cluster.await("2 ends", () -> !cluster.broker(2).isUp());

        cluster.write(partition);
        cluster.broker(2).start();
        cluster.settleAndAudit();
    }

    private InitProducerIdResponseData initProducerId() {
        var request = new InitProducerIdRequestData().setTransactionalId("a").setTransactionTimeoutMs(1000);
        return cluster.await(cluster.clients.call(2, Apis.INIT_PRODUCER_ID, (short) 5, request));
    }

    private void inject(int broker, InjectedException.Site site, String place) {
        cluster.broker(broker)
                .inject(
                        site,
                        injectedException -> injectedException.place.startsWith(place) && !thrown.getAndSet(true));
    }

    private void restartAndAudit(int broker) {
        assertThat(cluster.broker(broker).isUp()).isTrue();
        cluster.broker(broker).kill();
        cluster.broker(broker).start();
        cluster.settleAndAudit();
    }
}
