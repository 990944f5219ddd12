package dev.klamm.backup;

import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;

/**
 * Which znodes a copy holds. It leaves out what belongs to a session or an incarnation, notifications, and partitions'
 * states. Those change by the thousand in a failover, and a restore could not trust an ISR that is seconds old.
 */
public final class CopiedZnodes {
    /** A znode, with its descendants down to the depth. */
    record Tree(String root, int depth) {
        boolean contains(String path) {
            return path.equals(root)
                    || (path.startsWith(root + "/")
                            && path.chars()
                                            .skip(root.length())
                                            .filter(c -> c == '/')
                                            .count()
                                    <= depth);
        }
    }

    /** A topic is created with its config. So a scan that reads the configs later finds no new topic without one. */
    static final List<Tree> TREES = List.of(
            new Tree(ZnodePaths.FEATURE, 0),
            new Tree(ZnodePaths.FINALIZED, 0),
            new Tree(ZnodePaths.PRODUCER_ID_BLOCK, 0),
            new Tree(ZnodePaths.TOPICS, 1),
            new Tree(ZnodePaths.DELETE_TOPICS, 1),
            new Tree(ZnodePaths.CONFIG + "/" + ZnodePaths.TOPIC_ENTITIES, 1),
            new Tree(ZnodePaths.CONFIG + "/" + ZnodePaths.BROKER_ENTITIES, 1),
            new Tree(ZnodePaths.CONFIG + "/" + ZnodePaths.GROUP_ENTITIES, 1),
            new Tree(ZnodePaths.CONFIG + "/" + ZnodePaths.CLIENT_METRICS_ENTITIES, 1),
            new Tree(ZnodePaths.CONFIG + "/clients", 1),
            new Tree(ZnodePaths.CONFIG + "/ips", 1),
            new Tree(ZnodePaths.CONFIG + "/users", 3),
            new Tree("/kafka-acl", 2),
            new Tree("/kafka-acl-extended", 3),
            new Tree(ZnodePaths.DELEGATION_TOKENS, 1),
            new Tree(ZnodePaths.CONSUMERS, 4),
            new Tree(ZnodePaths.LOGINS, 1),
            // The settings hold a running plan's throttle, which only that plan takes back.
            new Tree(ZnodePaths.PLAN, 2),
            new Tree(ZnodePaths.MIRRORS, 3),
            new Tree(ZnodePaths.TIER, 2));

    private CopiedZnodes() {}

    public static List<String> roots() {
        return TREES.stream().map(Tree::root).toList();
    }

    static boolean include(String path) {
        return TREES.stream().anyMatch(tree -> tree.contains(path));
    }
}
