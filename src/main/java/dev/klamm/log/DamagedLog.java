package dev.klamm.log;

import java.io.IOException;

/** A partition's files lack something that was known to be on disk. */
final class DamagedLog extends IOException {
    private static final long serialVersionUID = 1L;

    DamagedLog(String cause, String mend) {
        super(cause + " " + mend);
    }
}
