package dev.klamm.group;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.group.classic.ClassicGroup;
import dev.klamm.group.classic.ClassicJoin;
import dev.klamm.group.common.ClassicRequests;
import dev.klamm.group.common.CommittingMembership;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupMembership;
import dev.klamm.group.common.GroupRecords.GroupValue;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.consumer.ConsumerGroup;
import dev.klamm.group.consumer.ConsumerGroupConfig;
import dev.klamm.group.consumer.ConsumerHeartbeat;
import dev.klamm.group.consumer.ConsumerState;
import dev.klamm.group.consumer.HeartbeatExchange;
import dev.klamm.group.rebalance.RebalanceHistory;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * Decides which protocol a group runs. It upgrades from the classic protocol when the first KIP-848 member joins, and
 * downgrades once only classic members are left. A switch changes nothing that members know, so it needs no write of
 * its own: the old protocol's tombstones go out in one batch with the first records of the new.
 */
final class ProtocolSwitch {
    private final String id;
    private final GroupContext context;
    private final RebalanceHistory rebalances = new RebalanceHistory();
    private GroupMembership current;
    private List<CoordinatorRecord> oldTombstones = List.of();

    ProtocolSwitch(String id, GroupContext context) {
        this.id = id;
        this.context = context;
        this.current = new ClassicGroup(id, context, rebalances, this::write);
    }

    GroupMembership current() {
        return current;
    }

    RebalanceHistory rebalances() {
        return rebalances;
    }

    ClassicGroup restore(GroupValue stored, Now now) {
        var classic = new ClassicGroup(id, context, rebalances, this::write);
        replaceWith(classic);
        classic.restore(stored, now);
        return classic;
    }

    void restore(ConsumerState state, boolean isLogged, Now now) {
        var consumerContext =
                new ConsumerGroup.Context(config(), context.topics(), context.timers(), rebalances, this::write);
        var group = new ConsumerGroup(id, consumerContext, state, isLogged, now);
        replaceWith(new ConsumerMembership(group, new ClassicMemberAdapter(group, context.uuids())));
    }

    void restore(Function<MembershipHost, ? extends GroupMembership> build) {
        replaceWith(build.apply(new MembershipHost(id, context, rebalances, this::write)));
    }

    /**
     * Gives an empty group to another protocol, and keeps its offsets. A share group has none to hand over, and keeps its
     * id until it is deleted. The error is for the member that joins.
     */
    Errors switchIfEmpty(Function<MembershipHost, ? extends GroupMembership> build) {
        if (!isVacant()) {
            return Errors.GROUP_ID_NOT_FOUND;
        } else if (current.isSaving()) {
            return Errors.COORDINATOR_LOAD_IN_PROGRESS;
        }
        oldTombstones = tombstones();
        restore(build);
        return Errors.NONE;
    }

    /** The tombstones for the membership records of both protocols. */
    List<CoordinatorRecord> tombstones() {
        return prependOldTombstones(current.tombstones());
    }

    void join(JoinRequest request, Now now, Consumer<JoinGroupResponseData> reply) {
        if (current instanceof ConsumerMembership consumers) {
            if (!consumers.isEmpty() && !config().upgrades() && !config().downgrades()) {
                reply.accept(ClassicJoin.refusal(request.memberId(), Errors.INCONSISTENT_GROUP_PROTOCOL));
                return;
            } else if (consumers.isEmpty()) {
                if (consumers.isSaving()) {
                    reply.accept(ClassicJoin.refusal(request.memberId(), Errors.COORDINATOR_LOAD_IN_PROGRESS));
                    return;
                }
                downgradeIfPossible(consumers, now);
            }
        }
        Errors error = Errors.NONE;
        if (!(current instanceof ClassicRequests)) {
            boolean isFormerMember = isVacant() && !request.memberId().isEmpty();
            error = isFormerMember ? Errors.UNKNOWN_MEMBER_ID : switchToClassicIfEmpty(now);
        }
        if (current instanceof ClassicRequests classic) {
            classic.join(request, now, reply);
        } else {
            reply.accept(ClassicJoin.refusal(
                    request.memberId(),
                    error == Errors.GROUP_ID_NOT_FOUND ? Errors.INCONSISTENT_GROUP_PROTOCOL : error));
        }
    }

