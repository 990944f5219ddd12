package dev.klamm.partition.isr;

import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.IsrChangeLog;
import dev.klamm.partition.isr.AlterPartitionResult.NotConfirmed;
import dev.klamm.peer.ControllerClient;
import dev.klamm.protocol.Apis;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterPartitionRequestData;
import org.apache.kafka.common.message.AlterPartitionRequestData.BrokerState;
import org.apache.kafka.common.message.AlterPartitionResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one replica manager's ISR changes to the controller. One request is in flight at a time. */
public final class AlterPartitionManager {
    private static final Logger LOG = LoggerFactory.getLogger(AlterPartitionManager.class);
    private static final long TIMEOUT_MS = 5_000;

    private record Key(Uuid topicId, int index) {}

    private record Attempt(PendingIsrChange proposal, Promise<AlterPartitionResult> result) {}

    private final Loop loop;
    private final BrokerIdentity self;
    private final ControllerClient controller;
    private final IsrChangeLog changeLog;
    private final FaultLog faults;
    private Map<Key, Attempt> unsent = new LinkedHashMap<>();
    private boolean busy;

    public AlterPartitionManager(Loop loop, BrokerIdentity self, ControllerClient controller) {
        this.loop = loop;
        this.self = self;
        this.faults = new FaultLog(LOG, loop::nowMs, FaultLog.FAILOVER_MS);
        this.controller = controller;
        this.changeLog = new IsrChangeLog(loop);
    }

    /** Logs the ISR changes that this manager's leaders have proposed. */
    public IsrChangeLog changeLog() {
        return changeLog;
    }

    /** Makes one attempt. The future never fails. */
    public Future<AlterPartitionResult> propose(Uuid topicId, int index, PendingIsrChange proposal) {
        var attempt = new Attempt(proposal, Promise.promise());
        Attempt replaced = unsent.put(new Key(topicId, index), attempt);
        if (replaced != null) {
            replaced.result.complete(NotConfirmed.UNKNOWN);
        }
        if (!busy) {
            busy = true;
            loop.execute(this::sendUnsent);
        }
        return attempt.result.future();
    }

    private void sendUnsent() {
        busy = !unsent.isEmpty();
        if (!busy) {
            return;
        }
        Map<Key, Attempt> attempts = unsent;
        unsent = new LinkedHashMap<>();
        controller.send(Apis.ALTER_PARTITION, requestFor(attempts), TIMEOUT_MS).onComplete(outcome -> {
            logOutcome(outcome);
            if (outcome.succeeded()) {
                deliver(outcome.result(), attempts);
            }
            attempts.values().forEach(attempt -> attempt.result.tryComplete(NotConfirmed.UNKNOWN));
            sendUnsent();
        });
    }

    private void logOutcome(AsyncResult<AlterPartitionResponseData> outcome) {
        if (outcome.succeeded() && outcome.result().errorCode() == Errors.NONE.code()) {
            faults.ended(this, "The controller takes ISR changes again.");
        } else {
            faults.warn(
                    this,
                    "The controller takes no ISR changes: {}",
                    outcome.failed()
                            ? outcome.cause().toString()
                            : Errors.forCode(outcome.result().errorCode()));
        }
    }

    private AlterPartitionRequestData requestFor(Map<Key, Attempt> attempts) {
        var topics = new LinkedHashMap<Uuid, AlterPartitionRequestData.TopicData>();
        attempts.forEach((key, attempt) -> {
            var partition = new AlterPartitionRequestData.PartitionData()
                    .setPartitionIndex(key.index)
                    .setLeaderEpoch(attempt.proposal.leaderEpoch())
                    .setPartitionEpoch(attempt.proposal.partitionEpoch());
            attempt.proposal
                    .members()
                    .forEach((id, epoch) -> partition
                            .newIsrWithEpochs()
                            .add(new BrokerState().setBrokerId(id).setBrokerEpoch(epoch)));
            topics.computeIfAbsent(key.topicId, id -> new AlterPartitionRequestData.TopicData().setTopicId(id))
                    .partitions()
                    .add(partition);
        });
        var request = new AlterPartitionRequestData().setBrokerId(self.id()).setBrokerEpoch(self.epoch());
        request.topics().addAll(topics.values());
        return request;
    }

    private static void deliver(AlterPartitionResponseData response, Map<Key, Attempt> attempts) {
        if (response.errorCode() != Errors.NONE.code()) {
            return;
        }
        for (AlterPartitionResponseData.TopicData topic : response.topics()) {
            for (AlterPartitionResponseData.PartitionData partition : topic.partitions()) {
                Attempt attempt = attempts.get(new Key(topic.topicId(), partition.partitionIndex()));
                if (attempt != null) {
                    attempt.result.tryComplete(resultOf(partition, attempt.proposal));
                }
            }
        }
    }

    private static AlterPartitionResult resultOf(
            AlterPartitionResponseData.PartitionData partition, PendingIsrChange proposal) {
        return switch (Errors.forCode(partition.errorCode())) {
            case NONE ->
                partition.leaderEpoch() == proposal.leaderEpoch()
                                && partition.partitionEpoch() >= proposal.partitionEpoch()
                        ? new AlterPartitionResult.Stored(partition.isr(), partition.partitionEpoch())
                        : NotConfirmed.OUTDATED;
            case INELIGIBLE_REPLICA -> NotConfirmed.REFUSED;
            case FENCED_LEADER_EPOCH,
                    INVALID_UPDATE_VERSION,
                    INVALID_REQUEST,
                    NEW_LEADER_ELECTED,
                    UNKNOWN_TOPIC_ID,
                    UNKNOWN_TOPIC_OR_PARTITION -> NotConfirmed.OUTDATED;
            default -> NotConfirmed.UNKNOWN;
        };
    }
}
