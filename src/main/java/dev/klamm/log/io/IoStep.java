package dev.klamm.log.io;

import java.io.IOException;

/** Work on files that has no result. */
public interface IoStep {
    void run() throws IOException;
}