    Errors heartbeat(RequestingMember caller, Now now) {
        if (current instanceof ConsumerMembership consumers
                && config().downgrades()
                && !consumers.isEmpty()
                && !consumers.isSaving()) {
            downgradeIfPossible(consumers, now);
        }
        return current instanceof ClassicRequests classic ? classic.heartbeat(caller, now) : Errors.UNKNOWN_MEMBER_ID;
    }

    void heartbeat(ConsumerHeartbeat heartbeat, Now now, Consumer<ConsumerGroupHeartbeatResponseData> reply) {
        if (!(current instanceof ClassicRequests)) {
            Errors error = heartbeat.joins() ? switchToClassicIfEmpty(now) : Errors.GROUP_ID_NOT_FOUND;
            if (error != Errors.NONE) {
                reply.accept(ConsumerHeartbeat.refusal(error, describeOtherType()));
                return;
            }
        }
        if (current instanceof ClassicGroup classic && heartbeat.joins()) {
            upgradeIfPossible(classic, now);
        }
        if (current instanceof ConsumerMembership consumers) {
            new HeartbeatExchange(consumers.group(), heartbeat, now).run(reply);
        } else if (heartbeat.joins()) {
            reply.accept(
                    ConsumerHeartbeat.refusal(
                            Errors.GROUP_ID_NOT_FOUND,
                            config().upgrades()
                                    ? "The group's classic members are not consumers, or their assignor passes data of its own. Stop them first, or use group.protocol=classic."
                                    : "The group has classic members, and group.consumer.migration.policy forbids an upgrade. Stop them first, or use group.protocol=classic."));
        } else {
            // The group was downgraded after this member was removed. The error makes it rejoin.
            reply.accept(ConsumerHeartbeat.refusal(Errors.UNKNOWN_MEMBER_ID, Errors.UNKNOWN_MEMBER_ID.message()));
        }
    }

    /** The message for a request of another protocol than the group's. */
    String describeOtherType() {
        return "This id belongs to a " + current.type().wireName() + " group.";
    }

    /** Whether another protocol may take the group over. */
    private boolean isVacant() {
        return current instanceof CommittingMembership && current.isEmpty();
    }

    /** The offsets' retention still counts from when the last member left, since the new one may never get in. */
    private Errors switchToClassicIfEmpty(Now now) {
        long emptySinceMs = current instanceof CommittingMembership former ? former.emptySinceMs() : -1;
        return switchIfEmpty(host -> {
            var classic = new ClassicGroup(id, context, rebalances, this::write);
            classic.restore(new GroupValue("", 0, null, null, emptySinceMs, List.of()), now);
            return classic;
        });
    }

    private void upgradeIfPossible(ClassicGroup classic, Now now) {
        Optional<ConsumerState> state = classic.members().size() == 0 || config().upgrades()
                ? GroupConversion.toConsumer(classic, context.topics().get())
                : Optional.empty();
        if (state.isPresent()) {
            oldTombstones = tombstones();
            restore(state.get(), false, now);
        }
    }

    /** No member has been told that it is the leader, so a group with members must rebalance. */
    private void downgradeIfPossible(ConsumerMembership consumers, Now now) {
        GroupConversion.toClassic(consumers).ifPresent(value -> {
            oldTombstones = tombstones();
            ClassicGroup classic = restore(value, now);
            if (!value.members().isEmpty()) {
                classic.rebalance("only classic members are left", now);
            }
        });
    }

    private void replaceWith(GroupMembership next) {
        GroupMembership former = current;
        current = next;
        former.retire(Errors.REBALANCE_IN_PROGRESS);
    }

    @SuppressWarnings("ReferenceEquality") // Identity shows whether a later switch has replaced the list.
    private void write(List<CoordinatorRecord> records, CoordinatorWriter.Completion completion) {
        List<CoordinatorRecord> includedTombstones = oldTombstones;
        context.writer().write(prependOldTombstones(records), (error, now) -> {
            if (error == Errors.NONE && oldTombstones == includedTombstones) {
                oldTombstones = List.of();
            }
            completion.onDone(error, now);
        });
    }

    private List<CoordinatorRecord> prependOldTombstones(List<CoordinatorRecord> records) {
        return Stream.concat(oldTombstones.stream(), records.stream()).toList();
    }

    private ConsumerGroupConfig config() {
        return context.config().consumer();
    }
}
