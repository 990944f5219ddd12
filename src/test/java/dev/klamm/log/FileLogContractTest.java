package dev.klamm.log;

import io.vertx.core.Future;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class FileLogContractTest extends LogContract {
    private LogRig rig;

    @BeforeEach
    void open(@TempDir Path root) {
        rig = new LogRig(root);
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Override
    protected Log log() {
        return rig.log();
    }

    @Override
    protected <T> T await(Future<T> future) {
        return rig.await(future);
    }

    @Override
    protected void restart() {
        rig.restart();
    }
}
