package dev.klamm.broker;

import dev.klamm.admin.UserAdmin;
import dev.klamm.security.Authentication;
import dev.klamm.security.sasl.BrokerLogin;
import dev.klamm.zookeeper.ConfigWatcher;

/** Wires the cluster's SCRAM users into one broker. */
final class Users {
    private Users() {}

    static UserAdmin admin(Foundation base, ConfigWatcher watcher) {
        return new UserAdmin(base.context(), base.zooKeeper(base.context()), watcher::catchUp);
    }

    /**
     * Blocks, and comes before the listeners open. It stores the user as whom this broker logs in if nobody has, since a
     * new cluster could otherwise not form, and so not be asked to create one.
     */
    static void load(Foundation base, ConfigWatcher watcher) {
        Authentication authentication = base.authentication();
        if (authentication.hasSasl()) {
            Blocking.await(authentication.scramUsers().follow(watcher, base.zooKeeper(base.context())));
            authentication
                    .brokerLogin()
                    .flatMap(BrokerLogin::scramUser)
                    .ifPresent(own -> base.link()
                            .untilAnswered(
                                    base.context(),
                                    () -> admin(base, watcher).addIfAbsent(own.name(), own.kind(), own.credential())));
        }
    }
}
