package dev.klamm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.Log;
import dev.klamm.log.LogContract;
import dev.klamm.metadata.BrokerIdentity;
import io.vertx.core.Future;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;

class FakeLogContractTest extends LogContract {
    private final SimulatedWorld world = new SimulatedWorld(1);
    private final FakeDisk disk = new FakeDisk(world, DisabledRule.NONE, erased -> {});
    private Log log;

    @BeforeEach
    void create() {
        restart();
        var config = TopicConfig.of(BrokerConfig.of(Map.of()), Map.of());
        log = await(disk.create(new TopicPartition("t", 0), Uuid.randomUuid(), config));
    }

    @Override
    protected Log log() {
        return log;
    }

    @Override
    protected <T> T await(Future<T> future) {
        assertThat(world.runUntil(future::isComplete, 1000)).isTrue();
        if (future.failed()) {
            throw (RuntimeException) future.cause();
        }
        return future.result();
    }

    @Override
    protected void restart() {
        var process = new FakeProcess(world, 1);
        disk.mount(process, new HangInjector(world, process, new BrokerIdentity(1, FakeZooKeeper.CLUSTER_ID)));
    }
}
