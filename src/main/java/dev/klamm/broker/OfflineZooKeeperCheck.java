package dev.klamm.broker;

import dev.klamm.config.BrokerConfig;
import dev.klamm.log.dir.LogDirIdentity;
import dev.klamm.migration.LogDirOwnership;
import dev.klamm.restore.RestoreOrder;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.nio.file.Files;
import java.util.Optional;

/** What a command can learn of a broker's ZooKeeper without starting one. Methods block, and throw {@link StartupException}. */
public record OfflineZooKeeperCheck(BrokerConfig config) {
    /** Throws what a start would, for the settings and the folder of ZooKeeper. */
    public void requireUsable(LogDirIdentity logs) {
        var unusedSecurity = ZooKeeperSecurity.of(config);
        var unusedSecret = ZooKeeperSecrets.shared(config);
        ZooKeeperFolder.inspect(config);
        boolean isEmpty = config.embeddedZooKeeperDir()
                .filter(folder -> Files.notExists(folder.resolve(ZooKeeperFolder.DATABASE)))
                .isPresent();
        if (isEmpty && config.runsZooKeeperServer() && isAlone() && !RestoreOrder.isPending(config)) {
            new LogDirOwnership(config, logs).requireSameCluster(Optional.empty());
        }
    }

    /** Whether no other broker runs a part of its ZooKeeper. */
    public boolean isAlone() {
        return config.runsZooKeeperServer() && config.embeddedEnsemble().size() <= 1;
    }

    public boolean opensClusterBus() {
        return !ZooKeeperSecrets.admitsNoOtherBroker(config);
    }

    /** Where to connect. Empty for a lone embedded server that does not run. */
    public Optional<String> address() {
        return isAlone()
                ? ZooKeeperSecrets.folders(config).stream()
                        .flatMap(folder -> EmbeddedZooKeeper.findRunning(folder).stream())
                        .findFirst()
                : Optional.of(BrokerZooKeeper.connectString(config));
    }

    /** What the broker would log in with. */
    public ZooKeeperSecurity security() {
        Keyring keyring = config.embedsZooKeeper()
                ? ZooKeeperSecrets.forCommand(config)
                : Keyring.ofClient(ZooKeeperSecrets.shared(config), Optional.empty());
        return ZooKeeperSecurity.of(config).with(keyring);
    }
}
