package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import dev.klamm.protocol.AclTag;
import dev.klamm.security.acl.DescribedAcls;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.DefaultHostResolver;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.requests.DescribeAclsRequest;
import org.apache.kafka.common.requests.DescribeAclsResponse;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/** A DescribeAcls request with a tagged field. Kafka's admin client can neither send nor read one. */
final class TaggedDescribeAcls extends DescribeAclsRequest.Builder {
    private static final short FIRST_VERSION_WITH_TAGS = 2;

    private final AclTag tag;
    private final String text;

    TaggedDescribeAcls(AclBindingFilter filter, AclTag tag, String text) {
        super(filter);
        this.tag = tag;
        this.text = text;
    }

    @Override
    public DescribeAclsRequest build(short version) {
        DescribeAclsRequest request = super.build(version);
        if (version >= FIRST_VERSION_WITH_TAGS) {
            tag.addTo(request.data(), text);
        }
        return request;
    }

    /** Returns the response of the first broker that can be reached. */
    DescribedAcls send(CommandSession session) {
        return send(session, 1).get(0);
    }

    /** Returns the responses of all brokers that can be reached. Throws if there is none. */
    List<DescribedAcls> sendToAll(CommandSession session) {
        return send(session, Integer.MAX_VALUE);
    }

    private List<DescribedAcls> send(CommandSession session, int maxResponses) {
        List<DescribedAcls> responses = new ArrayList<>();
        var config = new AdminClientConfig(session.connection.clientSettings());
        List<Node> brokers = List.copyOf(await(session.admin().describeCluster().nodes()));
        int timeoutMs = config.getInt(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG);
        String failure = "no broker accepted a connection";
        try (var metrics = new Metrics();
                NetworkClient client = clientOf(config, brokers, metrics, timeoutMs)) {
            for (Node broker : brokers) {
                try {
                    if (responses.size() < maxResponses
                            && NetworkClientUtils.awaitReady(client, broker, Time.SYSTEM, timeoutMs / brokers.size())) {
                        responses.add(ask(client, broker));
                    }
                } catch (IOException e) {
                    failure = String.valueOf(e.getMessage());
                }
            }
        }
        if (responses.isEmpty()) {
            throw new DisconnectException(failure);
        }
        return responses;
    }

    private DescribedAcls ask(NetworkClient client, Node broker) throws IOException {
        var request = client.newClientRequest(broker.idString(), this, Time.SYSTEM.milliseconds(), true);
        var response = (DescribeAclsResponse)
                NetworkClientUtils.sendAndReceive(client, request, Time.SYSTEM).responseBody();
        if (response.error().isFailure()) {
            throw response.error().exception();
        }
        return DescribedAcls.of(response.data());
    }

    private static NetworkClient clientOf(
            AdminClientConfig config, List<Node> brokers, Metrics metrics, int timeoutMs) {
        return ClientUtils.createNetworkClient(
                config,
                config.getList(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG),
                config.getString(AdminClientConfig.CLIENT_ID_CONFIG),
                metrics,
                "acls",
                new LogContext(),
                new ApiVersions(),
                Time.SYSTEM,
                /* maxInFlightRequestsPerConnection= */ 1,
                timeoutMs,
                /* metadata= */ null,
                new ManualMetadataUpdater(brokers),
                new DefaultHostResolver(),
                /* throttleTimeSensor= */ null,
                /* clientTelemetrySender= */ null);
    }
}
