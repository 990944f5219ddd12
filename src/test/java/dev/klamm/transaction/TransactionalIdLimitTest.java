package dev.klamm.transaction;

import static dev.klamm.transaction.TransactionScenario.TIMEOUT_MS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class TransactionalIdLimitTest {
    private static final TransactionRule INIT = new TransactionRule.Init(ProducerEpoch.NONE, TIMEOUT_MS);

    private final TransactionScenario coordinator = new TransactionScenario();

    @Test
    void anOldIdGoesOnPastTheLimitAndAcrossAFailover() {
        ProducerEpoch producer = coordinator.begin(new TopicPartition("orders", 0));
        assertThat(init("second")).isEqualTo(Errors.NONE);
        coordinator.maxIds = 1;

        coordinator.failOver();

        assertThat(coordinator.capacity.used()).isEqualTo(2);
        assertThat(init("third")).isEqualTo(TransactionShard.NO_ROOM);
        assertThat(coordinator
                        .settle(new TransactionRule.End(producer, true, false))
                        .error())
                .isEqualTo(Errors.NONE);
        assertThat(init("second")).isEqualTo(Errors.NONE);
    }

    @Test
    void idsThatWaitForAProducerIdDoNotAllGetTheLastRoom() {
        coordinator.maxIds = 1;

        var first = coordinator.ask("first", INIT);
        var second = coordinator.ask("second", INIT);
        coordinator.settle();

        assertThat(first.join().error()).isEqualTo(Errors.NONE);
        assertThat(second.join().error()).isEqualTo(TransactionShard.NO_ROOM);
    }

    @Test
    void aLongNameCountsForMoreAndItsExpiryGivesAllOfItBack() {
        coordinator.maxIds = 3;
        assertThat(init("x".repeat(512))).isEqualTo(Errors.NONE);
        assertThat(init("next")).isEqualTo(TransactionShard.NO_ROOM);

        coordinator.advanceMs(TransactionScenario.EXPIRATION_MS);
        coordinator.settle();

        assertThat(coordinator.capacity.used()).isZero();
        assertThat(init("next")).isEqualTo(Errors.NONE);
    }

    @Test
    void aRequestForAnUnknownIdLeavesNothingBehind() {
        var add = new TransactionRule.Add(ProducerEpoch.first(1), Set.of(new TopicPartition("orders", 0)), false);

        assertThat(coordinator.settle(add).error()).isEqualTo(Errors.INVALID_PRODUCER_ID_MAPPING);
        assertThat(coordinator.capacity.used()).isZero();
    }

    @Test
    void listsShareAnEntryUntilItsIdChanges() {
        ProducerEpoch producer = coordinator.begin(new TopicPartition("orders", 0));
        TransactionState ongoing = coordinator.list().get(0);
        assertThat(coordinator.list().get(0)).isSameAs(ongoing);

        coordinator.settle(new TransactionRule.End(producer, true, false));

        assertThat(ongoing.transactionState()).isEqualTo("Ongoing");
        assertThat(coordinator.list())
                .extracting(TransactionState::transactionState)
                .containsExactly("CompleteCommit");
    }

    private Errors init(String id) {
        var response = coordinator.ask(id, INIT);
        coordinator.settle();
        return response.join().error();
    }
}
