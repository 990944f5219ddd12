package dev.klamm.quota;

import dev.klamm.quota.QuotaRules.Rule;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What each payer has used of its quota. A tab drains at the quota's rate, and its payer waits for as long as it holds
 * more than a burst. An empty tab is as good as none, so forgetting it loses nothing. Any thread may charge.
 *
 * <p>Clients choose their ids, so under a default they choose how many tabs there are. When there is no room for another,
 * newcomers share one tab for each default: inventing ids then slows those who do it, and wipes nobody's tab.
 */
final class QuotaBuckets {
    static final int MAX_BUCKETS = 50_000;

    /** A client id may have 32 KiB. Each 256 characters of a payer's names count as one more tab. */
    private static final int CHARS_PER_BUCKET = 256;

    private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Id(QuotaKey key, QuotaEntity payer) {
        int weight() {
            return 1 + (lengthOf(payer.user()) + lengthOf(payer.client())) / CHARS_PER_BUCKET;
        }

        private static int lengthOf(QuotaEntity.@Nullable Name name) {
            return name == null || name.text() == null ? 0 : name.text().length();
        }
    }

    private record Bucket(double amount, long atNanos, double perSecond) {
        /** Two threads may read the clock in one order and arrive here in the other. */
        double amountAt(long nowNanos) {
            return Math.max(0, amount - perSecond * Math.max(0, nowNanos - atNanos) / 1e9);
        }
    }

    private final Map<Id, Bucket> buckets = new ConcurrentHashMap<>();
    private final AtomicLong weight = new AtomicLong();
    private final AtomicLong sweptNanos;

    QuotaBuckets(long nowNanos) {
        sweptNanos = new AtomicLong(nowNanos);
    }

    /** Adds the amount, which may be zero or a refund, and gives the seconds that the tab takes to drain. */
    double charge(Rule rule, double amount, long nowNanos) {
        Bucket charged = buckets.compute(idFor(rule, nowNanos), (id, bucket) -> {
            if (bucket == null) {
                weight.addAndGet(id.weight());
                return new Bucket(amount, nowNanos, rule.perSecond());
            }
            long atNanos = nowNanos - bucket.atNanos() > 0 ? nowNanos : bucket.atNanos();
            return new Bucket(bucket.amountAt(nowNanos) + amount, atNanos, rule.perSecond());
        });
        return charged.amount() / rule.perSecond();
    }

    int size() {
        return buckets.size();
    }

    private Id idFor(Rule rule, long nowNanos) {
        var own = new Id(rule.key(), rule.payer());
        if (weight.get() < MAX_BUCKETS || buckets.containsKey(own)) {
            return own;
        }
        long last = sweptNanos.get();
        if (nowNanos - last >= SWEEP_NANOS && sweptNanos.compareAndSet(last, nowNanos)) {
            buckets.forEach((id, bucket) -> {
                if (bucket.amountAt(nowNanos) == 0 && buckets.remove(id, bucket)) {
                    weight.addAndGet(-id.weight());
                }
            });
        }
        return weight.get() < MAX_BUCKETS ? own : new Id(rule.key(), rule.owner());
    }
}
