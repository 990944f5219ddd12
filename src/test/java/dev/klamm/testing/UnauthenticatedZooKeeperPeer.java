package dev.klamm.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.server.quorum.QuorumPacket;

/** Speaks ZooKeeper's protocols, with no secret, to a server that the test has started on loopback. */
public final class UnauthenticatedZooKeeperPeer {
    private static final int FOLLOWER_INFO = 11;
    private static final long ELECTION_PROTOCOL = -65536;
    private static final long NO_MEMBER = 99;

    private UnauthenticatedZooKeeperPeer() {}

    public static boolean getsSession(int clientPort) throws IOException {
        return getsResponse(clientPort, framed(new ConnectRequest(0, 0, 400, 0, new byte[16], false)));
    }

    public static boolean getsStatistics(int clientPort) throws IOException {
        return getsResponse(clientPort, "srvr".getBytes(UTF_8));
    }

    /** Whether the leader accepts this peer as a learner, which shows in the leader sending its epoch. */
    public static boolean mayFollow(int quorumPort) throws IOException {
        var info = new ByteArrayOutputStream();
        var fields = new DataOutputStream(info);
        fields.writeLong(NO_MEMBER);
        fields.writeInt(0x10000);
        fields.writeLong(0);
        return getsResponse(quorumPort, serialized(new QuorumPacket(FOLLOWER_INFO, 0, info.toByteArray(), null)));
    }

    /**
     * Whether the member accepts a vote. If it does, it replies with its own, as to any server that is not on its list.
     */
    public static boolean mayVote(int electionPort) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var fields = new DataOutputStream(bytes);
        String address = "127.0.0.1:" + electionPort;
        fields.writeLong(ELECTION_PROTOCOL);
        fields.writeLong(NO_MEMBER);
        fields.writeInt(address.length());
        fields.writeBytes(address);
        fields.writeInt(40);
        fields.write(new byte[40]);
        return getsResponse(electionPort, bytes.toByteArray());
    }

    /** The records with a length prefix, as a client sends them. */
    public static byte[] framed(Record... records) throws IOException {
        byte[] body = serialized(records);
        var bytes = new ByteArrayOutputStream();
        new DataOutputStream(bytes).writeInt(body.length);
        bytes.write(body);
        return bytes.toByteArray();
    }

    private static byte[] serialized(Record... records) throws IOException {
        var bytes = new ByteArrayOutputStream();
        for (Record record : records) {
            record.serialize(BinaryOutputArchive.getArchive(bytes), "");
        }
        return bytes.toByteArray();
    }

    /** False if the server closes the connection without sending a byte. Throws if nothing listens, or on a timeout. */
    private static boolean getsResponse(int port, byte[] request) throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout((int) Clients.TIMEOUT.toMillis());
            try {
                socket.getOutputStream().write(request);
                return socket.getInputStream().read() >= 0;
            } catch (SocketException reset) {
                return false;
            }
        }
    }
}
