package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.Comparator.comparing;
import static org.apache.kafka.common.quota.ClientQuotaEntity.CLIENT_ID;
import static org.apache.kafka.common.quota.ClientQuotaEntity.IP;
import static org.apache.kafka.common.quota.ClientQuotaEntity.USER;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.security.acl.AclLint;
import dev.klamm.security.acl.AclProblem;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaAlteration.Op;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "quotas", description = "Limit the rates of users, client ids and addresses.")
record QuotasCommand(CommandSession session) {
    record Quota(
            @Nullable String user,
            @Nullable String client,
            @Nullable String ip,
            String key,
            BigDecimal value,
            @Nullable String flaw) {}

    /** The options that choose the quota entity. */
    static final class Owner {
        @Option(names = "--user", paramLabel = "NAME", description = "A user.")
        @Nullable
        String user;

        @Option(names = "--default-user", description = "Each user with no quota of its own.")
        boolean defaultUser;

        @Option(names = "--client", paramLabel = "ID", description = "A client id, of the user if one is given.")
        @Nullable
        String client;

        @Option(names = "--default-client", description = "Each client id with no quota of its own.")
        boolean defaultClient;

        @Option(names = "--ip", paramLabel = "ADDRESS", description = "An address.")
        @Nullable
        String ip;

        @Option(names = "--default-ip", description = "Each address with no quota of its own.")
        boolean defaultIp;

        /** The entity's names by type, with null for a default entity. */
        Map<String, @Nullable String> parts() {
            Map<String, @Nullable String> parts = new HashMap<>();
            add(parts, USER, user, defaultUser);
            add(parts, CLIENT_ID, client, defaultClient);
            add(parts, IP, ip, defaultIp);
            return parts;
        }

        private static void add(Map<String, @Nullable String> parts, String type, @Nullable String name, boolean each) {
            if (name != null && each) {
                throw new CommandFailure(Kind.USAGE, "Both a " + type + " and its default are given.", "Choose one.");
            }
            if (name != null || each) {
                parts.put(type, name);
            }
        }
    }

    @Command(description = "List all quotas, or those of one owner.")
    void list(@Mixin Owner owner) {
        var wanted = owner.parts().entrySet();
        List<Quota> quotas = new ArrayList<>();
        await(session.admin().describeClientQuotas(ClientQuotaFilter.all()).entities())
                .forEach((entity, values) -> {
                    if (entity.entries().entrySet().containsAll(wanted)) {
                        values.forEach((key, value) -> quotas.add(new Quota(
                                shown(entity, USER),
                                shown(entity, CLIENT_ID),
                                shown(entity, IP),
                                key,
                                plain(value),
                                flawOf(entity.entries()).map(AclProblem::text).orElse(null))));
                    }
                });
        quotas.sort(comparing(Quota::toString));
        session.print(quotas, "There are no quotas.");
    }

    @Command(
            description = "Set producer_byte_rate, consumer_byte_rate or request_percentage;"
                    + " for an address, connection_creation_rate.")
    void set(@Mixin Owner owner, @Parameters(paramLabel = "KEY=VALUE", arity = "1..*") Map<String, Double> values) {
        flawOf(owner.parts()).ifPresent(CommandFailure::refuse);
        var changes = values.entrySet().stream()
                .map(each -> new Op(each.getKey(), each.getValue()))
                .toList();
        alter(owner, "Set", changes);
    }

    @Command(description = "Remove quotas, so that the defaults apply again.")
    void unset(@Mixin Owner owner, @Parameters(paramLabel = "KEY", arity = "1..*") List<String> keys) {
        var changes = keys.stream().distinct().map(key -> new Op(key, null)).toList();
        alter(owner, "Unset", changes);
    }

    private void alter(Owner owner, String verb, List<Op> changes) {
        if (owner.parts().isEmpty()) {
            throw new CommandFailure(Kind.USAGE, "The quota has no owner.", "Add --user, --client, --ip or a default.");
        }
        await(session.admin()
                .alterClientQuotas(List.of(new ClientQuotaAlteration(new ClientQuotaEntity(owner.parts()), changes)))
                .all());
        List<String> keys = changes.stream().map(Op::key).toList();
        session.done(verb + " " + String.join(", ", keys) + ".", new ConfigsCommand.Changed(keys));
    }

    private static Optional<AclProblem> flawOf(Map<String, @Nullable String> parts) {
        return parts.entrySet().stream()
                .flatMap(part -> AclLint.ofQuotaName(part.getKey(), part.getValue()).stream())
                .findFirst();
    }

    private static @Nullable String shown(ClientQuotaEntity entity, String type) {
        return entity.entries().containsKey(type)
                ? Objects.toString(entity.entries().get(type), "<default>")
                : null;
    }

    private static BigDecimal plain(double value) {
        return value == Math.rint(value) ? BigDecimal.valueOf((long) value) : BigDecimal.valueOf(value);
    }
}
