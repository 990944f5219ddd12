package dev.klamm.transaction;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;

/** The broker settings that transactions use. */
record TransactionConfig(int maxTimeoutMs, long idExpirationMs, long expirationCheckIntervalMs) {
    static TransactionConfig of(BrokerConfig config) {
        return new TransactionConfig(
                config.get(Settings.TRANSACTION_MAX_TIMEOUT_MS),
                config.get(Settings.TRANSACTIONAL_ID_EXPIRATION_MS),
                config.get(Settings.TRANSACTION_REMOVE_EXPIRED_TRANSACTION_CLEANUP_INTERVAL_MS));
    }
}
