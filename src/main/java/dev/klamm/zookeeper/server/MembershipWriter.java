package dev.klamm.zookeeper.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestRecord;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * Proposes writes of the membership's znode from inside the leader, with an identity that no client can have. No
 * response comes: the outcome shows in the leader's data.
 */
record MembershipWriter(ZooKeeperServer leader) {
    private static final String PATH = EnsembleMembership.PATH;
    private static final List<Id> SUPER_USER = List.of(new Id("super", ""));

    void create(EnsembleMembership first) {
        create(PATH.substring(0, PATH.lastIndexOf('/')), new byte[0]);
        create(PATH, bytesOf(first));
    }

    /** Has no effect unless the znode holds the version just before this one. */
    void replace(EnsembleMembership next) {
        submit(OpCode.setData, new SetDataRequest(PATH, bytesOf(next), next.version() - 1));
    }

    void delete() {
        submit(OpCode.delete, new DeleteRequest(PATH, -1));
    }

    private void create(String path, byte[] data) {
        submit(
                OpCode.create,
                new CreateRequest(path, data, ZooDefs.Ids.READ_ACL_UNSAFE, CreateMode.PERSISTENT.toFlag()));
    }

    /** A write needs a session, but only the leader has to know of it. */
    private void submit(int type, Record write) {
        long session = leader.getSessionTracker().createSession(leader.getMaxSessionTimeout());
        leader.submitRequest(new Request(null, session, 1, type, RequestRecord.fromRecord(write), SUPER_USER));
        leader.closeSession(session);
    }

    private static byte[] bytesOf(EnsembleMembership membership) {
        return membership.toJson().encode().getBytes(UTF_8);
    }
}
