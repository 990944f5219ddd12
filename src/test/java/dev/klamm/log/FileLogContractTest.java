package dev.klamm.log;

import dev.klamm.log.dir.LogFixture;
import io.vertx.core.Future;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class FileLogContractTest extends LogContract {
    private LogFixture fixture;

    @BeforeEach
    void open(@TempDir Path root) {
        fixture = new LogFixture(root);
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Override
    protected Log log() {
        return fixture.log();
    }

    @Override
    protected <T> T await(Future<T> future) {
        return fixture.await(future);
    }

    @Override
    protected void restart() {
        fixture.restart();
    }
}
