package dev.klamm.security.acl;

import static org.apache.kafka.common.acl.AclPermissionType.DENY;

import dev.klamm.zookeeper.ConfigWatcher;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ConfigChangeZnode;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the authorizer's patterns of one kind equal to the stored ones. Runs on its watcher's loop. */
record AclReader(PatternType kind, ZooKeeperClient zooKeeper, Authorizer authorizer)
        implements ConfigWatcher.ChangeHandler {
    static final String ENTITY_TYPE = "acls";

    private static final Logger LOG = LoggerFactory.getLogger(AclReader.class);
    private static final int READS_AT_ONCE = 500;

    /** Stands in for an unreadable znode, which may have held a deny. Deleting this ACL deletes the znode. */
    private static final StoredAcl DENY_ALL =
            StoredAcl.active(new AccessControlEntry("User:*", "*", AclOperation.ALL, DENY));

    static Set<StoredAcl> entriesIn(Optional<Znode> node, ResourcePattern pattern) {
        try {
            return node.map(found -> AclZnodes.parse(found.data())).orElse(Set.of());
        } catch (IllegalArgumentException unreadable) {
            LOG.error(
                    "{} in ZooKeeper does not hold valid ACLs, so it denies everything to all but super users. Delete the resource's ACLs and add them again.",
                    AclZnodes.path(pattern));
            return Set.of(DENY_ALL);
        }
    }

    /** Converts an ACL change notification to the form that {@link ConfigWatcher} uses. */
    ConfigChangeZnode changeIn(byte[] notification) {
        ResourcePattern pattern = AclZnodes.parseNotification(kind, notification);
        return new ConfigChangeZnode(ENTITY_TYPE, pattern.resourceType().name() + "/" + pattern.name());
    }

    @Override
    public Future<?> reread(Set<String> entityNames) {
        return load(entityNames.stream()
                .map(name -> name.split("/", 2))
                .map(parts -> new ResourcePattern(ResourceType.valueOf(parts[0]), parts[1], kind))
                .toList());
    }

    @Override
    public Future<?> rereadAll() {
        // The patterns in memory are read too, to find those that were deleted.
        Set<ResourcePattern> patterns = new HashSet<>();
        authorizer.forEachPattern((pattern, patternAcls) -> {
            if (pattern.patternType() == kind) {
                patterns.add(pattern);
            }
        });
        return Future.all(AclZnodes.TYPES.stream()
                        .map(type -> zooKeeper
                                .children(AclZnodes.folder(kind, type))
                                .map(names -> patterns.addAll(names.stream()
                                        .map(name -> new ResourcePattern(type, name, kind))
                                        .toList())))
                        .toList())
                .compose(listed -> load(List.copyOf(patterns)));
    }

    /** Applies everything in one step, so that no allow takes effect before a deny that was stored with it. */
    private Future<?> load(List<ResourcePattern> patterns) {
        Map<ResourcePattern, Set<StoredAcl>> read = new HashMap<>();
        return ZooKeeperClient.inBatches(
                        patterns,
                        READS_AT_ONCE,
                        pattern -> zooKeeper
                                .get(AclZnodes.path(pattern))
                                .map(node -> read.put(pattern, entriesIn(node, pattern))))
                .map(all -> {
                    authorizer.put(read);
                    return read;
                });
    }
}
