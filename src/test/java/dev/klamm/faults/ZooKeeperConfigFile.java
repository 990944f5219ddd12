package dev.klamm.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The settings of a lone external ZooKeeper on loopback, with ticks short enough for sessions of seconds. */
final class ZooKeeperConfigFile {
    private ZooKeeperConfigFile() {}

    static Path write(Path directory, int port) throws IOException {
        return Files.write(
                directory.resolve("zookeeper.properties"),
                List.of(
                        "dataDir=" + dataDirIn(directory),
                        "clientPort=" + port,
                        "clientPortAddress=127.0.0.1",
                        "tickTime=500",
                        "maxClientCnxns=0",
                        "admin.enableServer=false"));
    }

    static Path dataDirIn(Path directory) {
        return directory.resolve("data/zookeeper");
    }
}
