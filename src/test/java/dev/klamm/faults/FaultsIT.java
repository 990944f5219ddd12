package dev.klamm.faults;

import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link Faults} says what is done to the cluster, and {@link Audit} what must hold afterwards. */
@Tag("faults")
class FaultsIT {
    private static final Ordeal ORDEAL = new Ordeal(1);

    @AfterAll
    static void endTheCluster() throws IOException {
        ORDEAL.close();
    }

    @ParameterizedTest
    @EnumSource
    void nothingIsLostDoubledOrReordered(Fault fault) throws IOException {
        ORDEAL.survive(fault);
    }
}
