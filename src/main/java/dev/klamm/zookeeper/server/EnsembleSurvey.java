package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.EnsembleStatus.Member;
import dev.klamm.zookeeper.server.EnsembleStatus.State;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.common.QuorumX509Util;

/** Asks all members for their status at once, on their election ports, which need no quorum. It blocks. */
public record EnsembleSurvey(ZooKeeperSecurity security) {
    /**
     * The state of each member. If the members know of a later membership, those that it adds are asked too, which
     * takes the timeout a second time.
     */
    public List<Member> members(EnsembleMembership known, List<EnsembleMember> listed, Duration timeout)
            throws InterruptedException {
        Map<EnsembleMember, MemberStatusResult> results = ask(known.members(), timeout);
        List<EnsembleMember> members = MembershipRules.latestAmong(results.values())
                .filter(reported -> reported.version() >= known.version())
                .map(reported -> reported.withAddressesOf(listed))
                .orElse(known)
                .members();
        results.putAll(
                ask(members.stream().filter(each -> !results.containsKey(each)).toList(), timeout));
        return members.stream()
                .map(member -> describe(member, Objects.requireNonNull(results.get(member))))
                .toList();
    }

    Map<EnsembleMember, MemberStatusResult> ask(List<EnsembleMember> servers, Duration timeout)
            throws InterruptedException {
        if (security.hasTls()) {
            security.applyToServers();
        }
        ExecutorService threads = Executors.newCachedThreadPool(EnsembleSurvey::newThread);
        try (var stores = new QuorumX509Util()) {
            var client = new MemberStatusClient(security, stores);
            List<Callable<MemberStatusResult>> requests = servers.stream()
                    .<Callable<MemberStatusResult>>map(server ->
                            () -> client.ask(server, security.keyring().shared()))
                    .toList();
            List<Future<MemberStatusResult>> responses =
                    threads.invokeAll(requests, timeout.toMillis(), TimeUnit.MILLISECONDS);
            Map<EnsembleMember, MemberStatusResult> results = new HashMap<>();
            for (int i = 0; i < servers.size(); i++) {
                results.put(servers.get(i), resultOf(responses.get(i), timeout));
            }
            return results;
        } finally {
            threads.shutdownNow(); // A thread that waits for a socket ends at that socket's timeout.
        }
    }

    private static MemberStatusResult resultOf(Future<MemberStatusResult> response, Duration timeout)
            throws InterruptedException {
        try {
            return response.get();
        } catch (CancellationException late) {
            return new Unreachable("no response within " + timeout.toMillis() + " ms");
        } catch (ExecutionException e) {
            return new Unreachable(String.valueOf(e.getCause()));
        }
    }

    private static Member describe(EnsembleMember member, MemberStatusResult result) {
        if (result instanceof Status status) {
            return new Member(member.brokerId(), member.toString(), stateOf(member.brokerId(), status), null);
        }
        String reason = result instanceof Unreachable unreachable
                ? unreachable.reason()
                : "it does not serve, and gives no status";
        return new Member(member.brokerId(), member.toString(), State.UNREACHABLE, reason);
    }

    private static State stateOf(int id, Status status) {
        return switch (status.activity()) {
            case SERVING -> {
                Optional<Integer> leaderId = status.participation().map(Participation::leaderId);
                yield leaderId.map(leader -> leader == id ? State.LEADER : State.FOLLOWER)
                        .orElse(State.SERVING);
            }
            case SYNCHRONIZING -> State.SYNCHRONIZING;
            case STARTING, ELECTING -> status.isEmpty() ? State.EMPTY : State.ELECTING;
        };
    }

    private static Thread newThread(Runnable task) {
        var thread = new Thread(task, "klamm-zookeeper-survey");
        thread.setDaemon(true);
        return thread;
    }
}
