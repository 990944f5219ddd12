package dev.klamm.quota;

import dev.klamm.quota.QuotaEntity.Name;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The current quotas, and the precedence among them. Immutable. */
final class QuotaRules {
    static final QuotaRules NONE = new QuotaRules(Map.of());

    private static final Logger LOG = LoggerFactory.getLogger(QuotaRules.class);

    /**
     * A quota that is configured on {@code owner}. Usage is counted for {@code payer}, which is the owner with each
     * default replaced by the actual user, client id or address.
     */
    record Rule(QuotaKey key, QuotaEntity owner, QuotaEntity payer, double perSecond) {}

    private final Map<QuotaKey, Map<QuotaEntity, Double>> rates = new EnumMap<>(QuotaKey.class);
    private final boolean limitsClients;

    QuotaRules(Map<QuotaEntity, Map<String, Double>> stored) {
        stored.forEach((entity, values) -> values.forEach((name, value) -> {
            QuotaKey key = QuotaKey.named(name).orElse(null);
            QuotaEntity owner = canonical(entity);
            if (key != null && owner != null && key.appliesTo(entity) && key.allows(value)) {
                rates.computeIfAbsent(key, absent -> new HashMap<>()).put(owner, key.perSecond(value));
            } else {
                LOG.warn("The quota {}={} of {}/{} has no effect.", name, value, entity.type(), entity.name());
            }
        }));
        limitsClients = rates.keySet().stream().anyMatch(key -> key != QuotaKey.CONNECTION_CREATION_RATE);
    }

    boolean limitsClients() {
        return limitsClients;
    }

    /** The first quota in Kafka's order of precedence, or null if none applies. */
    @Nullable
    Rule forClient(QuotaKey key, String user, String clientId) {
        Name userName = new Name(user);
        Name clientName = new Name(clientId);
        var both = new QuotaEntity(userName, clientName, null);
        var userAlone = new QuotaEntity(userName, null, null);
        var clientAlone = new QuotaEntity(null, clientName, null);
        List<QuotaEntity> owners = List.of(
                both,
                new QuotaEntity(userName, Name.DEFAULT, null),
                userAlone,
                new QuotaEntity(Name.DEFAULT, clientName, null),
                new QuotaEntity(Name.DEFAULT, Name.DEFAULT, null),
                new QuotaEntity(Name.DEFAULT, null, null),
                clientAlone,
                new QuotaEntity(null, Name.DEFAULT, null));
        for (QuotaEntity owner : owners) {
            Double rate = rates.getOrDefault(key, Map.of()).get(owner);
            if (rate != null) {
                QuotaEntity payer = owner.user() == null ? clientAlone : owner.client() == null ? userAlone : both;
                return new Rule(key, owner, payer, rate);
            }
        }
        return null;
    }

    @Nullable
    Rule forAddress(InetAddress address) {
        Map<QuotaEntity, Double> byAddress = rates.get(QuotaKey.CONNECTION_CREATION_RATE);
        if (byAddress == null) {
            return null;
        }
        QuotaEntity payer = entityOf(address);
        QuotaEntity owner = byAddress.containsKey(payer) ? payer : new QuotaEntity(null, null, Name.DEFAULT);
        Double rate = byAddress.get(owner);
        return rate == null ? null : new Rule(QuotaKey.CONNECTION_CREATION_RATE, owner, payer, rate);
    }

    /** Normalizes an address, since an IPv6 address has many spellings. Null for a host name. */
    private static @Nullable QuotaEntity canonical(QuotaEntity entity) {
        String text = entity.address() == null ? null : entity.address().text();
        if (text == null) {
            return entity;
        }
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(text);
        return address == null ? null : entityOf(address);
    }

    private static QuotaEntity entityOf(InetAddress address) {
        return new QuotaEntity(null, null, new Name(NetUtil.toAddressString(address)));
    }
}
