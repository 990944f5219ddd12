package dev.klamm.log;

import java.io.IOException;

/** Work on files that has no result. */
interface IoStep {
    void run() throws IOException;
}
