package dev.klamm.admin;

import static dev.klamm.admin.AdminCalls.MAX_ATTEMPTS;
import static dev.klamm.zookeeper.ZooKeeperException.Reason.BAD_VERSION;
import static dev.klamm.zookeeper.ZooKeeperException.Reason.NODE_EXISTS;
import static dev.klamm.zookeeper.ZooKeeperException.Reason.NO_NODE;
import static dev.klamm.zookeeper.ZooKeeperException.Reason.TOO_LARGE;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.DescribedSetting;
import dev.klamm.config.LiveConfig;
import dev.klamm.config.LiveValues;
import dev.klamm.config.ReplicationDefaults;
import dev.klamm.config.SchemasTopic;
import dev.klamm.config.TopicConfigValidator;
import dev.klamm.config.TopicMirror;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.zookeeper.ConfigWatcher;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.internals.Topic;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Describes and changes the settings of topics, brokers, loggers, groups and subscriptions to clients' metrics. A broker with the empty name stands for all
 * brokers. A change is stored together with its change notification, and completes once it is in force on this broker;
 * the others follow shortly. A refusal is one of Kafka's {@code ApiException}s, and changes nothing.
 */
public final class ConfigAdmin {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigAdmin.class);

    /** One entity's znode as it was read, and what else must hold when it is written. */
    private record Entity(String type, String name, Optional<Znode> node, List<Write> conditions) {
        Map<String, String> values() {
            return StoredBrokerSettings.valuesIn(node);
        }

        boolean isTopic() {
            return type.equals(ZnodePaths.TOPIC_ENTITIES);
        }
    }

    private final AdminCalls calls;
    private final ZooKeeperClient zooKeeper;
    private final TopicStore topics;
    private final LiveConfig live;
    private final Features features;
    private final MetadataCache metadata;
    private final String ownIdText;
    private final int ownId;
    private final ConfigWatcher watcher;
    private final Function<BrokerConfig, Future<Void>> validateTls;
    private final Map<ConfigResource.Type, NamedConfigStore> namedStores;
    private final LogLevels logLevels = new LogLevels();

    /** {@code zooKeeper} must belong to the context. {@code validateTls} fails if the TLS files cannot be used. */
    public ConfigAdmin(
            Features features,
            MetadataCache metadata,
            Context context,
            ZooKeeperClient zooKeeper,
            LiveConfig live,
            int brokerId,
            ConfigWatcher watcher,
            Function<BrokerConfig, Future<Void>> validateTls,
            Map<ConfigResource.Type, NamedConfigStore> namedStores) {
        this.namedStores = namedStores;
        this.validateTls = validateTls;
        this.calls = new AdminCalls(context);
        this.zooKeeper = zooKeeper;
        this.features = features;
        this.metadata = metadata;
        this.topics = new TopicStore(context.owner(), zooKeeper);
        this.live = live;
        this.ownId = brokerId;
        this.ownIdText = Integer.toString(brokerId);
        this.watcher = watcher;
    }

    /** Describes a resource. Another broker is refused, since only that broker knows its config file. */
    public Future<List<DescribedSetting>> describe(ConfigResource resource) {
        return calls.run(() -> {
            NamedConfigStore named = namedStores.get(resource.type());
            if (named != null) {
                return named.describe(resource.name());
            }
            if (resource.type() == ConfigResource.Type.BROKER_LOGGER) {
                requireThisBroker(resource);
                return Future.succeededFuture(logLevels.describe());
            }
            if (resource.type() == ConfigResource.Type.BROKER && !resource.isDefault()) {
                requireThisBroker(resource);
                return Future.succeededFuture(
                        replicationDefaults().applyTo(DescribedSetting.ofBroker(live.current(), ownId)));
            }
            if (resource.type() == ConfigResource.Type.TOPIC) {
                Topic.validate(resource.name());
                return readLiveTopic(resource.name()).map(this::describeTopic);
            }
            return read(resource).map(entity -> DescribedSetting.ofCluster(entity.values()));
        });
    }

    /** Changes some settings and keeps the rest. The broker may be another one, or one that is down. */
    public Future<Void> edit(ConfigResource resource, List<ConfigEdit> edits, boolean validateOnly) {
        return calls.run(() -> {
            if (edits.stream().map(ConfigEdit::key).distinct().count() < edits.size()) {
                throw new InvalidRequestException("The request names a setting more than once.");
            }
            if (resource.type() == ConfigResource.Type.BROKER_LOGGER) {
                requireThisBroker(resource);
                logLevels.edit(edits, validateOnly);
                return Future.succeededFuture();
            }
            NamedConfigStore named = namedStores.get(resource.type());
            if (named != null) {
                return change(named, resource, before -> edited(before, edits, named::defaults), validateOnly);
            }
            return change(
                    resource,
                    entity -> asUser(entity, edited(entity.values(), edits, () -> inherited(entity))),
                    validateOnly,
                    MAX_ATTEMPTS);
        });
    }

    /** Replaces all of the resource's own values, as AlterConfigs does. */
    public Future<Void> replace(ConfigResource resource, Map<String, String> values, boolean validateOnly) {
        NamedConfigStore named = namedStores.get(resource.type());
        if (named != null) {
            return calls.run(() -> change(named, resource, before -> values, validateOnly));
        }
        return calls.run(() -> change(
                resource,
                entity -> entity.isTopic() ? asUser(entity, withKept(entity.values(), values)) : values,
                validateOnly,
                MAX_ATTEMPTS));
    }

    /** The names of the groups and subscriptions that have settings, as this broker last read them. */
    public Future<Map<ConfigResource.Type, List<String>>> storedNames() {
        return calls.run(() -> {
            Map<ConfigResource.Type, List<String>> names = new HashMap<>();
            namedStores.forEach((type, store) -> names.put(type, store.names()));
            return Future.succeededFuture(names);
        });
    }

    /** Gives its topic to the built-in schema registry, or takes it away. */
    public Future<Void> setSchemasTopicOwned(boolean owned) {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, SchemasTopic.NAME);
        return calls.run(() ->
                change(topic, entity -> SchemasTopicGuard.withOwnership(entity.values(), owned), false, MAX_ATTEMPTS));
    }

    /** Refuses a broker or logger resource that names another broker. */
    public void requireThisBroker(ConfigResource resource) {
        if (!resource.name().equals(ownIdText)) {
            throw new InvalidRequestException(
                    "This is broker " + ownIdText + ". Ask broker " + resource.name() + " for its own settings.");
        }
    }

    /**
     * Some clients create topics with the replication factor they read here, so it must fit the live brokers. The
     * minimum ISR of existing topics stays as it is while a broker is down.
     */
    private ReplicationDefaults replicationDefaults() {
        ClusterImage image = metadata.image();
        int brokers = image.brokers().size();
        int mostReplicas = image.topics().stream()
                .flatMap(topic -> topic.partitions().values().stream())
                .mapToInt(partition -> partition.replicas().size())
                .reduce(brokers, Math::max);
        return new ReplicationDefaults(
                ReplicationDefaults.of(features.isFinalized(), CordonChecks.brokersForDefaults(image))
                        .replicationFactor(),
                ReplicationDefaults.of(features.isFinalized(), mostReplicas).minInsyncReplicas());
    }

    /** If partitions differ in their number of replicas, the default minimum ISR is that of the smallest. */
    private List<DescribedSetting> describeTopic(TopicStore.Stored stored) {
        int replicas = TopicZnode.parse(stored.existing().data()).partitions().values().stream()
                .mapToInt(assigned -> assigned.origin().size())
                .min()
                .orElse(1);
        return ReplicationDefaults.of(features.isFinalized(), replicas)
                .applyTo(DescribedSetting.ofTopic(live.current(), StoredBrokerSettings.valuesIn(stored.config())));
    }

    private static Map<String, String> withKept(Map<String, String> before, Map<String, String> given) {
        return SchemasTopicGuard.withKept(before, MirroredTopicGuard.withKept(before, given));
    }

    /** Returns the values, unless only the schema registry may make that change. */
    private static Map<String, String> asUser(Entity entity, Map<String, String> values) {
        if (entity.isTopic()) {
            SchemasTopicGuard.checkSettings(entity.values(), values);
        }
        return values;
    }

    private static Map<String, String> edited(
            Map<String, String> before, List<ConfigEdit> edits, Supplier<List<DescribedSetting>> inherited) {
        Map<String, String> values = new HashMap<>(before);
        edits.forEach(edit -> edit.applyTo(values, inherited));
        return values;
    }

    private List<DescribedSetting> inherited(Entity entity) {
        BrokerConfig now = live.current();
        return entity.isTopic()
                ? DescribedSetting.ofTopic(now, Map.of())
                : DescribedSetting.ofBroker(
                        now.with(new LiveValues(now.liveValues().cluster(), Map.of())), ownId);
    }

    private Future<Void> change(
            NamedConfigStore store,
            ConfigResource resource,
            UnaryOperator<Map<String, String>> change,
            boolean validateOnly) {
        if (!features.isFinalized()) {
            throw new UnsupportedVersionException(
                    "This cluster can still go back to Kafka 3.9, which lacks these settings. Run klamm finalize first.");
        }
        return store.change(resource.name(), change, validateOnly, MAX_ATTEMPTS);
    }

    private Future<Void> change(
            ConfigResource resource, Function<Entity, Map<String, String>> change, boolean validateOnly, int attempts) {
        return AdminCalls.catchUp(zooKeeper).compose(done -> read(resource)).compose(entity -> {
            Map<String, String> values = change.apply(entity);
            Future<Void> checked = check(entity, values, resource.isDefault());
            if (validateOnly) {
                return checked;
            }
            return checked.compose(valid -> zooKeeper.multi(writesOf(entity, values)))
                    .transform(stored -> {
                        if (stored.succeeded()) {
                            LOG.info("Changed the settings of {}/{}.", entity.type(), entity.name());
                            return AdminCalls.awaitApplied(watcher.catchUp());
                        }
                        return isLostRace(stored.cause()) && attempts > 1
                                ? change(resource, change, false, attempts - 1)
                                : Future.failedFuture(explained(stored.cause()));
                    });
        });
    }

    private Future<Void> check(Entity entity, Map<String, String> values, boolean forAllBrokers) {
        if (entity.isTopic()) {
            MirroredTopicGuard.checkSettings(entity.values(), values);
            TopicConfigValidator.check(TopicMirror.removeFrom(values));
            TopicConfigValidator.checkTiering(live.current(), features.isFinalized(), entity.values(), values);
            TopicConfigValidator.checkDeadLetters(features.isFinalized(), values);
            return SchemaValidationGuard.check(entity.name(), entity.values(), values, features, zooKeeper);
        }
        BrokerConfig proposed = live.check(entity.values(), values, forAllBrokers);
        if (!entity.name().equals(ownIdText) || sslSettingsIn(values).equals(sslSettingsIn(entity.values()))) {
            return Future.succeededFuture();
        }
        return validateTls
                .apply(proposed)
                .recover(unusable -> Future.failedFuture(new InvalidRequestException(
                        String.valueOf(unusable.getMessage()).replace('\n', ' '))));
    }

    private static Map<String, String> sslSettingsIn(Map<String, String> values) {
        Map<String, String> stores = new HashMap<>(values);
        stores.keySet().removeIf(key -> !key.contains("ssl."));
        return stores;
    }

    private Future<Entity> read(ConfigResource resource) {
        return switch (resource.type()) {
            case TOPIC -> readTopic(resource.name());
            case BROKER -> readBroker(resource.isDefault() ? StoredBrokerSettings.ALL_BROKERS : idIn(resource));
            case BROKER_LOGGER -> throw new InvalidRequestException("Change loggers with IncrementalAlterConfigs.");
            default -> throw new InvalidRequestException("There is no such type of resource.");
        };
    }

    private Future<Entity> readTopic(String name) {
        return readLiveTopic(name).map(stored -> {
            Write stillThere = Write.check(ZnodePaths.topic(name), Write.ANY_VERSION);
            return new Entity(ZnodePaths.TOPIC_ENTITIES, name, stored.config(), List.of(stillThere));
        });
    }

    private Future<TopicStore.Stored> readLiveTopic(String name) {
        if (name.isEmpty()) {
            throw new InvalidRequestException("Name a topic. The defaults of topics are settings of brokers.");
        }
        if (!Topic.isValid(name)) {
            throw TopicStore.unknown(name);
        }
        return topics.read(name).map(stored -> {
            if (stored.topic().isEmpty() || stored.markedForDeletion()) {
                throw TopicStore.unknown(name);
            }
            return stored;
        });
    }

    private Future<Entity> readBroker(String name) {
        return zooKeeper
                .get(StoredBrokerSettings.pathOf(name))
                .map(node -> new Entity(ZnodePaths.BROKER_ENTITIES, name, node, List.of()));
    }

    private static String idIn(ConfigResource broker) {
        if (!broker.name().matches("0|[1-9][0-9]{0,9}")) {
            throw new InvalidRequestException("A broker's id is a whole number, and '" + broker.name() + "' is none.");
        }
        return broker.name();
    }

    private static List<Write> writesOf(Entity entity, Map<String, String> values) {
        String path = ZnodePaths.config(entity.type(), entity.name());
        List<Write> writes = new ArrayList<>(entity.conditions());
        writes.add(Write.put(path, entity.node(), new ConfigZnode(values).toBytes()));
        writes.add(AdminCalls.changeNotification(entity.type(), entity.name()));
        return writes;
    }

    static boolean isLostRace(Throwable failure) {
        return Stream.of(BAD_VERSION, NODE_EXISTS, NO_NODE).anyMatch(reason -> ZooKeeperException.is(failure, reason));
    }

    static Throwable explained(Throwable failure) {
        if (ZooKeeperException.is(failure, TOO_LARGE)) {
            return new InvalidConfigurationException("The values are too large for ZooKeeper. Shorten them.");
        }
        return isLostRace(failure) ? new TimeoutException("Others keep changing these settings. Try again.") : failure;
    }
}
