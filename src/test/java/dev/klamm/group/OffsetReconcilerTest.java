package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static dev.klamm.group.OffsetReconciler.FIRST_RETRY_MS;
import static org.apache.kafka.common.Uuid.ZERO_UUID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupState;
import dev.klamm.partition.TxnVerification;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OffsetReconcilerTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final long PRODUCER = 7;
    private static final Uuid UNANNOUNCED = new Uuid(1, 1);

    private final GroupScenario group = new GroupScenario();
    private final FakeTopicRegistry registry = group.registry();
    private Uuid first;

    @BeforeEach
    void createTopic() {
        group.setTopic("orders", 1);
        first = group.topics().idOf("orders");
    }

    @Test
    void offsetsThatMatchTheMetadataNeedNoZooKeeper() {
        store(first, 5);
        group.failOver();

        assertThat(fetch()).isCompletedWithValue("5");
        assertThat(registry.isAsked()).isFalse();
    }

    @Test
    void aCoordinatorThatMissedTheDeletionNeverShowsTheOldOffset() {
        store(first, 5);
        recreate();
        group.failOver();

        var fetched = fetch();
        assertThat(fetched).isNotDone();
        registry.answer();

        assertThat(fetched).isCompletedWithValue("-1");
        assertThat(group.shard().snapshot(GROUP).offsets()).isEmpty();
        group.commitWrites();
        assertThat(group.storedKeyTypes()).isEmpty();
    }

    @Test
    void afterAPauseTheMetadataIsNotBelieved() {
        store(first, 5);
        registry.ids.put("orders", UNANNOUNCED);
        registry.afterPause = true;

        var fetched = fetch();
        registry.answer();

        assertThat(fetched).isCompletedWithValue("-1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void staleOrIncompleteMetadataNeitherDeletesNorHidesAnOffset(boolean incomplete) {
        store(UNANNOUNCED, 5);
        if (incomplete) {
            group.deleteTopic("orders");
        }
        registry.ids.put("orders", UNANNOUNCED);
        group.failOver();
        group.shard().onTopicsDeleted(Map.of("orders", first), group.now());

        var fetched = fetch();
        registry.answer();

        assertThat(fetched).isCompletedWithValue("5");
        assertThat(group.isWriting()).isFalse();
    }

    @Test
    void withoutZooKeeperAFetchInDoubtIsRetriedAndSoIsTheDeletion() {
        store(first, 5);
        recreate();
        group.failOver();

        var fetched = fetch();
        registry.fail();
        assertThat(fetched).isCompletedWithValue("COORDINATOR_LOAD_IN_PROGRESS");

        retry();
        assertThat(group.state()).isEqualTo(GroupState.DEAD);
    }

    @Test
    void aShardThatIsUnloadedMeanwhileDoesNotAnswerFromItsOffsets() {
        store(first, 5);
        registry.afterPause = true;
        var fetched = fetch();

        group.failOver();
        registry.answer();

        assertThat(fetched).isCompletedWithValue("COORDINATOR_LOAD_IN_PROGRESS");
    }

    @Test
    void aLateLookupDoesNotDeleteOffsetsOfATopicThatWasCreatedSince() {
        store(first, 5);
        group.deleteTopic("orders");
        group.shard().onTopicsDeleted(Map.of("orders", first), group.now());
        store(recreate(), 2);

        registry.answer();

        assertThat(offsetAfterFailover()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTombstoneDoesNotUndoACommitToTheNewTopic(boolean transactional) {
        store(first, 5);
        Uuid second = recreate();
        group.failOver();
        if (transactional) {
            storeInTransaction(second, 2);
        } else {
            assertThat(group.commit(NON_MEMBER, ORDERS, offset(second, 2))).isNotDone();
        }

        registry.answer();
        assertThat(group.offset(ORDERS)).isEqualTo(-1);
        group.endTransaction(PRODUCER, true);

        assertThat(offsetAfterFailover()).isEqualTo(2);
    }

    @Test
    void aTransactionThatOutlivesItsTopicCommitsNoOffsetToTheNext() {
        storeInTransaction(first, 5);
        recreate();
        group.failOver();
        group.endTransaction(PRODUCER, true);

        registry.answer();

        assertThat(offsetAfterFailover()).isEqualTo(-1);
    }

    @Test
    void aCommitThatArrivesAfterItsTopicsDeletionGoesToo() {
        recreate();
        group.shard().onTopicsDeleted(Map.of("orders", first), group.now());
        store(first, 5);

        retry();

        assertThat(group.state()).isEqualTo(GroupState.DEAD);
    }

    @Test
    void anOffsetWithoutAnIdIsServedAtOnceAndGetsTheIdThatZooKeeperHas() {
        CommittedOffset old = offset(ZERO_UUID, 5);
        store(ZERO_UUID, 5);
        registry.ids.put("orders", UNANNOUNCED);
        group.advanceMs(123);
        group.failOver();
        assertThat(fetch()).isCompletedWithValue("5");

        registry.answer();
        group.commitWrites();
        group.failOver();

        assertThat(group.shard().snapshot(GROUP).offsets()).isEqualTo(Map.of(ORDERS, old.withTopicId(UNANNOUNCED)));
    }

    @Test
    void anOffsetWithoutAnIdGoesIfItsTopicIsGone() {
        store(ZERO_UUID, 5);
        group.deleteTopic("orders");
        group.failOver();

        registry.answer();

        assertThat(offsetAfterFailover()).isEqualTo(-1);
    }

    @Test
    void storingAnIdUndoesNoCommit() {
        loadOffsetWithoutId();
        assertThat(group.commit(NON_MEMBER, ORDERS, offset(first, 6))).isNotDone();

        registry.answer();

        assertThat(offsetAfterFailover()).isEqualTo(6);
    }

    @Test
    void storingAnIdUndoesNoDeletion() {
        loadOffsetWithoutId();
        group.shard().deleteOffsets(GROUP, Set.of(ORDERS), result -> {});

        registry.answer();

        assertThat(offsetAfterFailover()).isEqualTo(-1);
    }

    @Test
    void storingAnIdWaitsForAnOpenTransaction() {
        loadOffsetWithoutId();
        storeInTransaction(ZERO_UUID, 6);

        registry.answer();
        group.endTransaction(PRODUCER, true);
        group.commitWrites();
        retry();
        group.failOver();

        CommittedOffset stored = group.shard().snapshot(GROUP).offsets().get(ORDERS);
        assertThat(stored.offset()).isEqualTo(6);
        assertThat(stored.topicId()).isEqualTo(first);
    }

    private void loadOffsetWithoutId() {
        store(ZERO_UUID, 5);
        group.failOver();
    }

    private Uuid recreate() {
        group.deleteTopic("orders");
        group.setTopic("orders", 1);
        return group.topics().idOf("orders");
    }

    private void retry() {
        group.advanceMs(FIRST_RETRY_MS);
        registry.answer();
        group.commitWrites();
    }

    private long offsetAfterFailover() {
        group.commitWrites();
        group.failOver();
        return group.offset(ORDERS);
    }

    private CommittedOffset offset(Uuid topicId, long offset) {
        return new CommittedOffset(topicId, offset, 3, "note", group.now().wallMs(), CommittedOffset.NO_EXPIRY);
    }

    private void store(Uuid topicId, long offset) {
        var reply = group.commit(NON_MEMBER, ORDERS, offset(topicId, offset));
        group.commitWrites();
        assertThat(reply).isCompletedWithValue(Errors.NONE);
    }

    private void storeInTransaction(Uuid topicId, long offset) {
        var producer = new TxnVerification("transfers", PRODUCER, (short) 0, false);
        group.shard()
                .commitInTransaction(GROUP, NON_MEMBER, producer, Map.of(ORDERS, offset(topicId, offset)), e -> {});
        group.commitWrites();
    }

    /** The offset, or the name of the error. */
    private CompletableFuture<String> fetch() {
        var reply = new CompletableFuture<String>();
        group.shard()
                .fetchVerified(
                        GROUP,
                        NON_MEMBER,
                        List.of(ORDERS),
                        result -> reply.complete(
                                result.error() == Errors.NONE
                                        ? ""
                                                + result.value()
                                                        .committed()
                                                        .get(ORDERS)
                                                        .offset()
                                        : result.error().name()));
        return reply;
    }
}
