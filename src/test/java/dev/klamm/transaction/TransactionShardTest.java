package dev.klamm.transaction;

import static dev.klamm.transaction.TransactionScenario.CHECK_INTERVAL_MS;
import static dev.klamm.transaction.TransactionScenario.EXPIRATION_MS;
import static dev.klamm.transaction.TransactionScenario.TIMEOUT_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.partition.TxnMarker;
import dev.klamm.transaction.TransactionMetadata.Lineage;
import dev.klamm.transaction.TransactionScenario.Sent;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class TransactionShardTest {
    private static final TopicPartition A = new TopicPartition("accounts", 0);
    private static final TopicPartition B = new TopicPartition("accounts", 1);

    private TransactionScenario scenario = new TransactionScenario();

    private static TransactionRule add(ProducerEpoch producer, TopicPartition partition) {
        return new TransactionRule.Add(producer, Set.of(partition), false);
    }

    private static TransactionRule commit(ProducerEpoch producer) {
        return new TransactionRule.End(producer, true, true);
    }

    private static TransactionRule abort(ProducerEpoch producer) {
        return new TransactionRule.End(producer, false, true);
    }

    private static TransactionRule reinit(ProducerEpoch producer) {
        return new TransactionRule.Init(producer, TIMEOUT_MS);
    }

    @Nested
    class Ending {
        @Test
        void neitherResponseNorMarkerGoesOutBeforeTheOutcomeIsCommitted() {
            ProducerEpoch producer = scenario.begin(A, B);

            var response = scenario.ask(commit(producer));
            var repeated = scenario.ask(commit(producer));
            assertThat(response).isNotDone();
            assertThat(scenario.markers).isEmpty();
            assertThat(scenario.transaction().phase()).isEqualTo(TransactionPhase.ONGOING);

            scenario.commitWrites();
            assertThat(response).isCompletedWithValue(TransactionResult.of(producer.bumped()));
            assertThat(scenario.markers).map(Sent::partition).containsExactly(A, B);
            assertThat(scenario.markers)
                    .map(Sent::marker)
                    .containsOnly(new TxnMarker(producer.id(), (short) 1, true, 1, true));

            scenario.answerMarker(Errors.NONE);
            assertThat(scenario.transaction().partitions()).containsExactly(B);
            scenario.settle();
            assertThat(repeated).isCompletedWithValue(response.join());
        }

        @Test
        void theNextTransactionWaitsForTheMarkersButNotForTheRecordOfThem() {
            ProducerEpoch producer = scenario.begin(A);
            scenario.send(commit(producer));
            scenario.commitWrites();

            var first = scenario.ask(add(producer.bumped(), A));
            var second = scenario.ask(add(producer.bumped(), B));
            assertThat(scenario.writesInFlight()).isZero();
            scenario.answerMarkers(Errors.NONE);
            assertThat(first).isNotDone();
            scenario.commitWrites();

            assertThat(first.getNow(null).error()).isEqualTo(Errors.NONE);
            assertThat(second.getNow(null).error()).isEqualTo(Errors.NONE);
            assertThat(scenario.transaction().partitions()).containsExactlyInAnyOrder(A, B);
        }

        @Test
        void markersThatTakeLongHaveTheProducerBackOff() {
            ProducerEpoch producer = scenario.begin(A);
            scenario.send(commit(producer));
            scenario.commitWrites();
            var next = scenario.ask(add(producer.bumped(), A));

            scenario.advanceMs(TransactionalId.HOLD_FOR_MARKERS_MS - 1);
            assertThat(next).isNotDone();
            scenario.advanceMs(1);

            var refusal = TransactionResult.noProducer(Errors.CONCURRENT_TRANSACTIONS);
            assertThat(next).isCompletedWithValue(refusal);
            assertThat(scenario.ask(commit(producer))).isCompletedWithValue(refusal);
            assertThat(scenario.ask(abort(producer)))
                    .isCompletedWithValue(TransactionResult.noProducer(Errors.INVALID_TXN_STATE));
        }

        @Test
        void aMarkerIsRepeatedUntilItsOwnPartitionHasIt() {
            scenario.send(commit(scenario.begin(A, B)));
            scenario.commitWrites();
            scenario.answerMarker(Errors.NONE);

            for (int attempt = 0; attempt < 100; attempt++) {
                scenario.answerMarker(attempt % 2 == 0 ? Errors.NOT_LEADER_OR_FOLLOWER : Errors.REQUEST_TIMED_OUT);
                assertThat(scenario.markers).isEmpty();
                scenario.advanceMs(MarkerDelivery.LONGEST_RETRY_MS);
                assertThat(scenario.markers).map(Sent::partition).containsExactly(B);
            }
            scenario.settle();
            assertThat(scenario.transaction().phase()).isEqualTo(TransactionPhase.COMPLETE_COMMIT);
        }

        @Test
        void aDeletedPartitionIsGivenUpOnlyOnceLateMetadataIsRuledOut() {
            scenario.send(commit(scenario.begin(A)));
            scenario.commitWrites();

            scenario.answerMarker(Errors.UNKNOWN_TOPIC_OR_PARTITION);
            assertThat(scenario.transaction().phase()).isEqualTo(TransactionPhase.PREPARE_COMMIT);
            scenario.advanceMs(MarkerDelivery.UNKNOWN_PARTITION_TIMEOUT_MS);
            scenario.answerMarker(Errors.UNKNOWN_TOPIC_OR_PARTITION);
            assertThat(scenario.transaction().phase()).isEqualTo(TransactionPhase.COMPLETE_COMMIT);
        }

        @Test
        void anOutcomeThatCouldNotBeStoredLeavesTheTransactionOpen() {
            ProducerEpoch producer = scenario.begin(A);
            var response = scenario.ask(commit(producer));

            scenario.endWrite(Errors.COORDINATOR_NOT_AVAILABLE);

            assertThat(response).isCompletedWithValue(TransactionResult.noProducer(Errors.COORDINATOR_NOT_AVAILABLE));
            assertThat(scenario.markers).isEmpty();
            assertThat(scenario.settle(abort(producer))).isEqualTo(TransactionResult.of(producer.bumped()));
        }

        @Test
        void aPartitionIsNotVerifiedByAWriteThatThenFails() {
            ProducerEpoch producer = scenario.begin(A);
            scenario.send(add(producer, B));
            var verified = scenario.ask(new TransactionRule.Add(producer, Set.of(B), true));

            scenario.endWrite(Errors.COORDINATOR_NOT_AVAILABLE);

            assertThat(verified).isCompletedWithValue(TransactionResult.noProducer(Errors.TRANSACTION_ABORTABLE));
        }
    }

    @Nested
    class FailingOver {
        @Test
        void theNextCoordinatorFinishesWhatWasDecidedAndRepeatsTheResponse() {
            ProducerEpoch producer = scenario.begin(A, B);
            scenario.send(commit(producer));
            scenario.commitWrites();
            var waiting = scenario.ask(add(producer.bumped(), A));

            scenario.failOver();

            assertThat(waiting).isCompletedWithValue(TransactionResult.noProducer(Errors.NOT_COORDINATOR));
            assertThat(scenario.markers)
                    .map(Sent::marker)
                    .hasSize(2)
                    .containsOnly(new TxnMarker(producer.id(), (short) 1, true, 2, true));
            assertThat(scenario.settle(commit(producer))).isEqualTo(TransactionResult.of(producer.bumped()));
        }

        @Test
        void aRequestForANewEpochMayBeRepeatedToTheNextCoordinator() {
            ProducerEpoch producer = scenario.init();
            scenario.settle(reinit(producer));

            scenario.failOver();

            assertThat(scenario.settle(reinit(producer))).isEqualTo(TransactionResult.of(producer.bumped()));
        }

        @Test
        void aTransactionKeepsWhatIsLeftOfItsTime() {
            scenario.begin(A);
            scenario.advanceMs(TIMEOUT_MS - 100);
            scenario.failOver();

            scenario.advanceMs(99);
            assertThat(scenario.writesInFlight()).isZero();
            scenario.advanceMs(1);
            scenario.settle();
            assertThat(scenario.transaction().phase()).isEqualTo(TransactionPhase.COMPLETE_ABORT);
        }
    }

    @Nested
    class Fencing {
        @Test
        void aNewProducerGetsItsEpochOnceTheOldTransactionIsAborted() {
            ProducerEpoch old = scenario.begin(A);

            var response = scenario.ask(reinit(ProducerEpoch.NONE));
            scenario.commitWrites();
            assertThat(scenario.markers)
                    .map(Sent::marker)
                    .containsExactly(new TxnMarker(old.id(), (short) 1, false, 1, true));
            assertThat(response).isNotDone();
            assertThat(scenario.ask(abort(old)))
                    .isCompletedWithValue(TransactionResult.noProducer(Errors.PRODUCER_FENCED));

            scenario.settle();
            assertThat(response).isCompletedWithValue(TransactionResult.of(new ProducerEpoch(old.id(), (short) 2)));
        }

        @Test
        void aFencedProducerCannotAbortItsSuccessorsTransaction() {
            ProducerEpoch old = scenario.init();
            scenario.begin(A);

            assertThat(scenario.settle(reinit(old)).error()).isEqualTo(Errors.PRODUCER_FENCED);
            assertThat(scenario.transaction().phase()).isEqualTo(TransactionPhase.ONGOING);
        }
    }

    @Nested
    class Time {
        @Test
        void theTimeoutRunsFromTheFirstPartitionWhateverTheWallClockDoes() {
            ProducerEpoch producer = scenario.begin(A);
            scenario.setWallClockAheadMs(3_600_000);
            scenario.advanceMs(TIMEOUT_MS - 1);
            scenario.settle(add(producer, B));
            assertThat(scenario.transaction().phase()).isEqualTo(TransactionPhase.ONGOING);

            scenario.advanceMs(1);
            scenario.endWrite(Errors.COORDINATOR_NOT_AVAILABLE);
            scenario.advanceMs(TransactionalId.RETRY_ABORT_MS);
            scenario.commitWrites();

            assertThat(scenario.markers)
                    .map(Sent::marker)
                    .hasSize(2)
                    .containsOnly(new TxnMarker(producer.id(), (short) 1, false, 1, true));
        }

        @Test
        void aCommitThatComesAfterTheTimeoutIsFencedAtEveryStageOfTheAbort() {
            ProducerEpoch producer = scenario.begin(A);
            scenario.advanceMs(TIMEOUT_MS);
            var fenced = TransactionResult.noProducer(Errors.PRODUCER_FENCED);

            var early = scenario.ask(commit(producer));
            scenario.commitWrites();
            assertThat(early).isCompletedWithValue(fenced);
            scenario.settle();
            assertThat(scenario.settle(commit(producer))).isEqualTo(fenced);
            scenario.failOver();
            assertThat(scenario.settle(commit(producer))).isEqualTo(fenced);
        }

        @Test
        void aTimeoutAbortsNeitherACommitInFlightNorTheNextTransaction() {
            ProducerEpoch producer = scenario.begin(A);
            scenario.advanceMs(TIMEOUT_MS - 1);
            var committed = scenario.ask(commit(producer));
            scenario.advanceMs(1);
            scenario.settle(add(producer.bumped(), A));

            scenario.advanceMs(TIMEOUT_MS - 1);
            scenario.settle();

            assertThat(committed).isCompletedWithValue(TransactionResult.of(producer.bumped()));
            assertThat(scenario.transaction().phase()).isEqualTo(TransactionPhase.ONGOING);
        }

        @Test
        void anIdleIdExpiresAndItsProducerIsNoLongerKnown() {
            ProducerEpoch producer = scenario.init();
            scenario.advanceMs(EXPIRATION_MS - 1);
            assertThat(scenario.writesInFlight()).isZero();

            scenario.advanceMs(CHECK_INTERVAL_MS);
            scenario.settle();
            assertThat(scenario.transaction()).isNull();
            scenario.failOver();

            assertThat(scenario.settle(add(producer, A)).error()).isEqualTo(Errors.INVALID_PRODUCER_ID_MAPPING);
            assertThat(scenario.init().id()).isNotEqualTo(producer.id());
        }

        @Test
        void anIdWhoseMarkersAreMissingNeverExpires() {
            scenario.send(commit(scenario.begin(A)));
            scenario.commitWrites();

            scenario.advanceMs(2 * EXPIRATION_MS);

            assertThat(scenario.writesInFlight()).isZero();
        }
    }

    @Nested
    class TheLastEpoch {
        private final ProducerEpoch last = new ProducerEpoch(7, (short) (Short.MAX_VALUE - 1));
        private final TransactionResult<ProducerEpoch> fresh = TransactionResult.of(ProducerEpoch.first(100));

        TheLastEpoch() {
            scenario = new TransactionScenario(
                    TransactionMetadata.empty(new Lineage(last, ProducerEpoch.NONE), TIMEOUT_MS, 1_000_000));
        }

        @Test
        void isFollowedByANewProducerId() {
            assertThat(scenario.settle(reinit(last))).isEqualTo(fresh);
            scenario.failOver();
            assertThat(scenario.settle(reinit(last))).isEqualTo(fresh);
        }

        @Test
        void endsItsTransactionUnderTheOldIdEvenAfterAFailover() {
            scenario.settle(add(last, A));
            var response = scenario.ask(commit(last));
            scenario.giveProducerIds();
            scenario.commitWrites();
            assertThat(response).isCompletedWithValue(fresh);

            scenario.failOver();

            assertThat(scenario.markers)
                    .map(Sent::marker)
                    .containsExactly(new TxnMarker(7, Short.MAX_VALUE, true, 2, true));
            assertThat(scenario.settle(commit(last))).isEqualTo(fresh);
            assertThat(scenario.settle(add(fresh.value(), A))).isEqualTo(fresh);
        }

        @Test
        void thatTimesOutGivesItsProducerANewIdOnAbort() {
            scenario.settle(add(last, A));
            scenario.advanceMs(TIMEOUT_MS);
            scenario.settle();

            assertThat(scenario.settle(add(last.bumped(), A)).error()).isEqualTo(Errors.PRODUCER_FENCED);
            assertThat(scenario.settle(commit(last)).error()).isEqualTo(Errors.PRODUCER_FENCED);
            assertThat(scenario.settle(abort(last))).isEqualTo(fresh);
            assertThat(scenario.settle(abort(last))).isEqualTo(fresh);
        }

        @Test
        void canStillBeFenced() {
            scenario.settle(add(last, A));

            assertThat(scenario.settle(reinit(ProducerEpoch.NONE))).isEqualTo(fresh);
            assertThat(scenario.settle(reinit(last)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        }
    }
}
