package dev.klamm.broker;

import static java.util.stream.Collectors.joining;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.EnsembleMember;
import dev.klamm.config.StartupException;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.EnsembleMembership;
import dev.klamm.zookeeper.server.EnsembleStatus;
import dev.klamm.zookeeper.server.EnsembleSurvey;
import java.time.Duration;
import java.util.List;

/** Asks the members of an ensemble with no broker's help. A broker that starts without a quorum takes no request. */
public final class OfflineEnsembleStatus {
    private OfflineEnsembleStatus() {}

    /** Blocks. Throws {@link StartupException}. */
    public static EnsembleStatus of(BrokerConfig config, Duration timeout) throws InterruptedException {
        List<EnsembleMember> listed = config.embeddedEnsemble();
        if (listed.isEmpty()) {
            throw new StartupException(
                    "That file sets no zookeeper.embedded.servers, so there are no members to ask.",
                    "Ask a running broker, with --bootstrap-server.");
        }
        var security = ZooKeeperSecurity.of(config).with(ZooKeeperSecrets.forCommand(config));
        var members = new EnsembleSurvey(security).members(EnsembleMembership.foundedBy(listed), listed, timeout);
        return new EnsembleStatus(
                members.size() == 1 ? EnsembleStatus.Kind.LONE : EnsembleStatus.Kind.ENSEMBLE,
                listed.stream().map(EnsembleMember::clientAddress).collect(joining(",")),
                false,
                members);
    }
}
