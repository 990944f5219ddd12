package dev.klamm.api.streams;

import static io.vertx.core.Future.succeededFuture;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.admin.TopicPlan;
import dev.klamm.admin.TopicRequest;
import dev.klamm.api.access.AccessContext;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Creates an application's internal topics with the rights of one of its members. {@code access} is null with ACLs off. */
record StreamsTopicCreator(TopicAdmin admin, @Nullable AccessContext<?, ?> access) {
    private static final long TIMEOUT_MS = 30_000;

    /** Completes with the first failure, in words for the member, and never fails. */
    Future<Optional<String>> create(List<TopicInfo> topics) {
        for (TopicInfo topic : topics) {
            if (access != null && !access.mayCreate(topic.name())) {
                return succeededFuture(Optional.of(
                        "Creating " + topic.name() + " needs the right Create on that topic or on the cluster."));
            }
        }
        List<Future<TopicPlan>> creations = admin.create(
                topics.stream().map(StreamsTopicCreator::requestFor).toList(), false, TIMEOUT_MS);
        return Future.join(creations).transform(all -> {
            List<String> failures = new ArrayList<>();
            for (int i = 0; i < topics.size(); i++) {
                String name = topics.get(i).name();
                Throwable cause = creations.get(i).cause();
                if (access != null) {
                    access.auditChange(
                            (cause == null ? Errors.NONE : Errors.forException(cause)).code(), "Topic:" + name);
                }
                if (cause != null) {
                    failures.add("Creating " + name + " failed: " + reasonOf(cause));
                }
            }
            return succeededFuture(failures.stream().findFirst());
        });
    }

    /** The message about a collision names the other topic, which the members may not be allowed to see. */
    private String reasonOf(Throwable cause) {
        if (cause instanceof InvalidTopicException && access != null) {
            return "This name cannot be used. Names must differ by more than dots and underscores.";
        }
        return cause instanceof ApiException ? String.valueOf(cause.getMessage()) : cause.toString();
    }

    private static TopicRequest requestFor(TopicInfo topic) {
        Map<String, String> configs = new HashMap<>();
        topic.topicConfigs().forEach(config -> configs.put(config.key(), config.value()));
        int factor = topic.replicationFactor() == 0 ? TopicRequest.UNSET : topic.replicationFactor();
        return new TopicRequest(topic.name(), topic.partitions(), factor, List.of(), configs);
    }
}
