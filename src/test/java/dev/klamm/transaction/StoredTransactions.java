package dev.klamm.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;

/** The records of transactions, for the fuzzing of both coordinators. */
public final class StoredTransactions {
    private StoredTransactions() {}

    /** A record that can be read must come back as the same after it has been stored again. */
    public static void check(ByteBuffer key, ByteBuffer value) {
        String id;
        TransactionMetadata transaction;
        try {
            id = TransactionRecords.readId(key);
            transaction = TransactionRecords.readTransaction(value);
        } catch (RuntimeException skippedByTheLoader) {
            return;
        }
        if (id != null) {
            TransactionMetadata stored = storedAgain(id, transaction);
            assertThat(stored.producer()).isEqualTo(transaction.producer());
            assertThat(stored.phase()).isEqualTo(transaction.phase());
            assertThat(storedAgain(id, stored)).isEqualTo(stored);
        }
    }

    private static TransactionMetadata storedAgain(String id, TransactionMetadata transaction) {
        return TransactionRecords.readTransaction(
                ByteBuffer.wrap(TransactionRecords.of(id, transaction, true).value()));
    }
}
